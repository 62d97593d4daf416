import type { RoundEvent } from '@tool/backup-core';
import { counted, duration, grouped } from './wording.js';

export function roundLines(event: RoundEvent): string[] {
  return event.round === 1 ? [roundLine(event), howToEnd()] : [roundLine(event)];
}

function roundLine(event: RoundEvent): string {
  const { round, addedPoints, changedPoints, removedPoints, schemaChanges, seconds, behindSeconds } = event;
  const changes = [
    addedPoints > 0 && counted(addedPoints, 'new point'),
    changedPoints > 0 && `${grouped(changedPoints)} changed`,
    removedPoints > 0 && `${grouped(removedPoints)} removed`,
    schemaChanges > 0 && counted(schemaChanges, 'schema change'),
  ].filter(Boolean);
  return `Round ${round}: ${changes.join(', ') || 'no changes'}, in ${duration(seconds)}; ${duration(behindSeconds)} behind the source.`;
}

function howToEnd(): string {
  const signal = process.platform === 'win32' ? '' : `, or run kill -USR2 ${process.pid},`;
  return `Once the source's writers have stopped, press Enter${signal} for the last round.`;
}
