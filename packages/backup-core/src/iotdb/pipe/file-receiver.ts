import { addExtents, type Extent } from '../../model/entity.js';
import { hashOfHead, type HeldFile, sentSizeOf, type ServerFile } from '../../model/server-file.js';
import type { FileThrottle } from '../../pipeline/whole-files.js';
import type { FileSummary } from '../../tsfiles/file-summary.js';
import { lacksPlaces } from '../../tsfiles/rounding.js';
import { unpackSummary } from '../../tsfiles/pack-summary.js';
import { refused } from '../../util/errors.js';
import { FlushedFiles } from './file-counts.js';
import {
  type FileIdentity,
  type HeldCopy,
  type IncomingFile,
  type IncomingFileContext,
  type TakenFile,
  wholeExtentOf,
} from './incoming-file.js';
import type { Transfer } from './listener.js';
import type { SealedFile } from './pipe-protocol.js';
import { partitionKey, type Region } from './regions.js';

/** Past the end of any file: a sender that is told to go on there has nothing left to send. */
const BEYOND = 2 ** 40;
const FILE_NAME = /^((un)?sequence-.+-(\d{1,9})-(-?\d{1,19})-(\d+)-(\d{1,15})-\d+-\d+\.tsfile)(\.mods2?)?$/s;

export interface ReceivedFile extends Pick<ServerFile, 'database' | 'isSequence'> {
  /** Its record, or if nothing could be stored for it, the extents of its chosen entities by name. */
  readonly outcome: { readonly stored: HeldFile } | { readonly extents: ReadonlyMap<string, Extent> };
  /** Undefined if it has no rows. */
  readonly extent: Extent | undefined;
  readonly fitsSchema: boolean;
  /** A list of deletions came with it. */
  readonly hasDeletions: boolean;
  /** Some of its points may be deleted or not chosen, or be in another file too. */
  readonly overcounts: boolean;
}

/** The ways in which the server may measure some files, as they were sent. */
export interface ByteCounts {
  deviceBytes: number;
  bodyBytes: number;
  bytes: number;
}

/** What has arrived of one time partition of one region. */
export interface Partition {
  /** In decimal. */
  readonly number: string;
  readonly files: ReceivedFile[];
  readonly all: ByteCounts;
  /** Of the files that the server had opened before the attempt's flush, which closed them. */
  readonly flushed: ByteCounts;
}

/** A TsFile and its deletions, on their way through one connection. */
interface Arrival {
  readonly identity: FileIdentity;
  readonly incoming: IncomingFile;
  head?: string;
  held?: HeldCopy | undefined;
}

interface ParsedName {
  readonly identity: FileIdentity;
  /** When the server opened the file, or one that was compacted into it. */
  readonly openedMs: number;
  /** Of a list of deletions. */
  readonly ending: string | undefined;
}

export interface ReceiverContext extends IncomingFileContext {
  /** Counts, and throttles, what arrives. */
  readonly onArrival: FileThrottle;
  readonly onTaken: (file: FileIdentity, openedMs: number) => void;
  readonly openIncomingFile: (database: string) => IncomingFile;
}

/** By name, what a file holds of the chosen devices and tables. */
export function extentsOf({ outcome }: ReceivedFile): ReadonlyMap<string, Extent> {
  if ('extents' in outcome) return outcome.extents;
  const { entries } = unpackSummary(outcome.stored.summary) as FileSummary;
  return new Map(entries.flatMap(({ name, extent }) => (extent ? [[name, extent]] : [])));
}

/** The files of one attempt: what has come whole, and what has only begun. */
export class FileReceiver {
  readonly partitions: Map<string, Partition> = new Map();
  /** By the name of the device or table. */
  readonly extents: Map<string, Extent> = new Map();
  /** The devices and tables for which a file that `overcounts` does so. */
  readonly overcounted: Set<string> = new Set();
  readonly flushedFiles: FlushedFiles = new FlushedFiles();
  readonly unsealed: Set<string> = new Set();
  /** Why these files cannot be trusted, if they cannot. */
  fault: string | undefined;
  private readonly intact: Map<string, readonly [inSequence: number, inOneFile: number]> = new Map();
  private readonly sealed: Set<string> = new Set();

