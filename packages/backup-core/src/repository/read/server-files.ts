import { createHash } from 'node:crypto';
import { damaged } from '../../util/errors.js';
import type { Store } from '../../stores/store.js';
import { objectsOf } from '../lines.js';
import { checkServerFile, type DataFile, type ServerFile } from '../manifest.js';
import { MANIFEST } from '../folder/names.js';
import type { Backup } from './backup.js';
import { holderOf } from './block-reader.js';
import { checkSize, DAMAGE_HINT } from './integrity.js';

/** The server's own files that a snapshot is made of, those that earlier snapshots hold too. */
export async function serverFilesOf({ store }: Backup): Promise<ServerFile[]> {
  const place = `${store.location}/${MANIFEST}`;
  const files: ServerFile[] = [];
  for await (const line of objectsOf(store.read(MANIFEST), place))
    if ('serverFile' in line) files.push(checkServerFile(line.serverFile as ServerFile, place));
  return files;
}

export async function storeOf(backup: Backup, file: DataFile): Promise<Store> {
  return (await holderOf(backup, file)).store;
}

/** A file's bytes. Fails after the last unless they were what its record says. */
export async function* readChecked(store: Store, file: DataFile): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of store.read(file.name)) {
    hash.update(chunk);
    if ((size += chunk.length) > file.size) break;
    yield chunk;
  }
  checkSize(store, file, size);
  if (hash.digest('hex') !== file.sha256)
    throw damaged(`${store.location}/${file.name} changed while it was read`, DAMAGE_HINT);
}

/**
 * An order of loading in which the last write to a point wins: stage after stage, and within a stage each chain from
 * first to last, with no order among the chains. Sequence files never overlap, and any other file beats them.
 */
export function loadingStages(files: readonly ServerFile[]): ServerFile[][][] {
  const chains = new Map<string, ServerFile[]>();
  for (const file of files.filter(({ isSequence }) => !isSequence).sort((one, other) => one.version - other.version)) {
    const key = `${file.region} ${file.partition}`;
    if (!chains.get(key)?.push(file)) chains.set(key, [file]);
  }
  const largestFirst = files.filter(({ isSequence }) => isSequence).sort((one, other) => other.size - one.size);
  return [largestFirst.map((file) => [file]), [...chains.values()]];
}
