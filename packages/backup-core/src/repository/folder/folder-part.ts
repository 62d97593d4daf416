import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Catalog } from '../../catalog/catalog.js';
import { checkCatalog } from '../../catalog/check-catalog.js';
import { capabilitiesOf } from '../../formats/registry.js';
import type { BackupFile, ServerFile } from '../../model/server-file.js';
import { hasFile, refuseIfLocked } from '../../stores/encryption.js';
import { withoutLinks } from '../../stores/locations.js';
import { type Store, withChanges } from '../../stores/store.js';
import { damaged } from '../../util/errors.js';
import { checkHeader, checkRecord, checkServerFile, checkTrailer } from '../check-manifest.js';
import { linesOf, objectsOf, parseObject } from '../lines.js';
import {
  type DataFile,
  entityOf,
  type EntityRecord,
  type Header,
  type ParentLink,
  recordsOf,
  SERVER_FILES,
  sharedColumns,
  type Trailer,
} from '../manifest.js';
import type { BackupEntry, BackupPart } from '../read/backup-part.js';
import { checkFile, DAMAGE_HINT } from '../read/integrity.js';
import { withStructure } from '../structure.js';
import { MANIFEST, MARKER, REPLACEMENT, shardOfFolder, STRUCTURE } from './names.js';

const UNFINISHED_HINT = 'Finish it by running its export again with --resume.';

/** A finished backup in a plain folder, or one shard of one, whose manifest has been checked. */
export class FolderPart implements BackupPart {
  readonly checksWholeFiles: boolean = true;
  private ancestors: Map<string, FolderPart> | undefined;

  private constructor(
    readonly store: Store,
    readonly header: Header,
    readonly trailer: Trailer,
    readonly sha256: string,
    readonly manifestBytes: number,
  ) {}

  /** Undefined if the folder has neither a manifest nor a marker. */
  static async open(folder: Store): Promise<FolderPart | undefined> {
    if (await hasWholeReplacement(folder)) return FolderPart.read(overlay(folder));
    if (await hasFile(folder, MARKER)) throw damaged(`${folder.location} holds an unfinished backup`, UNFINISHED_HINT);
    return (await hasFile(folder, MANIFEST)) ? FolderPart.read(folder) : undefined;
  }

  /** Pays no heed to a marker or a replacement. */
  static async read(store: Store): Promise<FolderPart> {
    const place = `${store.location}/${MANIFEST}`;
    await refuseIfLocked(store, MANIFEST);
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
    return new FolderPart(
      store,
      checkHeader(parseObject(first, place), place),
      checkTrailer(parseObject(trailer, place), place),
      sha256,
      size,
    );
  }

  get bytes(): number {
    return this.trailer.totals.bytes + this.manifestBytes;
  }

  get hasStructure(): boolean {
    return this.trailer.files.some(({ name }) => name === STRUCTURE);
  }

  async *records(): AsyncGenerator<EntityRecord> {
    const place = `${this.store.location}/${MANIFEST}`;
    for await (const record of recordsOf(objectsOf(this.store.read(MANIFEST), place)))
      yield Object.assign(checkRecord(record, place), { columns: sharedColumns(record.columns) });
  }

  async *entries(withDetails: boolean): AsyncGenerator<BackupEntry> {
    const structure = withDetails && this.hasStructure ? this.structure() : undefined;
    try {
      await structure?.next();
      for await (const record of this.records()) {
        const bare = entityOf(record);
        const details = (await structure?.next())?.value as object | undefined;
        yield {
          part: this,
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

  /** The structure and the catalog file. */
  async checkCommonFiles(): Promise<void> {
    for (const file of this.trailer.files)
      if (!file.name.startsWith(`${SERVER_FILES}/`)) await checkFile(this.store, file);
  }

  async checkChain(): Promise<void> {
    await this.chain();
  }

  async serverFiles(): Promise<ServerFile[]> {
    const place = `${this.store.location}/${MANIFEST}`;
    const files: ServerFile[] = [];
    for await (const line of this.header.snapshot ? objectsOf(this.store.read(MANIFEST), place) : [])
      if ('serverFile' in line) files.push(checkServerFile(line.serverFile as ServerFile, place));
    return files;
  }

  /** The part of the chain that holds a file. */
  async holderOf(file: Pick<BackupFile, 'name' | 'backup'>): Promise<FolderPart> {
    const holder = file.backup === undefined ? this : (await this.chain()).get(file.backup);
    if (!holder) throw damaged(`${this.store.location} needs ${file.name} of a backup that is not in its chain`);
    return holder;
  }

  sharesFile({ format = this.header.format }: DataFile): boolean {
    return capabilitiesOf(format).holdsManyEntities ?? false;
  }

  /** This backup and those that it builds on, by id. Fails if one is missing, or is not the one that was built on. */
  async chain(): Promise<ReadonlyMap<string, FolderPart>> {
    if (this.ancestors) return this.ancestors;
    const chain = new Map<string, FolderPart>([[this.header.id, this]]);
    // A map's iterator also visits what is added on the way.
    for (const { header, store } of chain.values()) {
      if (!header.parent) break;
      const folder = await folderOfParent(store, header.parent);
      const parent = await FolderPart.open(folder);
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
  const shard = shardOfFolder(basename(path)) && basename(path);
  const around = target.at(shard ? '../..' : '..');
  for (const name of (await around.folders()).sort().reverse()) {
    const folder = around.at(shard ? `${name}/${shard}` : name);
    if (await holdsParent(folder)) return folder;
  }
  return real;
}

/** The header of a manifest or marker, without checking the rest. */
export async function peekHeader(store: Store, name: string): Promise<Header | undefined> {
  if (!(await hasFile(store, name))) return undefined;
  await refuseIfLocked(store, name);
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
  return (await hasFile(folder, `${REPLACEMENT}/${MANIFEST}`)) && !(await hasFile(folder, `${REPLACEMENT}/${MARKER}`));
}

/** Reads a half-moved backup: each file from the replacement's folder if it is still there. */
function overlay(folder: Store): Store {
  const find = async (name: string): Promise<string> =>
    (await hasFile(folder, `${REPLACEMENT}/${name}`)) ? `${REPLACEMENT}/${name}` : name;
  return withChanges(folder, {
    size: async (name) => folder.size(await find(name)),
    async *read(name, range) {
      yield* folder.read(await find(name), range);
    },
  });
}