  /**
   * `regionOf` gives nothing for a region that was not asked for. `signal` ends the throttle's waits, and
   * from then on every file is passed over. `beforeFlushMs` is by the server's clock.
   */
  constructor(
    private readonly context: ReceiverContext,
    private readonly regionOf: (id: number) => Promise<Region | undefined>,
    private readonly signal: AbortSignal,
    private readonly beforeFlushMs: number,
  ) {}

  /** The fewest points that a device or table can have in these files. Sequence files never overlap. */
  leastPoints(name: string): number {
    return Math.max(...(this.intact.get(name) ?? [0]));
  }

  /** A sender finishes one file before it begins the next. */
  openTransfer(): Transfer {
    let arrival: Arrival | undefined;
    const abandon = async (): Promise<void> => {
      const incoming = arrival?.incoming;
      arrival = undefined;
      await incoming?.close();
    };
    return {
      abandon,
      piece: async (name, offset, bytes) => {
        const parsed = this.signal.aborted ? undefined : await this.parse(name);
        if (!parsed || this.sealed.has(parsed.identity.sentAs)) return BEYOND;
        const { identity, ending } = parsed;
        const isAgain = offset === 0 && (arrival?.incoming.body ?? (ending && arrival?.incoming.deletions));
        if (arrival?.identity.sentAs !== identity.sentAs || isAgain) await abandon();
        this.unsealed.add(identity.sentAs);
        arrival ??= { identity, incoming: this.context.openIncomingFile(identity.database) };
        const reset = await this.takePiece(arrival, ending, offset, bytes);
        await this.arrived({ points: 0, bytes: bytes.length });
        return reset;
      },
      seal: async (files) => {
        const parsed = this.signal.aborted ? undefined : await this.parse(files.at(-1)?.name ?? '');
        if (parsed && !this.sealed.has(parsed.identity.sentAs)) {
          const { sentAs } = parsed.identity;
          this.sealed.add(sentAs);
          await this.takeSeal(parsed, arrival?.identity.sentAs === sentAs ? arrival : undefined, files);
          this.unsealed.delete(sentAs);
        }
        await abandon();
      },
    };
  }

  private async arrived(moved: Parameters<FileThrottle>[0]): Promise<void> {
    try {
      await this.context.onArrival(moved, this.signal);
    } catch (error) {
      if (!this.signal.aborted) throw error;
    }
  }

  /** Undefined for a file of a region that was not asked for. */
  private async parse(name: string): Promise<ParsedName | undefined> {
    const match = FILE_NAME.exec(name) as (string | undefined)[] | null;
    if (!match) {
      throw refused(
        `the server sent ${JSON.stringify(name.slice(0, 200))}, which is not one of its own files as it stands`,
        'It rewrites a file of which the user may not read all. Check the grants, or export without --snapshot.',
      );
    }
    const [, sentAs = '', late, id, partition = '', opened, version, ending] = match;
    const region = await this.regionOf(Number(id));
    if (!region) return undefined;
    const place = { database: region.database, region: Number(id), node: region.leader ?? 0, partition };
    const identity = { sentAs, ...place, isSequence: !late, version: Number(version) };
    return { identity, openedMs: Number(opened), ending };
  }

