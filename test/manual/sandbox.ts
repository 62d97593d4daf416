import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CHECKOUT } from '../../tools/src/checkout.js';
import { condaProgram } from '../../tools/src/servers/conda.js';
import { findOnPath } from '../../tools/src/servers/prerequisites.js';
import { afterThisFile } from '../support/clean-up.js';
import { BIN } from '../support/command.js';
import { ageCommands, source, startS3, startValkey, target, tempFolder } from '../support/servers.js';

/** None of these opens a connection. Node does, and has a guard. */
const SYSTEM_PROGRAMS = 'sh cat chmod cp dd dirname find gzip head keytool ls mkdir readlink seq sleep xargs yes'.split(
  ' ',
);

/** The absolute paths that examples may name. */
const FOLDERS = ['/backups', '/var/lib/prometheus/node-exporter', '/opt/iotdb/conf'];

export interface Running {
  /** Both streams, so far. */
  output(): string;
  ended: Promise<number | null>;
  stop(): void;
}

/** A folder in which programs find the library and RxJS. */
export function newProject(): string {
  const folder = realpathSync(tempFolder());
  const library = join(CHECKOUT, 'packages/backup-core');
  mkdirSync(join(folder, 'node_modules/@tool'), { recursive: true });
  symlinkSync(library, join(folder, 'node_modules/@tool/backup-core'));
  symlinkSync(realpathSync(join(library, 'node_modules/rxjs')), join(folder, 'node_modules/rxjs'));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  return folder;
}

async function folderOfPrograms(): Promise<string> {
  const folder = tempFolder();
  const system = SYSTEM_PROGRAMS.map((name) => {
    const path = findOnPath(name);
    if (path === undefined) throw new Error(`the manual's examples need ${name}`);
    return path;
  });
  const ours = readdirSync(BIN).map((name) => join(BIN, name));
  const fetched = [...Object.values(await ageCommands()), await condaProgram('openssl', 'openssl')];
  for (const path of [process.execPath, ...system, ...ours, ...fetched])
    symlinkSync(path, join(folder, basename(path)));
  return folder;
}

const programs = await folderOfPrograms();

/** Where the examples of one page run, with the test's own servers and folders in place of those that they name. */
export class Sandbox {
  readonly folder = newProject();
  private readonly addresses = [source, target].map(({ host, port }) => `${host}:${port}`);
  private readonly substitutes: [RegExp, string][] = [
    [/(?<![\w/.-])db1(?![\w/.])/g, this.addresses[0]],
    [/(?<![\w/.-])db2(?![\w/.])/g, this.addresses[1]],
    [/\b10\.0\.0\.9\b/g, '127.0.0.1'],
    [/age1…/g, `"$(age-keygen -y ${this.folder}/key.txt)"`],
  ];
  private readonly env: Record<string, string> = {
    PATH: programs,
    HOME: this.folder,
    TMPDIR: tempFolder(),
    TZ: 'UTC',
    IOTDB_PASSWORD: source.password,
    IOTDB_TO_PASSWORD: target.password,
    NODE_OPTIONS: `--require ${join(CHECKOUT, 'test/manual/connection-guard.cjs')}`,
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };

  constructor() {
    for (const folder of FOLDERS) mkdirSync(join(this.folder, folder), { recursive: true });
    this.write('.variables', '');
  }

  write(name: string, content: string | Uint8Array): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), content);
  }

  async addS3(): Promise<void> {
    const { host, port, endpoint, bucket, env } = await startS3();
    this.addresses.push(`${host}:${port}`);
    this.substitutes.push([/s3:\/\/acme-backups/g, `s3://${bucket}`], [/https:\/\/minio:9000/g, endpoint]);
    Object.assign(this.env, env, { AWS_ENDPOINT_URL: endpoint });
  }

  async addQueue(): Promise<void> {
    const { host, port, url } = await startValkey();
    this.addresses.push(`${host}:${port}`);
    this.substitutes.push([/redis:\/\/queue:6379/g, url]);
  }

  localize(example: string): string {
    if (/\b6667\b/.test(example)) throw new Error('an example may not name the default port');
    let text = example.replace(/(?<=^|[\s"'=<>])\/[a-z][\w/.-]*/gm, (path) => {
      if (!FOLDERS.some((folder) => path.startsWith(folder))) throw new Error(`an example may not name ${path}`);
      return this.folder + path;
    });
    for (const [pattern, substitute] of this.substitutes) text = text.replace(pattern, () => substitute);
    return text;
  }

  /** What a script exports is there for the next one, as in a terminal. Whatever asks for a password gets the right one. */
  start(script: string): Running {
    const lines = [
      'exec 2>&1',
      '. ./.variables',
      // Both shells outlive a signal, to report how the command took it.
      'trap : TERM',
      this.localize(script),
      'export -p > "$HOME/.variables"',
    ];
    const child = spawn('sh', ['-c', `trap : TERM; yes ${source.password} | sh -ec "$0"`, lines.join('\n')], {
      cwd: this.folder,
      env: { ...this.env, ALLOWED_ADDRESSES: this.addresses.join() },
      detached: true,
    });
    let output = '';
    let isRunning = true;
    child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
    const ended = new Promise<number | null>((resolve) => child.on('close', resolve)).finally(
      () => (isRunning = false),
    );
    const signalAll = (signal: string) => isRunning && process.kill(-child.pid!, signal);
    afterThisFile(() => signalAll('SIGKILL'));
    return { output: () => output, ended, stop: () => signalAll('SIGTERM') };
  }

  /** Gives the output, and throws it if the exit code is another. */
  async run(script: string, expectedCode = 0): Promise<string> {
    const running = this.start(script);
    const code = await running.ended;
    if (code !== expectedCode) throw new Error(`${script}\nexited with ${code}:\n${running.output()}`);
    return running.output();
  }
}
