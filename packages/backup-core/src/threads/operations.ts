import type { FormatSettings, StoredBlock } from '../formats/format.js';
import { type FormatName, loadFormat } from '../formats/registry.js';
import type { EncodedGroups } from '../formats/tsfile/block-encoder.js';
import type { ChunkStorage } from '../formats/tsfile/chunk-writer.js';
import type { Batch } from '../model/batch.js';
import { bytesOf } from '../model/column.js';
import { digestOf } from '../model/digest.js';

interface InFormat {
  readonly format: FormatName;
  readonly settings: FormatSettings;
}

/** The work that any thread can do. Each takes and gives plain data, and changes nothing else. */
export const OPERATIONS = {
  async decode({ format, settings, block }: InFormat & { block: StoredBlock }): Promise<Omit<Batch, 'entity'>> {
    // A Buffer arrives in another thread as a Uint8Array.
    const { times, columns } = await (
      await loadFormat(format)
    ).decode({ ...block, bytes: bytesOf(block.bytes) }, settings);
    return { times, columns };
  },

  async decodeAndDigest(input: InFormat & { block: StoredBlock }): Promise<Omit<Batch, 'entity'> & { digest: string }> {
    const { times, columns } = await OPERATIONS.decode(input);
    return { times, columns, digest: digestOf({ entity: input.block.entity, times, columns }) };
  },

  /** Only for a format without a footer. */
  async encode({
    format,
    settings,
    batch,
  }: InFormat & { batch: Batch }): Promise<{ bytes: Uint8Array; escapes: number; shortenedTimes: number }> {
    const encoder = (await loadFormat(format)).createEncoder(settings);
    const bytes = await encoder.block(batch);
    return { bytes, escapes: encoder.escapes, shortenedTimes: encoder.shortenedTimes ?? 0 };
  },

  async encodeGroups({ batch, storage }: { batch: Batch; storage: readonly ChunkStorage[] }): Promise<EncodedGroups> {
    return (await import('../formats/tsfile/block-encoder.js')).encodeGroups(batch, storage);
  },
};

export type OperationName = keyof typeof OPERATIONS;
export type InputOf<Name extends OperationName> = Parameters<(typeof OPERATIONS)[Name]>[0];
export type OutputOf<Name extends OperationName> = Awaited<ReturnType<(typeof OPERATIONS)[Name]>>;

export interface Operation {
  readonly name: OperationName;
  readonly input: unknown;
}

export function isDecoding(name: OperationName): boolean {
  return name.startsWith('decode');
}

export function runHere({ name, input }: Operation): Promise<unknown> {
  return (OPERATIONS[name] as (input: unknown) => Promise<unknown>)(input);
}
