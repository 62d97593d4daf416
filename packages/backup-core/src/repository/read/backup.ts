import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { checkCatalog } from '../../catalog/check-catalog.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { Entity } from '../../model/entity.js';
import { BackupError, damaged } from '../../util/errors.js';
import { isEncrypted } from '../../stores/open-store.js';
import { readAll, type Store, withChanges } from '../../stores/store.js';
import { linesOf, objectsOf, parseObject } from '../lines.js';
import { withoutLinks } from '../../stores/locations.js';
import {
  checkHeader,
  checkRecord,
  checkTrailer,
  entityOf,
  type EntityRecord,
  type Header,
  type ParentLink,
  recordsOf,
  type Trailer,
} from '../manifest.js';
import { MANIFEST, MARKER, REPLACEMENT, shareOfFolder, STRUCTURE } from '../folder/names.js';
import { withStructure } from '../structure.js';
import { checkFile, DAMAGE_HINT } from './integrity.js';

const UNFINISHED_HINT = 'Finish it by running its export again with --resume.';

export interface Entry {
  readonly backup: Backup;
  readonly record: EntityRecord;
  readonly entity: Entity;
}

/** One finished backup, or one share of one, whose manifest has been checked. Its records are streamed when asked for. */
export class Backup {
  private ancestors: Map<string, Backup> | undefined;

  private constructor(
    readonly store: Store,
    readonly header: Header,
    readonly trailer: Trailer,
    readonly sha256: string,
    readonly manifestBytes: number,
  ) {}

  /** Undefined if the folder has neither a manifest nor a marker. */
  static async open(folder: Store): Promise<Backup | undefined> {
    if (await hasWholeReplacement(folder)) return Backup.read(overlay(folder));
    if (await has(folder, MARKER)) throw damaged(`${folder.location} holds an unfinished backup`, UNFINISHED_HINT);
    return (await has(folder, MANIFEST)) ? Backup.read(folder) : undefined;
  }

  /** Pays no heed to a marker or a replacement. */
  static async read(store: Store): Promise<Backup> {
    const place = `${store.location}/${MANIFEST}`;
    await checkEncryption(store, MANIFEST);
    const hash = createHash('sha256');
    let first: Buffer | undefined;
    let trailer: Buffer | undefined;
    let last: Buffer | undefined;
    let size = 0;
    for await (const lines of linesOf(store.read(MANIFEST), place)) {
      for (const line of lines) {
        if (last) hash.update(last).update('\n');
        [trailer, last] = [last, line];
        first ??= line;
        size += line.length + 1;
      }
    }
    const sha256 = hash.digest('hex');
    if (!first || !trailer || last?.toString() !== JSON.stringify({ sha256 }))
      throw damaged(`${place} is damaged or cut short: its checksum is wrong`, DAMAGE_HINT);
    return new Backup(
      store,
      checkHeader(parseObject(first, place), place),
      checkTrailer(parseObject(trailer, place), place),
      sha256,
      size,
    );
  }

  get hasStructure(): boolean {
    return this.trailer.files.some(({ name }) => name === STRUCTURE);
  }

  async *records(): AsyncGenerator<EntityRecord> {
    const place = `${this.store.location}/${MANIFEST}`;
    for await (const record of recordsOf(objectsOf(this.store.read(MANIFEST), place))) yield checkRecord(record, place);
  }

  /** Call `checkCommonFiles` before asking for the structure. */
  async *entries(withDetails: boolean): AsyncGenerator<Entry> {
    const structure = withDetails && this.hasStructure ? this.structure() : undefined;
    try {
      await structure?.next();
      for await (const record of this.records()) {
        const bare = entityOf(record);
        const details = (await structure?.next())?.value as object | undefined;
        yield {
          backup: this,
          record,
          entity: structure ? withStructure(bare, details, `${this.store.location}/${STRUCTURE}`) : bare,
        };
      }
    } finally {
      await structure?.return(undefined);
    }
  }

  async catalog(): Promise<Catalog> {
    if (this.hasStructure)
      for await (const line of this.structure()) return checkCatalog((line as { catalog?: unknown }).catalog);
    return {};
  }

