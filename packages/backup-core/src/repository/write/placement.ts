import { crc32 } from 'node:zlib';
import type { FileEncoder } from '../../formats/format.js';
import type { Batch } from '../../model/batch.js';
import { describeTime } from '../../model/describe.js';
import type { Entity } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import type { TimeRange } from '../../model/time-set.js';
import type { HashingWriter } from '../../stores/hashing-writer.js';
import { refused } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import type { BlockRecord, DataFile } from '../manifest.js';
import type { Draft } from './draft.js';

export type BlockLocation = Pick<BlockRecord, 'offset' | 'length' | 'crc32'>;

/** Decides which file a block goes to. */
export interface Placement {
  /** No block may reach across these. */
  readonly partitionAt?: ((time: bigint) => TimeRange) | undefined;
  /** `files` is the entity's list, to which the placement adds its own. `earlier` is what a resumed job goes on from. */
  begin(entity: Entity, stem: string, files: DataFile[], earlier: Draft | undefined): EntityFiles;
  /** Hands all blocks so far to the store. The journal may speak of them once that is synced. */
  flush(): Promise<void>;
  /** Once all entities are finished and journaled: their drafts, with each block where it is to stay. */
  finish(drafts: () => AsyncIterable<Draft>): AsyncIterable<Draft>;
}

/** Takes the blocks of one entity, one at a time. */
export interface EntityFiles {
  /** `file` is a place in the entity's list. */
  add(batch: Batch, digest: string): Promise<BlockLocation & Pick<BlockRecord, 'file'>>;
  /** The entity's files as a resumed job could go on with them. Undefined if it could not from here. */
  resumePoint(): ResumePoint | undefined;
  /** Gives the number of escapes. */
  close(): Promise<number>;
  abort(): Promise<void>;
}

export interface ResumePoint extends Pick<Draft, 'files' | 'escapes'> {
  /** The place in `files` of one that is still to grow. */
  readonly openFile?: number | undefined;
}

/** The bytes of a block. */
export async function encodeBlock(encoder: FileEncoder, batch: Batch, precision: Precision): Promise<Uint8Array> {
  const bytes = await encoder.block(batch);
  if (bytes.length <= LIMITS.blockBytes) return bytes;
  throw refused(
    `${batch.entity.name}: the row at ${describeTime(batch.times[0], precision)} takes more than ${LIMITS.blockBytes} bytes in this format`,
    'Use -c gzip.',
  );
}

/** Encodes a block onto the end of a file, and says where it went. */
export async function appendBlock(
  writer: HashingWriter,
  encoder: FileEncoder,
  batch: Batch,
  precision: Precision,
): Promise<BlockLocation> {
  const header = writer.size === 0 ? encoder.header(batch.entity) : undefined;
  const bytes = await encodeBlock(encoder, batch, precision);
  const offset = writer.size + (header?.length ?? 0);
  await writer.write(header ? Buffer.concat([header, bytes]) : bytes);
  return { offset, length: bytes.length, crc32: crc32(bytes) };
}

export async function closeFile(writer: HashingWriter, encoder: FileEncoder): Promise<DataFile> {
  for (const piece of encoder.footer?.() ?? []) await writer.write(piece);
  return writer.close();
}
