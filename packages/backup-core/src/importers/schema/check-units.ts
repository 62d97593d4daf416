import type { Precision } from '../../model/precision.js';
import type { Task } from '../../pipeline/tasks.js';
import { TimeUnits } from '../values/time-units.js';
import type { Survey } from './survey.js';

/** Stops at times that are implausible in the unit that was assumed for them, and plausible in another. */
export function checkUnitsOfRows(surveys: readonly Survey[], isOneExport: boolean, assumed: Precision): void {
  const ofExport = new TimeUnits();
  for (const { reader, units } of surveys) {
    if (isOneExport) ofExport.merge(units);
    else if (reader.isExport) units.checkMost(assumed);
    else units.checkEach(assumed);
  }
  ofExport.checkMost(assumed);
}

/** The same, by the first and last time of each device and table. */
export function checkUnitsOfTsFiles(tasks: readonly Task[], assumed: Precision): void {
  const units = new TimeUnits();
  for (const { name, extent } of tasks.flatMap(({ entities }) => entities)) {
    if (!extent) continue;
    // Stray times are mostly too early, so the last time counts for more.
    units.add(extent.first, name, extent.points);
    units.add(extent.last, name, 2 * extent.points);
  }
  units.checkMost(assumed);
}
