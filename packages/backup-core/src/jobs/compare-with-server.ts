import { Observable, type OperatorFunction } from 'rxjs';
import type { FinishedCopy } from '../iotdb/compare/entity-comparison.js';
import type { OnDifference } from '../iotdb/compare/report.js';
import type { OpenSink } from '../pipeline/sink.js';
import type { Slice } from '../pipeline/source.js';
import type { JobEvent } from '../pipeline/events.js';
import { toSink } from '../pipeline/to-sink.js';
import { checkOptions } from './options/check.js';
import type { Values } from './options/define.js';
import { COMPARE } from './options/options.js';
import { connect, handOver, lanesOf } from './resources.js';

export type CompareWithServerOptions = Values<typeof COMPARE>;

/**
 * A sink that writes nothing, and fails with DIFFERENT unless the server holds the same values, apart from newer ones.
 * Each difference comes first as a warning.
 */
export function compareWithServer(
  given: CompareWithServerOptions,
  copy?: FinishedCopy,
): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    new Observable((subscriber) => {
      const options = checkOptions(COMPARE, given);
      const parallel = lanesOf(options);
      const onDifference: OnDifference = (message, difference) =>
        subscriber.next({ type: 'warning', code: 'DIFFERENCE', message, difference });
      const open: OpenSink = async (origin, context) => {
        const { openCompareSink } = await import('../iotdb/compare/compare-sink.js');
        return handOver(await connect(options, context.signal, context.warn), (server) =>
          openCompareSink(server, origin, { parallel, ttl: options.ttl, copy, onDifference }, context),
        );
      };
      return slices.pipe(toSink(open, { parallel, signal: options.signal })).subscribe(subscriber);
    });
}
