import { createHash } from 'node:crypto';
import type { Catalog } from '../../catalog/catalog.js';
import { EntityTtls, oldestKept } from '../../catalog/entity-ttls.js';
import { deviceKey, tableDeviceId } from '../../formats/tsfile/layout.js';
import { type EntitiesByName, type Entity, type Table, tagSchemas } from '../../model/entity.js';
import { MAX_TIME, type Precision } from '../../model/precision.js';
import { deviceAt } from '../../model/row-key.js';
import { between, intersect, storeTimes, type TimeSet } from '../../model/time-set.js';
import type { Selection } from '../../selection/selection.js';
import type { FileChoice } from '../../tsfiles/cut-file.js';
import type { FileSummary } from '../../tsfiles/file-summary.js';
import { fingerprint } from '../../util/fingerprint.js';
import type { Server } from '../server.js';
import { readTable } from '../tables/read-table.js';

export interface CutSettings {
  readonly selection: Selection;
  /** For its TTLs. */
  readonly catalog: Catalog;
  /** The server's clock when the job began. */
  readonly startedMs: number;
}

/** What a snapshot takes from the files of the databases that it does not take whole. */
export class Cut implements FileChoice {
  /** Each changes whenever a file might lose less for that reason. */
  readonly fingerprints: Readonly<Record<'bySelection' | 'byTimes' | 'bySchema', string>>;
  private readonly ttls: EntityTtls;
  private readonly unmarked: Selection;

  private constructor(
    readonly schema: EntitiesByName,
    readonly devices: ReadonlyMap<string, ReadonlySet<string>>,
    private readonly settings: CutSettings,
    private readonly precision: Precision,
  ) {
    const { selection, catalog } = settings;
    this.ttls = new EntityTtls(catalog);
    this.unmarked = selection.copy();
    const tableTtls = catalog.tables?.flatMap(({ database, name, ttl }) => (ttl ? [[database, name, ttl]] : []));
    this.fingerprints = {
      bySelection: fingerprint(selection.record),
      byTimes: hashOf([storeTimes(selection.times), catalog.ttlRules, tableTtls]),
      bySchema: hashOf(this.chosen()),
    };
  }

  /** `entities` are the chosen ones of those databases. */
  static async read(server: Server, entities: readonly Entity[], settings: CutSettings): Promise<Cut> {
    const schema = new Map(entities.filter(({ kind }) => kind !== 'roster').map((entity) => [entity.name, entity]));
    const { tags } = settings.selection;
    const devices = new Map<string, Set<string>>();
    for (const entity of tags.length > 0 ? entities : [])
      if (entity.kind === 'table') devices.set(entity.name, await readChosenDevices(server, entity, tags));
    return new Cut(schema, devices, settings, server.properties.precision);
  }

  /** Expired points are left out, since a backup without its structure has no TTL that would hide them again. */
  timesOf(entity: Entity): TimeSet {
    const { selection, startedMs } = this.settings;
    return intersect(selection.times, between(oldestKept(this.ttls.of(entity), startedMs, this.precision), MAX_TIME));
  }

  /** Whether a file has a table of which only some devices are chosen. Its summary does not say which it holds. */
  choosesDevicesIn({ entries }: FileSummary): boolean {
    return entries.some(({ name }) => this.devices.has(name));
  }

  /** Whether a file loses something that its name does not rule out, and that a later job may therefore choose. */
  dependsOnSchema(stored: Entity, kept: Entity | undefined): boolean {
    const fields = stored.columns.filter(({ role }) => !role);
    const isWhole = kept?.columns.length === stored.columns.length;
    if (this.unmarked.tags.length > 0) return !isWhole || this.devices.has(stored.name);
    const named = this.unmarked.entity({ ...stored, columns: fields });
    if (!named) return false;
    return !kept || kept.columns.length < named.columns.length + stored.columns.length - fields.length;
  }

  private *chosen(): Generator {
    for (const { name, columns } of this.schema.values()) {
      yield [name, columns.map((column) => column.name)];
      yield* this.devices.get(name) ?? [];
    }
  }
}

async function readChosenDevices(server: Server, table: Table, tags: Selection['tags']): Promise<Set<string>> {
  const roster: Table = { ...table, kind: 'roster', columns: tagSchemas(table) };
  const keys = new Set<string>();
  // With no times, a roster has every device.
  for await (const batch of readTable(server, roster, { times: [], tags }))
    for (let row = 0; row < batch.times.length; row++)
      keys.add(deviceKey(tableDeviceId(table.table, deviceAt(batch, row))));
  return keys;
}

/** Item by item, since together they may be more than a string holds. */
function hashOf(items: Iterable<unknown>): string {
  const hash = createHash('sha256');
  for (const item of items) hash.update(JSON.stringify([item]));
  return hash.digest('hex').slice(0, 32);
}
