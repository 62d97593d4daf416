import { type Entity, entityKey } from '../../../model/entity.js';
import { compute } from '../../../threads/compute.js';
import { allDone, awaitedLater } from '../../../util/async.js';
import { sumOf } from '../../../util/collections.js';
import { messageOf } from '../../../util/errors.js';
import { ServerError } from '../../status.js';
import { offerTsFile, type Upload } from '../files/load-tsfile.js';
import type { Load, Loader, Refuse } from '../load.js';
import type { RestorePlan } from '../plan.js';
import { BuiltFile } from './built-file.js';
import { FileRoute } from './file-route.js';

const FILE_BYTES = 8 << 20;
/** Of all the files that are being built. Past this, the largest goes. */
const OPEN_BYTES = 16 << 20;
const SENDING_AT_ONCE = 2;
/** A file with ample points waits no longer than this, or a throttled job's rows would arrive in large bursts. */
const LONGEST_WAIT_MS = 5000;
const AMPLE_POINTS = 500_000;
/** Fewer cost the server less as tablets. */
const LEAST_POINTS = 20_000;

/** Builds TsFiles of the rows that can go so, and has the server load them. The rest go to `tablets`. */
export class FileBuilder implements Loader {
  private readonly open: Map<string, BuiltFile> = new Map();
  private readonly sending: Set<Promise<void>> = new Set();
  private isRefused: boolean = false;

  private constructor(
    private readonly plan: RestorePlan,
    private readonly route: FileRoute,
    private readonly tablets: Loader,
  ) {}

  /** Gives `tablets` itself if the server is to get no files. */
  static async over(plan: RestorePlan, tablets: Loader): Promise<Loader> {
    const route = await FileRoute.open(plan);
    return route ? new FileBuilder(plan, route, tablets) : tablets;
  }

  async store(loads: readonly Load[], refuse: Refuse): Promise<void> {
    const rest: Load[] = [];
    const encodings: Promise<void>[] = [];
    for (const load of loads) {
      const routed = this.isRefused ? undefined : this.route.route(load);
      const left = routed ? routed.forTablets : load.batch;
      if (left) rest.push({ ...load, batch: left });
      if (!routed) continue;
      const { entity, storage } = routed.shape;
      for (const [partition, batch] of routed.forFiles) {
        const encoding = compute('encodeGroups', { batch, storage }, entity, batch.times.length);
        encodings.push(
          encoding.then((encoded) =>
            this.fileFor(entity, partition).add(batch, encoded, { target: load.target, refuse }),
          ),
        );
      }
    }
    await allDone([...encodings, this.tablets.store(rest, refuse)]);
    for (let due = this.nextDue(); due !== undefined; due = this.nextDue()) await this.begin(due);
  }

  async sendAll(): Promise<void> {
    for (const key of [...this.open.keys()]) await this.begin(key);
    await allDone([...this.sending]);
  }

  private fileFor(entity: Entity, partition: bigint): BuiltFile {
    const isDevice = entity.kind === 'device';
    // Two sources of one table may differ in their columns, and a file has one schema for it.
    const key = isDevice ? String(partition) : JSON.stringify([String(partition), entityKey(entity), entity.columns]);
    const file = this.open.get(key) ?? new BuiltFile(isDevice ? entity.name : entity.database);
    this.open.set(key, file);
    return file;
  }

  private nextDue(): string | undefined {
    const files = [...this.open].sort(([, one], [, other]) => other.bytes - one.bytes);
    if (sumOf(files, ([, { bytes }]) => bytes) > OPEN_BYTES) return files[0][0];
    const isDue = ({ bytes, points, begunMs }: BuiltFile): boolean =>
      bytes >= FILE_BYTES || (points >= AMPLE_POINTS && performance.now() - begunMs > LONGEST_WAIT_MS);
    return files.find(([, file]) => isDue(file))?.[0];
  }

  /** Waits for a turn, and starts to send a file. One that fails stays in `sending`, and fails whoever waits next. */
  private async begin(key: string): Promise<void> {
    while (this.sending.size >= SENDING_AT_ONCE) await Promise.race(this.sending);
    const file = this.open.get(key);
    if (!file) return;
    this.open.delete(key);
    const sent: Promise<void> = awaitedLater(this.send(file).then(() => void this.sending.delete(sent)));
    this.sending.add(sent);
  }

  private async send(file: BuiltFile): Promise<void> {
    const isWorthIt = file.points >= LEAST_POINTS || this.plan.writeAs === 'files';
    if (isWorthIt && !this.isRefused && (await this.load(file))) return;
    for await (const load of file.toLoads()) await this.tablets.store([load], load.refuse);
  }

  /** False if the server refuses the file. Tablets then show whether it refuses the rows too, and why. */
  private async load(file: BuiltFile, upload: Upload = file.toUpload()): Promise<boolean> {
    const { server } = this.plan;
    const pending = [...file.targets].flatMap((target) => (target.pending?.isPending ? [target.pending] : []));
    await allDone(pending.filter((device) => !file.creates(device)).map((device) => device.create()));
    try {
      await offerTsFile(server, file.database, [upload]);
      for (const device of pending) device.written();
      return true;
    } catch (error) {
      if (!(error instanceof ServerError) || error.isPassing) throw error;
      if (pending.some(({ isPending }) => isPending)) {
        // The server may be set to create nothing by itself.
        await allDone(pending.map((device) => device.create(true)));
        return this.load(file, upload);
      }
      if (!this.isRefused)
        server.warn(
          'FILE_REFUSED',
          `rows go as tablets, which is slower, since a file was not loaded: ${messageOf(error)}`,
        );
      this.isRefused = true;
      return false;
    }
  }
}
