import type { Batch } from '../../model/batch.js';
import type { ErrorOutput, Sink } from '../../pipeline/sink.js';
import type { Origin, ReadRequest, Slice } from '../../pipeline/source.js';
import { drain } from '../../util/async.js';
import { handOver } from '../resources.js';
import { errorFolderOf, errorStoreOf } from './error-folder.js';

interface Settings {
  readonly errorOutput?: string | undefined;
  readonly dryRun?: boolean | undefined;
  /** Whether the job goes on from an earlier run, whose saved rows it then replaces. */
  readonly isResumed: boolean;
  readonly signal: AbortSignal;
}

/** Opens a sink that writes files. With `errorOutput`, the records that cannot be read are saved and the job goes on. */
export async function settingAside(open: () => Promise<Sink>, origin: Origin, settings: Settings): Promise<Sink> {
  const { errorOutput, dryRun, isResumed, signal } = settings;
  if (errorOutput === undefined) return open();
  const { countRefusedRows, openErrorOutput } = await import('./error-output.js');
  const store = errorStoreOf(errorOutput, errorFolderOf(origin.selection.shard), origin);
  // Either folder may be refused, so both are checked before the saved rows are deleted.
  const counted = await countRefusedRows(store, isResumed);
  return handOver(await open(), async (sink) => {
    const output = dryRun ? counted : await openErrorOutput(store, origin.precision, isResumed);
    return {
      write: (slice) => writeSlice(sink, slice, output, signal),
      async finish() {
        // The saved rows must last before the result stands without them.
        await output.close();
        const outcome = await sink.finish();
        await output.finish();
        return outcome;
      },
      close: () => sink.close().finally(() => output.close()),
    };
  });
}

/** Saves each bad record once. A sink that resumes reads only a part of a slice, so all of it is then read again. */
async function writeSlice(sink: Sink, slice: Slice, output: ErrorOutput, signal: AbortSignal): Promise<void> {
  const reading = { wasWhole: false };
  const read = (request: ReadRequest): AsyncIterable<Batch> => {
    const saves = !reading.wasWhole && !request.starts?.some((start) => start !== undefined);
    if (saves) reading.wasWhole = true;
    return slice.read({ ...request, setAside: (record) => (saves ? output.record(record) : Promise.resolve()) });
  };
  await sink.write({ ...slice, read });
  if (!reading.wasWhole) await drain(read({ signal }));
}
