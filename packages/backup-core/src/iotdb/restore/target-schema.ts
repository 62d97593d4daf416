import type { Batch } from '../../model/batch.js';
import type { ColumnSchema, Device, Entity, Table } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import type { Start } from '../../model/row-key.js';
import { refused, withPlace } from '../../util/errors.js';
import { Remarks } from '../../util/remarks.js';
import type { CatalogRestore } from '../catalog/restore-catalog.js';
import type { SetTemplate } from '../catalog/restore-templates.js';
import type { Server } from '../server.js';
import { isTableEmpty } from '../tables/stored-rows.js';
import { prepareTable } from '../tables/write-table.js';
import { activateTemplates, createSeries, type NewDevice } from '../tree/create-series.js';
import { declareSeries } from '../tree/declare-series.js';
import { ImplicitCreation, type PendingDevice } from '../tree/implicit-creation.js';
import { EncodingProbe, mayBeLossy, rounds } from '../tree/lossy-encodings.js';
import { checkTypes, columnsBeyond, describeEntities, targetKey } from './survey.js';
import { placesUpTo, type PossiblePlaces, TargetEncodings } from './target-encodings.js';

/** A column whose declaration on the target can change values. */
export interface LossyColumn {
  readonly schema: ColumnSchema;
  /** Only if it rounds. */
  readonly places: PossiblePlaces | undefined;
  /** This run declared it, having seen all its values. */
  readonly isProbed: boolean;
}

/** An entity as the target has it once its schema is in place. */
export interface TargetEntity {
  /** The entity to come, with the target's alignment. */
  readonly entity: Entity;
  /** All its columns on the target. A field of a table, or a series that a write will add to a template, has no details. */
  readonly declared: readonly ColumnSchema[];
  /** Whether the target may hold rows of it that this run did not write. */
  readonly mayHoldRows: boolean;
  readonly lossy: readonly LossyColumn[];
  /** Set if the device does not exist until it is written to, or told to. */
  readonly pending?: PendingDevice | undefined;
}

interface Known {
  readonly entity: Entity;
  readonly mayHoldRows: boolean;
  /** The columns that this run has declared. */
  readonly created: ReadonlySet<string>;
}

/** A `max_point_number` beyond this is not reckoned with. */
const MOST_OWN_PLACES = 10;

const NONE: ReadonlySet<string> = new Set();

/** Gives a slice's rows from these starts, for a look at them. */
export type Reread = (starts: readonly Start[]) => AsyncIterable<Batch>;

/** Creates what the target lacks, slice by slice. In a dry run it only says how the entities would be. */
export class TargetSchema {
  /** What this run made of entities that may come again. */
  private readonly made: Map<string, Known> = new Map();
  /** For each remark, the series or devices that it is about. */
  private readonly remarks: Remarks = new Remarks();
  /** By the name of a template. */
  private readonly alignments: Map<string, boolean> = new Map();
  private readonly implicit: ImplicitCreation;
  private readingEncodings: Promise<TargetEncodings> | undefined;

  constructor(
    private readonly server: Server,
    private readonly existing: ReadonlyMap<string, Entity>,
    private readonly catalog: CatalogRestore,
    private readonly isDryRun: boolean,
  ) {
    this.implicit = new ImplicitCreation(server);
  }

  has(entity: Entity): boolean {
    return this.known(targetKey(entity)) !== undefined;
  }

  /** Asked for only by a job that has a use for them. */
  encodings(): Promise<TargetEncodings> {
    return (this.readingEncodings ??= TargetEncodings.read(this.server));
  }

  /** `reread` gives the entities' rows, which decide how some series are declared. */
  async prepare(entities: readonly Entity[], reread: Reread, isOrdered: boolean): Promise<TargetEntity[]> {
    const probes = await this.probe(entities, reread, isOrdered);
    const made = new Map<Entity, Known>();
    const newDevices: NewDevice[] = [];
    const templated: string[] = [];
    for (const entity of entities) {
      const known =
        entity.kind === 'device'
          ? this.plan(entity, probes.get(entity), newDevices, templated)
          : await this.prepareTable(entity);
      made.set(entity, known);
    }
    let pending = new Map<string, PendingDevice>();
    if (!this.isDryRun) {
      await activateTemplates(this.server, templated);
      const activated = new Set(templated);
      for (const [entity, known] of made) {
        if (entity.kind !== 'device' || !activated.has(entity.name)) continue;
        made.set(entity, { ...known, entity: { ...(known.entity as Device), aligned: await this.isAligned(entity) } });
      }
      // An entity in no order may come again in a later slice, which must find it there.
      const isNew = (device: NewDevice): boolean => isOrdered && !this.known(device.name);
      const [implicit, rest] = await this.implicit.sort(newDevices.filter(isNew));
      pending = implicit;
      const raced = await createSeries(this.server, [...rest, ...newDevices.filter((device) => !isNew(device))]);
      const devices = entities.filter((entity) => entity.kind === 'device').filter(({ name }) => raced.includes(name));
      const found = new Map((await describeEntities(this.server, devices)).map((entity) => [entity.name, entity]));
      for (const device of devices)
        made.set(device, await this.complete(device, found.get(device.name), probes.get(device)));
    }
    const targets: TargetEntity[] = [];
    for (const [entity, known] of made) {
      if (!isOrdered || entity.kind !== 'device') this.made.set(targetKey(entity), known);
      const aligned = known.entity.kind === 'device' && known.entity.aligned;
      targets.push({
        entity: entity.kind === 'device' ? { ...entity, aligned } : entity,
        declared: known.entity.columns,
        mayHoldRows: known.mayHoldRows,
        lossy: await this.lossyColumns(known, isOrdered),
        pending: pending.get(entity.name),
      });
    }
    return targets;
  }