  async checkCommonFiles(): Promise<void> {
    for (const file of this.trailer.files) await checkFile(this.store, file);
  }

  /** This backup and those that it builds on, by id. Fails if one is missing, or is not the one that was built on. */
  async chain(): Promise<ReadonlyMap<string, Backup>> {
    if (this.ancestors) return this.ancestors;
    const chain = new Map<string, Backup>([[this.header.id, this]]);
    // A map's iterator also visits what is added on the way.
    for (const { header, store } of chain.values()) {
      if (!header.parent) break;
      const folder = await folderOfParent(store, header.parent);
      const parent = await Backup.open(folder);
      if (
        parent?.header.id !== header.parent.id ||
        parent.sha256 !== header.parent.sha256 ||
        chain.has(parent.header.id)
      ) {
        throw damaged(
          `${store.location} builds on a backup in ${folder.location}, but ${parent ? 'another one is there' : 'that is missing'}`,
          'Put the earlier backup back, or move a chain only as a whole.',
        );
      }
      chain.set(parent.header.id, parent);
    }
    return (this.ancestors = chain);
  }

  private structure(): AsyncGenerator<object> {
    return objectsOf(this.store.read(STRUCTURE), `${this.store.location}/${STRUCTURE}`);
  }
}

/** A parent's path leads from where the folder really is, unless it was recorded with its symbolic links. */
export async function folderOfParent(child: Store, { path, id }: ParentLink): Promise<Store> {
  const [real, asNamed] = [withoutLinks(child).at(path), child.at(path)];
  const target = withoutLinks(real);
  if (asNamed.location === target.location) return real;
  const holdsParent = async (folder: Store): Promise<boolean> =>
    (await peekHeader(folder, MANIFEST).catch(() => undefined))?.id === id;
  for (const folder of [real, asNamed]) if (await holdsParent(folder)) return folder;
  if (target.location === real.location) return real;
  // The path is that of a link such as `latest`, which has moved on to a neighbour of the parent.
  const share = shareOfFolder(basename(path)) && basename(path);
  const around = target.at(share ? '../..' : '..');
  for (const name of (await around.folders()).sort().reverse()) {
    const folder = around.at(share ? `${name}/${share}` : name);
    if (await holdsParent(folder)) return folder;
  }
  return real;
}

export async function has(store: Store, name: string): Promise<boolean> {
  return (await (store.unencrypted ?? store).size(name)) !== undefined;
}

export async function checkEncryption(store: Store, name: string): Promise<void> {
  if (store.unencrypted || !isEncrypted(await readAll(store, name, { start: 0, end: 64 }))) return;
  throw new BackupError('ACCESS', `${store.location} is encrypted`, {
    hint: 'Give its key with --identity or --passphrase-file.',
  });
}

/** The header of a manifest or marker, without checking the rest. */
export async function peekHeader(store: Store, name: string): Promise<Header | undefined> {
  if (!(await has(store, name))) return undefined;
  await checkEncryption(store, name);
  const place = `${store.location}/${name}`;
  for await (const lines of linesOf(store.read(name), place))
    if (lines.length > 0) return checkHeader(parseObject(lines[0], place), place);
  throw damaged(`${place} is empty`);
}

/** The header of the unfinished backup in a folder, if there is one. */
export async function unfinishedHeader(folder: Store): Promise<Header | undefined> {
  return (await peekHeader(folder, MARKER)) ?? (await peekHeader(folder.at(REPLACEMENT), MARKER));
}

/** Whether `--overwrite` finished its new backup, and was stopped while moving it into place. */
export async function hasWholeReplacement(folder: Store): Promise<boolean> {
  return (await has(folder, `${REPLACEMENT}/${MANIFEST}`)) && !(await has(folder, `${REPLACEMENT}/${MARKER}`));
}

/** Reads a half-moved backup: each file from the replacement's folder if it is still there. */
function overlay(folder: Store): Store {
  const find = async (name: string): Promise<string> =>
    (await has(folder, `${REPLACEMENT}/${name}`)) ? `${REPLACEMENT}/${name}` : name;
  return withChanges(folder, {
    size: async (name) => folder.size(await find(name)),
    async *read(name, range) {
      yield* folder.read(await find(name), range);
    },
  });
}
