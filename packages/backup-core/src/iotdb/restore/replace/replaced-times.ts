import { floorDivide, MIN_TIME, NANOS_PER_TICK, type Precision } from '../../../model/precision.js';
import { between, covers, intersect, type TimeSet } from '../../../model/time-set.js';
import { isLive, type Origin } from '../../../pipeline/source.js';
import { stepsOf, timesOfStep } from '../../../selection/history.js';
import { usage } from '../../../util/errors.js';
import { recentFrom } from '../../compare/compared-range.js';
import type { Server } from '../../server.js';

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
  return mayBeTarget(origin, server) ? withoutNewer(server, times) : times;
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

/** If the target is the source, a point that was written since it was read exists nowhere else. */
function withoutNewer(server: Server, times: TimeSet): TimeSet {
  const newer = recentFrom(Date.now(), server.properties.precision);
  if (times.every(({ last }) => last < newer)) return times;
  server.warn(
    'NOT_REMOVED',
    'points from a minute before the copy on may be newer than the source, and stay, since without SYSTEM on both, the target cannot be told from the source',
  );
  return intersect(times, between(MIN_TIME, newer - 1n));
}
