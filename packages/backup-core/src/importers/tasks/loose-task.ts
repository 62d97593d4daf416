import type { Entity } from '../../model/entity.js';
import type { Task } from '../../pipeline/tasks.js';
import { type BackupError, damaged } from '../../util/errors.js';

/** The rows of files that are read row by row. Its entities are those of its groups, in order. */
export interface RowTask extends Task {
  readonly kind: 'rows';
  /** The name of the first file of each group. */
  readonly groups: readonly string[];
}

/** Entities to read from all the TsFiles that hold them. */
export interface TsFileTask extends Task {
  readonly kind: 'tsfiles';
}

/** Entities that have a declaration and no data. */
export interface SchemaTask extends Task {
  readonly kind: 'schema';
}

export type LooseTask = RowTask | TsFileTask | SchemaTask;

/** Refuses a task that was planned from other files than this source found. `own` are this source's entities for it. */
export function checkEntities(task: Task, own: readonly (Entity | undefined)[]): void {
  for (const [at, entity] of task.entities.entries()) {
    if (own.length !== task.entities.length || !isAlike(entity, own[at])) throw changedSincePlanning(entity.name);
  }
}

export function changedSincePlanning(name: string): BackupError {
  return damaged(`the files of ${name} have changed since the job was planned`, 'Run the job again.');
}

function isAlike(planned: Entity, own: Entity | undefined): boolean {
  if (planned === own) return true;
  if (own?.name !== planned.name || own.columns.length !== planned.columns.length) return false;
  return own.columns.every(
    ({ name, type }, at) => name === planned.columns[at].name && type === planned.columns[at].type,
  );
}
