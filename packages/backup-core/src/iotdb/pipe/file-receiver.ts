import type { Extent } from '../../model/entity.js';
import { type BackupFile, type FileRecord, hashOfHead, type ServerFile } from '../../model/server-file.js';
import type { FileThrottle, ServerFileStore } from '../../pipeline/whole-files.js';
import type { HashingWriter } from '../../stores/hashing-writer.js';
import { type EntitiesByName, type Footer, readFooter } from '../../tsfiles/footer.js';
import { addExtents } from '../../tsfiles/stored-device.js';
import { refused } from '../../util/errors.js';
import type { Transfer } from './listener.js';
import type { SealedFile } from './pipe-protocol.js';
import { partitionKey, type Region } from './regions.js';

/** Past the end of any file: a sender that is told to go on there has nothing left to send. */
const BEYOND = 2 ** 40;
const FILE_NAME = /^((un)?sequence-.+-(\d{1,9})-(-?\d{1,19})-\d+-(\d{1,15})-\d+-\d+\.tsfile)(\.mods2?)?$/s;

/** What has arrived of one time partition of one region. */
export interface Partition {
  readonly files: ServerFile[];
  deviceBytes: number;
  bodyBytes: number;
  bytes: number;
}

type Identity = Pick<ServerFile, 'sentAs' | 'database' | 'region' | 'node' | 'partition' | 'isSequence' | 'version'>;

/** A TsFile and its deletions, on their way through one connection. */
interface Arrival {
  readonly identity: Identity;
  deletions?: HashingWriter;
  writer?: HashingWriter;
  head?: string;
  held?: ServerFile;
}

export interface ReceiverContext {
  readonly store: ServerFileStore;
  readonly schema: EntitiesByName;
  /** Counts, and throttles, what arrives. */
  readonly onArrival: FileThrottle;
}

export async function readFooterOf(
  { store, schema }: ReceiverContext,
  file: BackupFile & Pick<ServerFile, 'database' | 'deletions'>,
): Promise<Footer> {
  const list = file.deletions && (await store.open(file.deletions));
  const deletions = list ? [await list.read(0, list.size)] : [];
  return readFooter(await store.open(file), { database: file.database, deletions }, schema);
}

/** The files of one attempt: what has come whole, and what has only begun. */
export class FileReceiver {
  readonly partitions: Map<string, Partition> = new Map();
  /** By the name of the device or table. */
  readonly extents: Map<string, Extent> = new Map();
  /** Of each file that has rows. */
  readonly contents: Map<ServerFile, { readonly extent: Extent; readonly fitsSchema: boolean }> = new Map();
  readonly unsealed: Set<string> = new Set();
  /** Why these files cannot be trusted, if they cannot. */
  fault: string | undefined;
  private readonly intact: Map<string, readonly [inSequence: number, inOneFile: number]> = new Map();
  private readonly sealed: Set<string> = new Set();

  /** `regionOf` gives nothing for a region that was not asked for. `signal` ends the throttle's waits. */
  constructor(
    private readonly context: ReceiverContext,
    private readonly regionOf: (id: number) => Promise<Region | undefined>,
    private readonly signal: AbortSignal,
  ) {}

  get files(): ServerFile[] {
    return [...this.partitions.values()].flatMap(({ files }) => files);
  }

  /** The fewest points that a device or table can have in these files. Sequence files never overlap. */
  leastPoints(name: string): number {
    return Math.max(...(this.intact.get(name) ?? [0]));
  }

  /** A sender finishes one file before it begins the next. */
  openTransfer(): Transfer {
    let arrival: Arrival | undefined;
    const abandon = async (): Promise<void> => {
      const writers = [arrival?.deletions, arrival?.writer];
      arrival = undefined;
      for (const writer of writers) await writer?.abort();
      await this.context.store.discard(writers);
    };
    return {
      abandon,
      piece: async (name, offset, bytes) => {
        const { identity, ending } = await this.identify(name);
        if (!identity || this.sealed.has(identity.sentAs)) return BEYOND;
        const isAgain = offset === 0 && (arrival?.writer ?? (ending && arrival?.deletions));
        if (arrival?.identity.sentAs !== identity.sentAs || isAgain) await abandon();
        this.unsealed.add(identity.sentAs);
        const reset = await this.takePiece((arrival ??= { identity }), ending, offset, bytes);
        await this.context.onArrival({ points: 0, bytes: bytes.length }, this.signal);
        return reset;
      },
      seal: async (files) => {
        const { identity } = await this.identify(files.at(-1)?.name ?? '');
        if (identity && !this.sealed.has(identity.sentAs)) {
          this.sealed.add(identity.sentAs);
          if (await this.takeSeal(arrival?.identity.sentAs === identity.sentAs ? arrival : { identity }, files))
            arrival = undefined;
          this.unsealed.delete(identity.sentAs);
        }
        await abandon();
      },
    };
  }

