import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { QUICK_JVM_FLAGS } from '../../../tools/src/servers/jvm.js';
import { tempFolder } from '../../support/servers.js';

/** Runs a class or a source file, and gives what it printed. */
export async function java(classpath: string, ...args: string[]): Promise<string> {
  const flags = [...QUICK_JVM_FLAGS, '-Dfile.encoding=UTF-8', '-cp', classpath];
  return (await promisify(execFile)('java', [...flags, ...args], { cwd: tempFolder(), maxBuffer: 1 << 28 })).stdout;
}
