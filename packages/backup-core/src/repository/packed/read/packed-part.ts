import type { Catalog } from '../../../catalog/catalog.js';
import { checkCatalog } from '../../../catalog/check-catalog.js';
import type { ServerFile } from '../../../model/server-file.js';
import { readAll, type Store } from '../../../stores/store.js';
import { collect } from '../../../util/async.js';
import { damaged, unlessCode } from '../../../util/errors.js';
import { faultFinder, objectSchema } from '../../../util/json-schema.js';
import { LIMITS } from '../../../util/limits.js';
import { checkHeader, checkRecord, checkServerFile, checkTrailer } from '../../check-manifest.js';
import { objectsOf } from '../../lines.js';
import { entityOf, type Header, type Trailer } from '../../manifest.js';
import type { BackupEntry, BackupPart, NameFilter } from '../../read/backup-part.js';
import { withStructure } from '../../structure.js';
import { findEntities } from '../index/find-entities.js';
import { type CatalogLine, type IndexRoot, recordOfLines } from '../index/index-lines.js';
import { digestOfBytes, linesOfTree, type TreeLink } from '../index/piece-tree.js';
import { inflate } from '../json-files.js';
import { packFile, type RecordName, twinOf } from '../names.js';
import { REPOSITORY_DAMAGE_HINT } from '../pack-footer.js';
import { PIECE_LINK_SCHEMA, type PieceLink, type RecordBody } from '../records.js';
import { COUNT_SCHEMA } from '../uses.js';

const TREE = objectSchema({ depth: { ...COUNT_SCHEMA, maximum: LIMITS.nesting }, piece: PIECE_LINK_SCHEMA });
const faultOfRoot = faultFinder(
  objectSchema({
    header: { type: 'object' },
    trailer: { type: 'object' },
    characters: COUNT_SCHEMA,
    declarations: TREE,
    blocks: TREE,
    serverFiles: TREE,
  }),
);

/** A backup of a repository, or one shard of one. */
export class PackedPart implements BackupPart {
  readonly checksWholeFiles: boolean = false;
  readonly header: Header;
  readonly trailer: Trailer;
  readonly manifestBytes: number;
  readonly bytes: number;

  private constructor(
    readonly store: Store,
    private readonly root: IndexRoot,
    private readonly place: string,
    record: RecordName,
  ) {
    this.header = checkHeader(root.header, place);
    this.trailer = checkTrailer(root.trailer, place);
    this.manifestBytes = root.characters;
    this.bytes = record.bytes;
  }

  /** `store` is a `packReader`. */
  static async open(store: Store, record: RecordName, body: RecordBody): Promise<PackedPart> {
    const place = `the index of backup ${record.id} in ${store.location}`;
    const [root] = await readPiece(store, body.root);
    if (faultOfRoot(root) !== undefined) throw damaged(`${place} is malformed`);
    return new PackedPart(store, root as IndexRoot, place, record);
  }

  async *entries(withDetails: boolean, isWanted?: NameFilter): AsyncGenerator<BackupEntry> {
    const found = findEntities(this.root, (piece) => readPiece(this.store, piece), isWanted);
    for await (const { declaration, blocks, end } of found) {
      if (!end) throw damaged(`${this.place} is malformed`);
      const { structure, ...declared } = declaration;
      const record = checkRecord(recordOfLines(declared, blocks, end), this.place);
      const entity = entityOf(record);
      yield {
        part: this,
        record,
        entity: withDetails && structure ? withStructure(entity, structure, this.place) : entity,
      };
    }
  }

  async catalog(): Promise<Catalog> {
    const first = await this.lines(this.root.declarations).next();
    const { catalog } = (first.value ?? {}) as CatalogLine;
    return catalog ? checkCatalog(catalog) : {};
  }

  async serverFiles(): Promise<ServerFile[]> {
    const lines = await collect(this.lines(this.root.serverFiles));
    return lines.map((line) => checkServerFile(line as ServerFile, this.place));
  }

  /** Each piece of the index is checked as it is read. */
  checkCommonFiles(): Promise<void> {
    return Promise.resolve();
  }

  /** It builds on no other backup. */
  checkChain(): Promise<void> {
    return Promise.resolve();
  }

  holderOf(): Promise<BackupPart> {
    return Promise.resolve(this);
  }

  sharesFile(): boolean {
    return true;
  }

  private async *lines(tree: TreeLink): AsyncGenerator<object> {
    for await (const lines of linesOfTree(tree, (piece) => readPiece(this.store, piece))) yield* lines;
  }
}

/** From the pack's twin if need be. A changed header of an encrypted file looks like a wrong key. */
async function readPiece(store: Store, link: PieceLink): Promise<object[]> {
  try {
    return await readPieceFrom(store, link[0], link);
  } catch (error) {
    unlessCode('DAMAGED', 'ACCESS')(error);
    const lines = await readPieceFrom(store, twinOf(link[0]), link).catch(unlessCode('DAMAGED', 'ACCESS'));
    if (lines) return lines;
    throw error;
  }
}

async function readPieceFrom(store: Store, pack: string, [, offset, length, digest]: PieceLink): Promise<object[]> {
  const place = `${store.location}/${packFile(pack)}`;
  const text = inflate(await readAll(store, packFile(pack), { start: offset, end: offset + length }), place);
  if (digestOfBytes(text) !== digest) throw damaged(`${place} is damaged at byte ${offset}`, REPOSITORY_DAMAGE_HINT);
  return collect(objectsOf([text], place));
}
