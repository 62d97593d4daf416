import type { Start } from '../../model/row-key.js';
import type { Slice } from '../../pipeline/source.js';
import { allDone, awaitedLater } from '../../util/async.js';
import { withPlace } from '../../util/errors.js';
import type { Draft } from './draft.js';
import type { EntityWriter } from './entity-writer.js';

/** A remote store takes a while to close a file, so some may be closing while the next is read. */
const FINISHING_AT_ONCE = 8;

/** An entity with no writer is skipped. */
export interface BegunEntity {
  readonly writer?: EntityWriter;
  readonly start?: Start;
}

export interface SliceWriting {
  readonly signal: AbortSignal;
  /** Runs before each batch is written. */
  readonly onBatch?: (writer: EntityWriter) => void;
  readonly onFinished: (writer: EntityWriter, draft: Draft) => void;
}

/** Gives each batch of a slice to its entity's writer. `begun` has one for each of the slice's entities. */
export async function writeSlice(
  slice: Slice,
  begun: readonly BegunEntity[],
  { signal, onBatch, onFinished }: SliceWriting,
): Promise<void> {
  const writers = new Map(begun.flatMap(({ writer }) => (writer ? [[writer.entity, writer] as const] : [])));
  if (writers.size === 0) return;
  const finishing: Promise<void>[] = [];
  const finish = async (writer: EntityWriter): Promise<void> => {
    writers.delete(writer.entity);
    finishing.push(awaitedLater(finishEntity(writer, onFinished)));
    if (finishing.length > FINISHING_AT_ONCE) await finishing.shift();
  };
  let current: EntityWriter | undefined;
  try {
    for await (const batch of slice.read({ signal, starts: begun.map(({ start }) => start) })) {
      signal.throwIfAborted();
      if (current?.entity !== batch.entity) {
        if (current) await finish(current);
        current = writers.get(batch.entity);
        if (!current) throw new Error(`a batch of ${batch.entity.name} came out of turn`);
      }
      onBatch?.(current);
      await current
        .write(batch)
        .catch((error: unknown) => Promise.reject(withPlace(batch.entity.name, error) as Error));
    }
    for (const writer of writers.values()) await finish(writer);
    await allDone(finishing);
  } catch (error) {
    await Promise.allSettled(finishing);
    await current?.abort();
    throw error;
  }
}

async function finishEntity(writer: EntityWriter, onFinished: SliceWriting['onFinished']): Promise<void> {
  try {
    onFinished(writer, await writer.finish());
  } catch (error) {
    await writer.abort();
    throw withPlace(writer.entity.name, error);
  }
}
