import type { TableDefinition } from '../../catalog/catalog.js';
import { noteIn, type TreeNote } from '../../catalog/tree-notes.js';
import { idOf } from '../../model/device-order.js';
import type { ColumnSchema, Device, SeriesDetails } from '../../model/entity.js';
import { faultOfNode, formatPath } from '../../model/path.js';
import { hasPiecesOfTables } from '../../selection/history.js';
import type { Mapping } from '../../selection/mapping.js';
import { sharing } from '../../util/remember.js';
import type { Findings } from './findings.js';
import { entityAt, type Place } from './read-devices.js';
import { type ScannedDevice, scanTable } from './scan-table.js';

/** A device that is made of a table's rows. */
export interface MappedDevice extends Pick<ScannedDevice, 'key' | 'lastRow'> {
  readonly entity: Device;
}

/** The devices that a rule makes of a table, in the order of its rows. `places` has the table, and then its roster. */
export async function treeDevicesOf(
  mapping: Mapping,
  places: readonly Place[],
  definition: TableDefinition | undefined,
  signal: AbortSignal,
  findings: Findings,
): Promise<MappedDevice[]> {
  const declared = places.flatMap((place) => entityAt(place).columns);
  const columns = [...new Map(declared.map((column) => [column.name, column])).values()];
  const notes = new ColumnNotes(definition);
  const fields = columns.filter(({ role }) => !role);
  checkFields(mapping, fields, notes, findings);
  if (definition) remarkOnLosses(mapping, definition, findings);
  if (!places.map((place) => hasTagsOfRule(mapping, entityAt(place).columns, findings)).every(Boolean)) return [];
  const partial = new Set(fields.map(({ name }) => name).filter((name) => notes.of(name).partial));
  const aligned = noteIn(definition?.comment)?.aligned ?? true;
  const shared = sharing<readonly ColumnSchema[]>();
  const devices = await scanTable(mapping, places, partial, signal, findings);
  if (devices.length === 0 && !hasPiecesOfTables(places[0].slice.origin.selection))
    findings.change(mapping.name, 'a table without devices leaves nothing in the tree');
  return devices.flatMap((scanned): MappedDevice[] => {
    const { key, lastRow, extent, filled } = scanned;
    const name = pathOf(mapping, scanned, findings);
    if (name === undefined) return [];
    const own = fields.filter((field) => !partial.has(field.name) || filled.has(field.name));
    // A device cannot exist without a series.
    const series = (own.length > 0 ? own : fields).map((field) => seriesOf(field, scanned, notes));
    return [{ key, lastRow, entity: { kind: 'device', name, aligned, columns: shared(series), extent } }];
  });
}

/** What the comments of a table's columns say of the tree. */
class ColumnNotes {
  private readonly notes: ReadonlyMap<string, TreeNote | undefined>;

  constructor(definition: TableDefinition | undefined) {
    this.notes = new Map(definition?.columns.map(({ name, comment }) => [name, noteIn(comment)]));
  }

  of(column: string): TreeNote {
    return this.notes.get(column) ?? {};
  }

  /** A column may have been given another name since its note was made. */
  nameOf(column: string): string {
    const { name } = this.of(column);
    return name?.toLowerCase() === column ? name : column;
  }
}

function seriesOf({ name, type }: ColumnSchema, device: ScannedDevice, notes: ColumnNotes): ColumnSchema {
  const { encoding, compressor, deadband, alias, tags, attributes } = notes.of(name);
  const labels = (own: SeriesDetails['tags'], areTags: boolean): SeriesDetails['tags'] => {
    const ofDevice = [...device.attributes].filter(([column]) => Boolean(notes.of(column).tag) === areTags);
    const pairs = [...Object.entries(own ?? {}), ...ofDevice.map(([column, value]) => [notes.nameOf(column), value])];
    return pairs.length > 0 ? (Object.fromEntries(pairs) as SeriesDetails['tags']) : undefined;
  };
  const details = {
    encoding,
    compressor,
    deadband,
    alias,
    tags: labels(tags, true),
    attributes: labels(attributes, false),
  };
  const given = Object.entries(details).filter(([, value]) => value !== undefined);
  return { name: notes.nameOf(name), type, ...(given.length > 0 && { details: Object.fromEntries(given) }) };
}

function pathOf(mapping: Mapping, { key }: ScannedDevice, findings: Findings): string | undefined {
  const nodes = mapping.pathOf(key);
  const device = `${idOf(key)} in ${mapping.name}`;
  const fault = nodes?.map(faultOfNode).find((each) => each !== undefined);
  if (!nodes)
    findings.obstacle(
      device,
      'a TAG is null',
      'put it last and write it as {tag?}, or choose other devices with --where-tag',
    );
  else if (fault !== undefined) findings.obstacle(device, fault, 'choose other devices with --where-tag');
  else return formatPath(nodes);
  return undefined;
}

function hasTagsOfRule({ name: table, tags }: Mapping, columns: readonly ColumnSchema[], findings: Findings): boolean {
  const own = columns.filter(({ role }) => role === 'tag').map(({ name }) => name.toLowerCase());
  const [unknown, unnamed] = [tags.filter((tag) => !own.includes(tag)), own.filter((tag) => !tags.includes(tag))];
  for (const tag of unknown)
    findings.obstacle(`{${tag}} for ${table}`, 'the table has no such TAG', 'take it out of the --rename rule');
  for (const tag of unnamed)
    findings.obstacle(`${tag} of ${table}`, 'a TAG has no node in the path', 'add it to the --rename rule as {tag}');
  return unknown.length + unnamed.length === 0;
}

function checkFields(mapping: Mapping, fields: readonly ColumnSchema[], notes: ColumnNotes, findings: Findings): void {
  if (fields.length === 0)
    findings.obstacle(mapping.name, 'a table without a FIELD gives no series', 'leave it out with --exclude');
  for (const { name } of fields) {
    const fault = faultOfNode(notes.nameOf(name));
    if (fault !== undefined)
      findings.obstacle(`${JSON.stringify(name)} of ${mapping.name}`, fault, 'name it in --ignore-fields');
  }
}

function remarkOnLosses({ name: table }: Mapping, definition: TableDefinition, findings: Findings): void {
  if ([definition, ...definition.columns].some(({ comment }) => comment !== undefined && !noteIn(comment)))
    findings.change(table, 'the tree has no place for the comments of');
  if (definition.columns.some(({ name, category }) => category === 'TIME' && name !== 'time'))
    findings.change(table, 'the tree has no place for the name of the time column of');
}
