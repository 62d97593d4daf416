import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from '../../../packages/backup-core/dist/iotdb/server.js';
import { quoteIdentifier } from '../../../packages/backup-core/dist/sql/quoting.js';
import { connect, loginFlags } from '../client.js';
import { DEFAULT_ACCOUNT, type Iotdb, type Login, startIotdb } from '../servers/iotdb.js';

const TICKS_PER_SECOND = 100;
const WATCH_MS = 300;
const IDLE_CORES = 0.15;
const MOST_WATCHES = 60;
/** After a drop has returned, the server sleeps a second over each data region, and creates no new one meanwhile. */
const REMOVAL_MS = 1050;

function processCpuSeconds(pid: number): number {
  if (process.platform !== 'linux') {
    const time = execFileSync('ps', ['-o', 'time=', '-p', String(pid)], { encoding: 'utf8' });
    return time.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0);
  }
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

/** A server that the benchmark runs against: one of its own, or a spare one. */
export class BenchServer {
  readonly flags: readonly string[];

  private constructor(
    readonly login: Login,
    readonly server: Server,
    private readonly own: Iotdb | undefined,
  ) {
    this.flags = loginFlags(login);
  }

  static async open(spare: Login | undefined): Promise<BenchServer> {
    if (spare) return new BenchServer(spare, await connect(spare), undefined);
    const own = await startIotdb({ heap: '3g', jvm: 'ordinary' });
    return new BenchServer({ host: own.host, port: own.port, ...DEFAULT_ACCOUNT }, await connect(own), own);
  }

  /** Used so far by all its processes. NaN for a spare server. */
  cpuSeconds(): number {
    if (!this.own) return NaN;
    const daemons = [this.own.configNode, ...this.own.nodes];
    return daemons.reduce((sum, { pid }) => sum + (pid === undefined ? NaN : processCpuSeconds(pid)), 0);
  }

  /** Waits for flushes, compactions and deletions to end, so that the next run does not pay for them. */
  async settle(): Promise<void> {
    for (let watches = 0; watches < MOST_WATCHES; watches++) {
      const before = this.cpuSeconds();
      await sleep(WATCH_MS);
      if (!(this.cpuSeconds() - before > (IDLE_CORES * WATCH_MS) / 1000)) return;
    }
  }

  async databases(dialect: 'tree' | 'table'): Promise<string[]> {
    const names = (await this.server.list('show databases', dialect)).map((row) => String(row.Database));
    return names.filter((name) => name !== 'information_schema' && !name.startsWith('root.__'));
  }

  async erase(): Promise<void> {
    const regions = [
      ...(await this.server.list('show data regions')),
      ...(await this.server.list('show regions', 'table')),
    ];
    for (const name of await this.databases('tree')) await this.server.execute(`drop database ${name}`);
    for (const name of await this.databases('table')) {
      await this.server.execute(`drop database ${quoteIdentifier(name)}`, 'table');
    }
    const dataRegions = new Set(regions.filter(({ Type }) => Type === 'DataRegion').map(({ RegionId }) => RegionId));
    await sleep(dataRegions.size * REMOVAL_MS);
  }

  async close(): Promise<void> {
    this.server.close();
    await this.own?.stop();
  }
}
