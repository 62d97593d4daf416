import { formatIsoTime } from '../../../model/iso-time.js';
import { floorDivide, MAX_TIME, MIN_TIME, NANOS_PER_TICK, type Precision } from '../../../model/precision.js';
import { between, covers, intersect, type TimeSet } from '../../../model/time-set.js';
import { isLive, type Origin } from '../../../pipeline/source.js';
import { stepsOf, timesOfStep } from '../../../selection/history.js';
import { usage } from '../../../util/errors.js';
import { recentFrom } from '../../compare/compared-range.js';
import type { Server } from '../../server.js';

const END_HINT = 'Give -w an end, such as "time >= 2024-02-29 and time < 2024-03-01".';

export function requireWindow(where: string | undefined): void {
  if (where?.trim()) return;
  throw usage('--if-exists replace needs -w', 'Say between which times points may be removed.');
}

/** The times that were asked for and that the source can speak for, in the server's precision. */
export function replacedTimes(server: Server, origin: Origin): TimeSet {
  if (origin.skipsDamaged)
    throw usage(
      '--if-exists replace would remove the points that --skip-damaged leaves out',
      'Use --if-exists overwrite.',
    );
  const steps = stepsOf(origin.selection);
  const asking = steps.findLast(({ where }) => where !== undefined);
  requireWindow(asking?.where);
  const asked = timesOfStep(asking ?? {});
  const covered = steps.map(timesOfStep).reduce(intersect);
  if (covered.length === 0)
    throw usage(
      `${origin.label} covers none of the times of -w, so there is nothing to replace`,
      'Check -w and --content, and those that the backup was taken with, which list shows.',
    );
  if (!asked.every((range) => covers(covered, range)))
    server.warn('NOT_REMOVED', `${origin.label} was taken with a narrower -w, and no point outside that is removed`);
  const times = within(covered, origin.precision, server.properties.precision);
  if (mayBeTarget(origin, server))
    return withoutNewer(server, origin, times, 'without SYSTEM on both, the target cannot be told from the source');
  if (asked.at(-1)?.last !== MAX_TIME) return times;
  return withoutNewer(server, origin, times, '-w has no end; give it one to remove those too');
}

/** Rounds both ends inward, so that no time is taken which the condition might not mean. */
function within(times: TimeSet, from: Precision, to: Precision): TimeSet {
  const [own, other] = [NANOS_PER_TICK[from], NANOS_PER_TICK[to]];
  return times.flatMap(({ first, last }) => between(-floorDivide(-first * own, other), floorDivide(last * own, other)));
}

/** A server that does not give its cluster's id is known only by its address, and may have several. */
function mayBeTarget(origin: Origin, server: Server): boolean {
  const isUnknown = origin.identity === origin.label || server.identity === server.address;
  return isLive(origin) && isUnknown && origin.server?.version === server.properties.version;
}

/** Points that were written since the source was taken exist nowhere else. */
function withoutNewer(server: Server, origin: Origin, times: TimeSet, cause: string): TimeSet {
  const takenMs = isLive(origin) ? Date.now() : origin.server && origin.startedMs;
  if (takenMs === undefined)
    throw usage(`-w has no end, and the files of ${origin.label} do not say when they were written`, END_HINT);
  const { precision } = server.properties;
  const newer = recentFrom(takenMs, precision);
  if (times.every(({ last }) => last < newer)) return times;
  // Each shard of a copy has its own start, and one warning should do for all.
  const since = isLive(origin) ? 'a minute before the copy' : (formatIsoTime(newer, precision) ?? String(newer));
  server.warn('NOT_REMOVED', `points from ${since} on may be newer than the source, and stay, since ${cause}`);
  return intersect(times, between(MIN_TIME, newer - 1n));
}
