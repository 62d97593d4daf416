import { type Catalog, mergeCatalogs } from '../../catalog/catalog.js';
import type { BackupDescription } from '../../model/backup-description.js';
import { commonHistory, type History, withoutShard } from '../../selection/history.js';
import type { Store } from '../../stores/store.js';
import { sumOf } from '../../util/collections.js';
import type { Header, Totals } from '../manifest.js';
import type { BackupEntry, BackupPart, NameFilter } from './backup-part.js';
import { TablePieces } from './table-pieces.js';

/** A finished backup, with all its shards as one. */
export class Backup<Part extends BackupPart = BackupPart> {
  /** What all its parts agree on: the format, the source and the kind. The id is that of the first. */
  readonly header: Pick<Header, 'id' | 'format' | 'settings' | 'server' | 'snapshot' | 'parent' | 'splitsTables'>;
  readonly selection: History;

  constructor(
    readonly store: Store,
    readonly parts: readonly Part[],
    /** What is uncertain about it. */
    readonly warnings: readonly string[] = [],
    /** A repository has an id of its own for it. */
    readonly id: string = parts[0].header.id,
  ) {
    const [{ header, store: own }] = parts;
    this.header = header;
    const selection = parts.map((part) => part.header.selection).reduce(commonHistory);
    this.selection = own.location === store.location ? selection : withoutShard(selection);
  }

  /** An ISO date, as is `finished`. */
  get started(): string {
    return this.parts.map(({ header }) => header.started).sort()[0];
  }

  get finished(): string {
    return this.parts.map(({ trailer }) => trailer.finished).sort()[this.parts.length - 1];
  }

  get description(): BackupDescription {
    return { backup: this.id, location: this.store.location, started: this.started, finished: this.finished };
  }

  get onlyVisible(): boolean {
    return this.parts.some(({ header }) => header.onlyVisible);
  }

  /** Its `bytes` include the manifests. */
  get totals(): Totals {
    const sum = (key: keyof Totals): number => sumOf(this.parts, ({ trailer }) => trailer.totals[key]);
    const bytes = sumOf(this.parts, (part) => part.bytes);
    const tables = this.header.splitsTables
      ? Math.max(...this.parts.map(({ trailer }) => trailer.totals.tables))
      : sum('tables');
    return { devices: sum('devices'), tables, points: sum('points'), bytes };
  }

  /** Entries that `isWanted` refuses may be left out. */
  async *entries(withDetails: boolean, isWanted?: NameFilter): AsyncGenerator<BackupEntry> {
    const tables = new TablePieces(this.parts);
    for (const part of this.parts) yield* tables.keepFrom(part.entries(withDetails, isWanted));
    yield* tables.joined();
  }

  async catalog(): Promise<Catalog> {
    return mergeCatalogs(await Promise.all(this.parts.map((part) => part.catalog())));
  }
}