  notices(): string[] {
    return this.remarks.lines();
  }

  /** Remarks on many names become one notice. */
  remark(remark: string, name: string): void {
    this.remarks.add(name, remark);
  }

  /** Of a device whose template was just activated. Until one uses it, the server does not tell a template's alignment. */
  private async isAligned(device: Device): Promise<boolean> {
    const { name, aligned } = this.catalog.templateOf(device.name) as SetTemplate;
    if (!aligned && !this.alignments.has(name)) {
      const found = (await describeEntities(this.server, [device])).at(0) as Device | undefined;
      this.alignments.set(name, found?.aligned ?? aligned);
    }
    return this.alignments.get(name) ?? aligned;
  }

  private known(key: string): Known | undefined {
    const entity = this.existing.get(key);
    return this.made.get(key) ?? (entity && { entity, mayHoldRows: true, created: NONE });
  }

  private missingOf(
    entity: Entity,
    held: Entity | undefined = this.known(targetKey(entity))?.entity,
  ): readonly ColumnSchema[] {
    return columnsBeyond(entity, held);
  }

  private async lossyColumns({ entity, created }: Known, isOrdered: boolean): Promise<LossyColumn[]> {
    const isUndeclared = ({ role, details }: ColumnSchema): boolean => !role && details?.encoding === undefined;
    if (!entity.columns.some((column) => isUndeclared(column) || mayBeLossy(column))) return [];
    const encodings = await this.encodings();
    const isPlain = entity.kind === 'device' && !entity.aligned && !this.catalog.templateOf(entity.name);
    const declared = entity.columns.map((column) => (isUndeclared(column) ? encodings.byDefault(column) : column));
    return declared.filter(mayBeLossy).map((schema) => {
      const mayHaveOwnPlaces = isPlain && !created.has(schema.name);
      const places = mayHaveOwnPlaces ? { candidates: placesUpTo(MOST_OWN_PLACES) } : encodings.usualPlaces;
      return { schema, places: rounds(schema) ? places : undefined, isProbed: isOrdered && created.has(schema.name) };
    });
  }

  private async probe(
    entities: readonly Entity[],
    reread: Reread,
    isOrdered: boolean,
  ): Promise<Map<Entity, Map<string, EncodingProbe>>> {
    const probes = new Map<Entity, Map<string, EncodingProbe>>();
    for (const entity of entities) {
      const doubtful = this.missingOf(entity).filter(mayBeLossy);
      if (doubtful.length === 0) continue;
      const { floatRules } = await this.encodings();
      probes.set(
        entity,
        new Map(doubtful.map((column) => [column.name, new EncodingProbe(column, floatRules, isOrdered)])),
      );
    }
    if (probes.size === 0) return probes;
    for await (const { entity, columns } of reread(entities.map((each) => (probes.has(each) ? undefined : 'skip')))) {
      entity.columns.forEach(({ name }, index) => probes.get(entity)?.get(name)?.watch(columns[index]));
    }
    return probes;
  }

  /** Adds what must be made to `newDevices` or `templated`, and gives the device as it will then be. */
  private plan(
    device: Device,
    probes: Probes,
    newDevices: NewDevice[],
    templated: string[],
    known: Known | undefined = this.known(device.name),
  ): Known {
    const template = this.catalog.templateOf(device.name);
    let held = known?.entity as Device | undefined;
    if (template && !held) {
      held = { ...device, aligned: template.aligned, columns: template.columns };
      checkTypes(device, held);
      templated.push(device.name);
    }
    const aligned = held?.aligned ?? device.aligned;
    if (aligned !== device.aligned && device.columns.some(({ details }) => details))
      this.remark("devices keep the target's alignment, which differs", device.name);
    const series = this.missingOf(device, held).map((column) => {
      const { series: declared, change } = declareSeries(this.server, column, aligned, probes?.get(column.name));
      if (change) this.remark(`series were created ${change}`, seriesPath(device.name, column.name));
      return declared;
    });
    // Under a template, a new series is added by writing to it.
    if (series.length > 0 && !template) newDevices.push({ name: device.name, aligned, series });
    const added = series.map(({ name, type, encoding, compressor }) => ({
      name,
      type,
      details: template ? {} : { encoding, compressor },
    }));
    return {
      entity: { ...device, aligned, columns: [...(held?.columns ?? []), ...added] },
      mayHoldRows: known?.mayHoldRows ?? false,
      created: template ? NONE : new Set([...(known?.created ?? []), ...series.map(({ name }) => name)]),
    };
  }

  /** Someone else made some of the device's series first. */
  private async complete(device: Device, found: Entity | undefined, probes: Probes): Promise<Known> {
    checkTypes(device, found);
    const rest: NewDevice[] = [];
    const known = this.plan(device, probes, rest, [], found && { entity: found, mayHoldRows: true, created: NONE });
    if ((await createSeries(this.server, rest)).length === 0) return known;
    throw refused(
      `${device.name}: a series cannot be created, because its name or alias is taken`,
      'Import it elsewhere with --rename, or use -se false.',
    );
  }

  private async prepareTable(table: Table): Promise<Known> {
    const known = this.known(targetKey(table));
    try {
      if (!this.isDryRun) await prepareTable(this.server, table, known?.entity as Table | undefined);
      const mayHoldRows = (known?.mayHoldRows ?? false) && !(await isTableEmpty(this.server, table));
      return {
        entity: { ...table, columns: [...(known?.entity.columns ?? []), ...this.missingOf(table)] },
        mayHoldRows,
        created: NONE,
      };
    } catch (error) {
      throw withPlace(table.name, error);
    }
  }
}

type Probes = ReadonlyMap<string, EncodingProbe> | undefined;