  private async takePiece(
    arrival: Arrival,
    ending: string | undefined,
    offset: number,
    bytes: Buffer,
  ): Promise<number | undefined> {
    const { identity, incoming } = arrival;
    if (ending === undefined && offset === 0) {
      arrival.head = hashOfHead(bytes);
      arrival.held = await this.findReusable(arrival, bytes);
      if (arrival.held) return sentSizeOf(arrival.held.file);
    } else if (ending === undefined && arrival.held) {
      this.context.store.distrust(identity.sentAs);
      return 0;
    }
    const writer =
      ending === undefined
        ? (incoming.body ?? (await incoming.createBody()))
        : (incoming.deletions ?? (await incoming.createDeletions(ending)));
    if (offset !== writer.size) return writer.size;
    await writer.write(bytes);
    return undefined;
  }

  private async findReusable({ identity, incoming }: Arrival, firstPiece: Buffer): Promise<HeldCopy | undefined> {
    for (const file of await this.context.store.findHeld(identity.sentAs, identity.node, firstPiece)) {
      const summary = unpackSummary(file.summary);
      if (!summary || lacksPlaces(summary, this.context.schema)) continue;
      if (await incoming.canReuse({ file, summary })) return { file, summary };
    }
    return undefined;
  }

  private async takeSeal(
    { identity, openedMs }: ParsedName,
    arrival: Arrival | undefined,
    files: readonly SealedFile[],
  ): Promise<void> {
    const { incoming, held, head } = arrival ?? {};
    const size = held ? sentSizeOf(held.file) : incoming?.body?.size;
    const sizes = [...(files.length > 1 ? [incoming?.deletions?.size ?? 0] : []), size];
    if (
      !incoming ||
      head === undefined ||
      size === undefined ||
      sizes.join() !== files.map((file) => file.size).join()
    ) {
      this.context.store.distrust(identity.sentAs);
      this.fault ??= `${identity.sentAs} did not arrive at the length that the server gives for it`;
      return;
    }
    const taken = await incoming.take({ ...identity, head }, held);
    // A list of deletions is good for one attempt only.
    if (taken.stored && !held) this.context.store.hold({ ...taken.stored, deletions: undefined });
    this.context.onTaken(identity, openedMs);
    if (!held) await this.arrived({ points: taken.stored?.points ?? 0, bytes: 0 });
    this.add(identity, openedMs, files, taken);
  }

  private add(
    identity: FileIdentity,
    openedMs: number,
    sent: readonly SealedFile[],
    { stored, footer }: TakenFile,
  ): void {
    const { extents, deviceBytes, bodyBytes, intact } = footer;
    const { database, isSequence } = identity;
    const key = partitionKey(identity.region, identity.partition);
    const none = { deviceBytes: 0, bodyBytes: 0, bytes: 0 };
    const partition: Partition = this.partitions.get(key) ?? {
      number: identity.partition,
      files: [],
      all: { ...none },
      flushed: { ...none },
    };
    this.partitions.set(key, partition);
    const outcome = stored ? { stored } : { extents };
    const overcounted = [...extents.keys()].filter((name) => !isSequence || !intact?.has(name));
    for (const name of overcounted) this.overcounted.add(name);
    const [extent, overcounts] = [wholeExtentOf(footer), overcounted.length > 0];
    partition.files.push({
      database,
      isSequence,
      outcome,
      extent,
      fitsSchema: !!intact,
      hasDeletions: sent.length > 1,
      overcounts,
    });
    const wasFlushed = openedMs <= this.beforeFlushMs;
    if (wasFlushed)
      this.flushedFiles.add(
        identity.region,
        [...extents.keys()].filter((name) => this.context.schema.has(name)),
      );
    for (const counts of wasFlushed ? [partition.all, partition.flushed] : [partition.all]) {
      counts.deviceBytes += deviceBytes;
      counts.bodyBytes += bodyBytes;
      counts.bytes += sent[sent.length - 1].size;
    }
    for (const [name, points] of intact ?? []) {
      const [inSequence, inOneFile] = this.intact.get(name) ?? [0, 0];
      this.intact.set(name, [inSequence + (isSequence ? points : 0), Math.max(inOneFile, points)]);
    }
    for (const [name, extent] of extents) this.extents.set(name, addExtents(this.extents.get(name), extent));
  }
}