  private async identify(name: string): Promise<{ identity?: Identity; ending?: string }> {
    const match = FILE_NAME.exec(name) as (string | undefined)[] | null;
    if (!match) {
      throw refused(
        `the server sent ${JSON.stringify(name.slice(0, 200))}, which is not one of its own files as it stands`,
        'It rewrites a file of which the user may not read all. Check the grants, or export without --snapshot.',
      );
    }
    const [, sentAs = '', late, id, partition = '', version, ending] = match;
    const region = await this.regionOf(Number(id));
    if (!region) return {};
    const place = { database: region.database, region: Number(id), node: region.leader ?? 0, partition };
    return { identity: { sentAs, ...place, isSequence: !late, version: Number(version) }, ending };
  }

  private async takePiece(
    arrival: Arrival,
    ending: string | undefined,
    offset: number,
    bytes: Buffer,
  ): Promise<number | undefined> {
    const { sentAs, node } = arrival.identity;
    if (ending === undefined && offset === 0) {
      arrival.head = hashOfHead(bytes);
      arrival.held = await this.context.store.findHeld(sentAs, node, bytes);
      if (arrival.held) return arrival.held.size;
    } else if (ending === undefined && arrival.held) {
      this.context.store.distrust(sentAs);
      return 0;
    }
    const writer =
      ending === undefined
        ? (arrival.writer ??= await this.context.store.create('.tsfile'))
        : (arrival.deletions ??= await this.context.store.create(ending));
    if (offset !== writer.size) return writer.size;
    await writer.write(bytes);
    return undefined;
  }

  /** Whether the files are kept. */
  private async takeSeal(
    { identity, held, writer, deletions, head }: Arrival,
    files: readonly SealedFile[],
  ): Promise<boolean> {
    const body = held ?? writer;
    const sizes = [...(files.length > 1 ? [deletions?.size ?? 0] : []), body?.size];
    if (!body || head === undefined || sizes.join() !== files.map(({ size }) => size).join()) {
      this.context.store.distrust(identity.sentAs);
      this.fault ??= `${identity.sentAs} did not arrive at the length that the server gives for it`;
      return false;
    }
    const { name, size, sha256, pieces }: FileRecord = 'close' in body ? await body.close() : body;
    const stored = {
      name,
      size,
      sha256,
      pieces,
      backup: held?.backup,
      ...identity,
      head,
      deletions: await deletions?.close(),
    };
    const footer = await readFooterOf(this.context, stored);
    const whole = [...footer.extents.values()].reduce<Extent | undefined>(addExtents, undefined);
    const points = whole?.points ?? 0;
    if (!held) await this.context.onArrival({ points, bytes: 0 }, this.signal);
    this.add({ ...stored, points, first: whole?.first.toString(), last: whole?.last.toString() }, footer);
    return true;
  }

  private add(file: ServerFile, { extents, deviceBytes, bodyBytes, intact }: Footer): void {
    const key = partitionKey(file.region, file.partition);
    const empty = { files: [], deviceBytes: 0, bodyBytes: 0, bytes: 0 };
    const partition: Partition = this.partitions.get(key) ?? empty;
    this.partitions.set(key, partition);
    partition.files.push(file);
    partition.deviceBytes += deviceBytes;
    partition.bodyBytes += bodyBytes;
    partition.bytes += file.size;
    let whole: Extent | undefined;
    for (const [name, points] of intact ?? []) {
      const [inSequence, inOneFile] = this.intact.get(name) ?? [0, 0];
      this.intact.set(name, [inSequence + (file.isSequence ? points : 0), Math.max(inOneFile, points)]);
    }
    for (const [name, extent] of extents) {
      this.extents.set(name, addExtents(this.extents.get(name), extent));
      whole = addExtents(whole, extent);
    }
    if (whole) this.contents.set(file, { extent: whole, fitsSchema: intact !== undefined });
  }
}
