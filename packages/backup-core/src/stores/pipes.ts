import { type BigIntStats, existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { type Readable, Stream } from 'node:stream';

/** Locations that are no ordinary file or folder: streams, standard input, named pipes and devices. */

export function isStandardInput(location: unknown): boolean {
  return location === '-' || location === '/dev/stdin';
}

export function isStream(location: unknown): location is Stream {
  return location instanceof Stream;
}

/** A stream that fails before a job gets to it would end the process. With a listener, the job reports the error. */
export function deferErrors(location: unknown): void {
  if (isStream(location)) location.once('error', () => undefined);
}

/** Whether it is a stream, standard input or a named pipe, which can be read only once. */
export function isPipe(location: unknown): location is string | Readable {
  if (typeof location !== 'string') return isStream(location);
  return isStandardInput(location) || (existsSync(location) && statsOf(location).isFIFO());
}

/** Whether something on this machine that is no ordinary file has the name, such as a folder, a pipe or a device. */
export function isOtherThanFile(location: string): boolean {
  return path.isAbsolute(location) && existsSync(location) && !statsOf(location).isFile();
}

/** After an ordinary `statSync` of a pipe, Node resolves the next module without its links, and misses its dependencies. */
function statsOf(file: string): BigIntStats {
  return statSync(file, { bigint: true });
}
