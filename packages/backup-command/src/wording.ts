import type { ProgressEvent, SummaryEvent } from '@tool/backup-core';

/** Counts, progress and summaries, in words. */

/** Names come from servers and files, and must not steer a terminal or forge a line of a log. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029]/gu,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function size(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return power === 0 ? counted(bytes, 'byte') : `${(bytes / 1000 ** power).toFixed(1)} ${'kMGT'[power - 1]}B`;
}

export function duration(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 48 * 60) return `${Math.floor(minutes / 1440)} days ${Math.floor(minutes / 60) % 24} h`;
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function progressLine({ fraction, points, bytes, pointsPerSecond, secondsLeft }: ProgressEvent): string {
  return [
    fraction !== undefined && `${Math.floor(fraction * 100)}%`,
    counted(points, 'point'),
    size(bytes),
    `${grouped(pointsPerSecond)} points/s`,
    secondsLeft !== undefined && `${duration(secondsLeft)} left`,
  ]
    .filter(Boolean)
    .join('  ');
}

export function entities({ devices, tables }: Pick<SummaryEvent, 'devices' | 'tables'>): string {
  return [(devices > 0 || tables === 0) && counted(devices, 'device'), tables > 0 && counted(tables, 'table')]
    .filter(Boolean)
    .join(', ');
}

/** What a comparison found, where it found no difference. */
function verdict({ newerPoints, extraPoints, expiredPoints, uncopiedPoints, keptPoints }: SummaryEvent): string {
  const isCopy = extraPoints !== undefined;
  const exceptions = [
    keptPoints && `${counted(keptPoints, 'point')} for which it kept its own`,
    expiredPoints && `${counted(expiredPoints, 'point')} that its TTL has since hidden`,
    uncopiedPoints && `${counted(uncopiedPoints, 'point')} written to the source after the copy read it`,
  ].filter(Boolean);
  const more = newerPoints ?? extraPoints ?? 0;
  if (exceptions.length === 0 && more === 0) return 'the server holds the same values';
  const holds = isCopy ? 'the target has every value of the source' : 'the server has every value of the backup';
  const except = exceptions.length > 0 ? ` except ${exceptions.join(' and ')}` : '';
  const beyond = more > 0 ? `, and ${counted(more, isCopy ? 'point' : 'newer point')}${isCopy ? ' more' : ''}` : '';
  return holds + except + beyond;
}

export function summaryLine(verb: string, summary: SummaryEvent): string {
  const { points, bytes, seconds, escapes, unchangedPoints, existingPoints, keptPoints, warnings, verified } = summary;
  const removed = summary.removedPoints === undefined ? undefined : counted(summary.removedPoints, 'point');
  if (summary.dryRun) {
    const toRemove = summary.removedBackups ? counted(summary.removedBackups, 'old backup') : removed;
    return `Dry run: ${entities(summary)}${points > 0 ? `, ${counted(points, 'point')}` : ''}${toRemove ? `; ${toRemove} to remove` : ''}. Nothing was written.`;
  }
  if (summary.finishedEarlier !== undefined && !summary.broughtBackups && !summary.removedBackups)
    return `Nothing new was taken: this backup was finished at ${summary.finishedEarlier}, with ${entities(summary)}, ${counted(points, 'point')}.`;
  const remarks = [
    summary.job !== undefined && `this is ${summary.missingShards ? 'a part of ' : ''}backup ${String(summary.backup)}`,
    summary.missingShards && `${counted(summary.missingShards, 'shard')} still to come`,
    (summary.broughtBackups ?? 0) > 1 && `${counted(summary.broughtBackups ?? 0, 'backup')} brought in`,
    unchangedPoints && `${counted(unchangedPoints, 'point')} unchanged and not stored again`,
    summary.receivedBytes && `${size(summary.receivedBytes)} sent by the server`,
    existingPoints && `${counted(existingPoints, 'point')} already there`,
    removed && `${removed} removed`,
    !verified && keptPoints && `${counted(keptPoints, 'point')} left out for the server's own`,
    escapes && `${counted(escapes, 'value')} escaped for other readers`,
    summary.encrypted && 'the output is encrypted (convert --decrypt gives plain files)',
    summary.rounds && counted(summary.rounds, 'round'),
    verified ? verdict(summary) : summary.rounds && 'every device and table has as many points as in the source',
    summary.removedBackups && `${counted(summary.removedBackups, 'old backup')} removed`,
    summary.freedBytes && `${size(summary.freedBytes)} freed`,
    warnings && counted(warnings, 'warning'),
  ].filter(Boolean);
  return `${verb} ${entities(summary)}, ${counted(points, 'point')}, ${size(bytes)} in ${duration(seconds)}${remarks.map((remark) => `; ${String(remark)}`).join('')}.`;
}
