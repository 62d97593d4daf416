import { defer, type OperatorFunction } from 'rxjs';
import type { JobEvent } from '../../pipeline/events.js';
import type { Sink, SinkContext } from '../../pipeline/sink.js';
import { sortingSink } from '../../pipeline/sorting/sorting-sink.js';
import type { Origin, Slice } from '../../pipeline/source.js';
import { toSink } from '../../pipeline/to-sink.js';
import type { ListenOptions } from '../../pipeline/whole-files.js';
import { newRunId } from '../../repository/packed/names.js';
import type { PackedSettings } from '../../repository/packed/write/packed-sink.js';
import { dryRunSink } from '../dry-run.js';
import { listenOptionsOf } from '../listening.js';
import { checkOptions } from '../options/check.js';
import { TO_REPOSITORY, type ToRepositoryOptions } from '../options/options.js';
import { repeatedTimesOf } from '../repeated-times.js';
import { closingStore, handOver, lanesOf } from '../resources.js';
import { noRepository, openRepositoryStore } from './open-repository.js';

/** What a job knows beyond the options of its sink. */
export type RunSettings = Partial<Omit<PackedSettings, 'cacheDir' | 'snapshot'>> &
  Pick<ListenOptions, 'trustsDeletions'>;

/** Writes a backup into a repository, which it creates if need be. */
export function toRepository(
  given: ToRepositoryOptions,
  { trustsDeletions, ...run }: RunSettings = {},
): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    defer(() => {
      const options = checkOptions(TO_REPOSITORY, given);
      const { cacheDir, repo } = options;
      if (!repo) throw noRepository();
      const begun = { run: newRunId(), startedMs: Date.now(), ...run, cacheDir };
      const open = async (origin: Origin, context: SinkContext): Promise<Sink> =>
        handOver(await openRepositoryStore(options, context.signal, context.warn), async (store) => {
          const { checkPackedSink, openPackedSink } = await import('../../repository/packed/write/open-packed-sink.js');
          const listening = await listenOptionsOf(options);
          const settings: PackedSettings = { ...begun, snapshot: listening && { ...listening, trustsDeletions } };
          const complete = (sink: Sink): Sink =>
            closingStore(sortingSink(sink, origin, repeatedTimesOf(options), context.signal), store);
          if (!options.dryRun) return complete(await openPackedSink(store, origin, settings, context));
          const job = await checkPackedSink(store, origin, settings, context);
          return complete(dryRunSink(context, job === undefined ? {} : { job }));
        });
      return slices.pipe(toSink(open, { parallel: lanesOf(options), signal: options.signal }));
    });
}
