import { createHash } from 'node:crypto';
import type { Extent } from './entity.js';

export interface FileRecord {
  readonly name: string;
  readonly size: number;
  readonly sha256: string;
  /** Of a file that is read in parts and has no checksums of its own: the CRC-32 of each piece, in base64. */
  readonly pieces?: string | undefined;
}

export interface BackupFile extends FileRecord {
  /** The id of the earlier backup that holds the file. */
  readonly backup?: string | undefined;
}

/** A TsFile of a snapshot. */
export interface ServerFile extends BackupFile {
  /** Always in this backup. */
  readonly deletions?: FileRecord | undefined;
  /** The server's name for it, which is never used as a path. */
  readonly sentAs: string;
  readonly database: string;
  readonly region: number;
  /** The DataNode that sent it. */
  readonly node: number;
  /** In decimal. */
  readonly partition: string;
  readonly isSequence: boolean;
  readonly version: number;
  /** A hash of its first bytes. */
  readonly head: string;
  /** Deleted and overwritten ones too. */
  readonly points: number;
  /** Its earliest and latest time, in decimal, where those were recorded. */
  readonly first?: string | undefined;
  readonly last?: string | undefined;
  /** If only a part of its database was chosen. The stored file may then be another than was sent. */
  readonly cut?: ServerFileCut | undefined;
  /** A folder's manifest has it for the files in that folder, for later snapshots. */
  readonly summary?: string | undefined;
}

/** A file that is stored, and that a later attempt or job need not fetch. It has no `deletions`. */
export interface HeldFile extends ServerFile {
  /** What a snapshot needs of the stored file's index, so that it need not open it again. It holds no values. */
  readonly summary: string;
}

/** What lets a later job skip a file that was cut: its bytes as it was sent, and what the cut depended on. */
export interface ServerFileCut {
  readonly size: number;
  readonly deviceBytes: number;
  readonly bodyBytes: number;
  /** A hash of the list of deletions that was applied. */
  readonly deletions?: string | undefined;
  /** If it was written again: a hash of the selection, since another may want what this one ruled out. */
  readonly bySelection?: string | undefined;
  /** If it lost points to the chosen times or to a TTL: a hash of those. */
  readonly byTimes?: string | undefined;
  /** If it lost a series or device that is not ruled out by its name: a hash of those that were chosen. */
  readonly bySchema?: string | undefined;
}

export function sentSizeOf({ size, cut }: ServerFile): number {
  return cut?.size ?? size;
}

/** What a snapshot has of a device or table. Its points are those that a query gave at about that time. */
export interface SnapshotExtent extends Extent {
  /** What a restore must come to. */
  readonly least: number;
  /** If its files hold points that its TTL hid: the earliest time that the server still showed. */
  readonly expiredBefore?: bigint | undefined;
}

/** The order in which a server lets its files overwrite each other: sequence files first, and then by version. */
export function compareWriteOrder(
  one: { readonly isSequence: boolean; readonly version: number },
  other: typeof one,
): number {
  return Number(other.isSequence) - Number(one.isSequence) || one.version - other.version;
}

const HEAD_BYTES = 64 << 10;

/** A file's `head`. */
export function hashOfHead(firstPiece: Buffer): string {
  return createHash('sha256').update(firstPiece.subarray(0, HEAD_BYTES)).digest('hex').slice(0, 32);
}

/**
 * Whether a file that is arriving is one that is held under its name. A node never changes a closed file, and gives what
 * compaction makes of it another name. Another replica may use the same name for other contents.
 */
export function isSameFile(held: ServerFile, node: number, firstPiece: Buffer): boolean {
  if (held.node !== node || held.head !== hashOfHead(firstPiece) || firstPiece.length > sentSizeOf(held)) return false;
  const isWholeCopy = !held.cut && firstPiece.length === held.size;
  return !isWholeCopy || createHash('sha256').update(firstPiece).digest('hex') === held.sha256;
}
