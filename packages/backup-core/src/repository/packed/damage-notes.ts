import type { Store } from '../../stores/store.js';
import { collect, inLanes } from '../../util/async.js';
import { unlessCode } from '../../util/errors.js';
import { faultFinder, listSchema, objectSchema } from '../../util/json-schema.js';
import { packJson, readJsonIfThere } from './json-files.js';
import { DAMAGE, newRunId } from './names.js';
import type { StoredBackup } from './stored-backups.js';

/** Says that a file was found damaged, so that no later backup uses it. */
export interface DamageNote {
  /** The note's own. */
  readonly name: string;
  /** A pack, or the run of a record. */
  readonly subject: string;
  /** The runs whose records cannot be restored whole. */
  readonly runs: readonly string[];
}

const faultOfNote = faultFinder(objectSchema({ runs: listSchema({ type: 'string' }) }));

export async function listDamage(root: Store): Promise<DamageNote[]> {
  const notes: DamageNote[] = [];
  const names = (await collect(root.at(DAMAGE).list())).filter((name) => /^[\w-]+\.\w+$/.test(name));
  await inLanes(names, 16, async (name) => {
    const file = `${DAMAGE}/${name}`;
    const body = await readJsonIfThere<Pick<DamageNote, 'runs'>>(root, file, faultOfNote).catch(unlessCode('DAMAGED'));
    notes.push({ name: file, subject: name.split('.')[0], runs: body?.runs ?? [] });
  });
  return notes;
}

export async function noteDamage(root: Store, subject: string, runs: readonly string[]): Promise<void> {
  await root.put(`${DAMAGE}/${subject}.${newRunId()}`, packJson({ runs }));
}

/** Tells whether a backup is known not to restore whole. */
export function damageTest(notes: readonly DamageNote[]): (backup: StoredBackup) => boolean {
  const runs = new Set(notes.flatMap((note) => note.runs));
  return ({ parts }) => parts.some(({ run }) => runs.has(run));
}
