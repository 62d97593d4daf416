import { type BackupItem, describeTime, type EntityItem, type Precision, selectionText } from '@tool/backup-core';
import { counted, entities, size } from './wording.js';
import { wrapBeside } from './wrap.js';

/** What one backup holds, laid out for a terminal of some width. */

const BARS = ' ▁▂▃▄▅▆▇█';
const LABEL_COLUMNS = 11;
/** Further to the right, the counts would be hard to match with their names. */
const MOST_COLUMNS = 100;
const FEWEST_STEPS = 4;

export function backupLines(backup: BackupItem, columns: number): string[] {
  const { server, selection } = backup;
  const files = backup.snapshot ? "the server's own files (a snapshot)" : backup.format;
  const row = (label: string, text: string): string[] => wrapBeside(label.padEnd(LABEL_COLUMNS), text, columns);
  return [
    ...row('Backup', `${backup.id}${backup.shards > 1 ? `, in ${backup.shards} shards` : ''}`),
    ...row('Taken', `${backup.started} to ${backup.finished}`),
    ...row('From', `${server ? `${server.address}, IoTDB ${server.version}` : 'files'}, times in ${backup.precision}`),
    ...row('Selection', `${selectionText(selection)}${backup.onlyVisible ? ', only what its user could see' : ''}`),
    ...(backup.since === undefined ? [] : row('Builds on', backup.since)),
    ...row('Holds', `${entities(backup)}, ${counted(backup.points, 'point')}, ${size(backup.bytes)} of ${files}`),
    ...(backup.warnings ?? []).flatMap((warning) => row('Warning', warning)),
    '',
  ];
}

/** The name and its counts, and below them a picture of when its points lie. A name is never cut. */
export function entityLines(item: EntityItem, precision: Precision, columns: number): string[] {
  const { name, series, points, bytes } = item;
  const counts = `${series} series  ${counted(points, 'point').padStart(17)}  ${size(bytes).padStart(9)}`;
  const width = Math.min(columns, MOST_COLUMNS);
  const fits = name.length + 2 + counts.length <= width;
  const heading = fits ? [name + counts.padStart(width - name.length)] : [name, counts.padStart(width)];
  return [...heading, ...spanLines(item, precision, columns)];
}

function spanLines({ first, last, histogram }: EntityItem, precision: Precision, columns: number): string[] {
  if (first === undefined || last === undefined) return [];
  const [from, to] = [first, last].map((time) => describeTime(time, precision).replace(/\.\d+Z$/, 'Z'));
  const room = columns - `  ${from} || ${to}`.length;
  if (histogram.length === 0 || room < FEWEST_STEPS) return wrapBeside('  ', `${from} to ${to}`, columns);
  return [`  ${from} |${pictureOf(histogram, room)}| ${to}`];
}

/** Joins neighbouring steps until they fit. */
function pictureOf(histogram: readonly number[], room: number): string {
  let steps = histogram;
  while (steps.length > room) steps = steps.flatMap((count, at, all) => (at % 2 ? [] : count + (all.at(at + 1) ?? 0)));
  const fullest = Math.max(...steps) || 1;
  return steps.map((count) => BARS[Math.ceil((count / fullest) * (BARS.length - 1))]).join('');
}
