import type { Batch } from '../../model/batch.js';
import type { ColumnSchema, Device, Entity, Table } from '../../model/entity.js';
import { refused, someOf, within } from '../../model/errors.js';
import { seriesPath } from '../../model/path.js';
import type { Start } from '../../model/slice.js';
import type { CatalogRestore } from '../catalog/restore-catalog.js';
import type { Server } from '../server.js';
import { isTableEmpty } from '../tables/stored-rows.js';
import { prepareTable } from '../tables/write-table.js';
import { activateTemplates, createSeries, type NewDevice } from '../tree/create-series.js';
import { declareSeries } from '../tree/declare-series.js';
import { ImplicitCreation, type PendingDevice } from '../tree/implicit-creation.js';
import { EncodingProbe, mayBeLossy } from '../tree/lossy-encodings.js';
import { checkTypes, describeEntities, targetKey } from './survey.js';

/** An entity as the target has it once its schema is in place. */
export interface Landing {
  /** The entity to come, with the target's alignment. */
  readonly entity: Entity;
  /** Whether the target may hold rows of it that this run did not write. */
  readonly mayHoldRows: boolean;
  /** The target's declarations of those of its series whose encoding can change values. */
  readonly lossy: readonly ColumnSchema[];
  /** Set if the device does not exist until it is written to, or told to. */
  readonly pending?: PendingDevice | undefined;
}

interface Known {
  readonly entity: Entity;
  readonly mayHoldRows: boolean;
}

type Reread = (starts: readonly Start[]) => AsyncIterable<Batch>;

/** Creates what the target lacks, slice by slice. */
export class TargetSchema {
  /** What the survey found, and what this run made of entities that may come again. */
  private readonly known: Map<string, Known>;
  /** For each remark, the series or devices that it is about. */
  private readonly remarks: Map<string, Set<string>> = new Map();
  private readonly implicit: ImplicitCreation;

  constructor(
    private readonly server: Server,
    existing: ReadonlyMap<string, Entity>,
    private readonly catalog: CatalogRestore,
  ) {
    this.implicit = new ImplicitCreation(server);
    this.known = new Map([...existing].map(([key, entity]) => [key, { entity, mayHoldRows: true }]));
  }

  has(entity: Entity): boolean {
    return this.known.has(targetKey(entity));
  }

  /** `reread` gives the entities' rows, which decide how some series are declared. `recurs`: a later slice may have them too. */
  async prepare(entities: readonly Entity[], reread: Reread, recurs: boolean): Promise<Landing[]> {
    const probes = await this.probe(entities, reread);
    const made = new Map<Entity, Known>();
    const newDevices: NewDevice[] = [];
    const templated: string[] = [];
    for (const entity of entities) {
      made.set(
        entity,
        entity.kind === 'device'
          ? this.plan(entity, probes.get(entity), newDevices, templated)
          : await this.prepareTable(entity),
      );
    }
    await activateTemplates(this.server, templated);
    const areNew = (device: NewDevice): boolean => !recurs && !this.known.has(device.name);
    const [pending, rest] = await this.implicit.sort(newDevices.filter(areNew));
    const raced = await createSeries(this.server, [...rest, ...newDevices.filter((device) => !areNew(device))]);
    const found = new Map(
      (
        await describeEntities(
          this.server,
          raced.map((name) => ({ kind: 'device', name })),
        )
      ).map((entity) => [entity.name, entity]),
    );
    for (const [entity] of made) {
      if (entity.kind !== 'device' || !raced.includes(entity.name)) continue;
      made.set(entity, await this.complete(entity, found.get(entity.name), probes.get(entity)));
    }
    return [...made].map(([entity, known]) => {
      if (recurs || entity.kind !== 'device') this.known.set(targetKey(entity), known);
      const aligned = known.entity.kind === 'device' && known.entity.aligned;
      return {
        entity: entity.kind === 'device' ? { ...entity, aligned } : entity,
        mayHoldRows: known.mayHoldRows,
        lossy: known.entity.columns.filter(mayBeLossy),
        pending: pending.get(entity.name),
      };
    });
  }

  notices(): string[] {
    return [...this.remarks].map(([remark, names]) => `${remark}: ${someOf([...names])}`);
  }

  private remark(remark: string, name: string): void {
    this.remarks.set(remark, (this.remarks.get(remark) ?? new Set<string>()).add(name));
  }

  private missingOf(
    entity: Entity,
    held: Entity | undefined = this.known.get(targetKey(entity))?.entity,
  ): readonly ColumnSchema[] {
    const names = new Set(held?.columns.map(({ name }) => name));
    return held ? entity.columns.filter(({ name }) => !names.has(name)) : entity.columns;
  }

  private async probe(entities: readonly Entity[], reread: Reread): Promise<Map<Entity, Map<string, EncodingProbe>>> {
    const probes = new Map<Entity, Map<string, EncodingProbe>>();
    for (const entity of entities) {
      const doubtful = this.missingOf(entity).filter(mayBeLossy);
      if (doubtful.length > 0)
        probes.set(entity, new Map(doubtful.map((column) => [column.name, new EncodingProbe(column)])));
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
    known: Known | undefined = this.known.get(device.name),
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
    const created = series.map(({ name, type, encoding }) => ({ name, type, details: { encoding } }));
    return {
      entity: { ...device, aligned, columns: [...(held?.columns ?? []), ...created] },
      mayHoldRows: known?.mayHoldRows ?? false,
    };
  }

  /** Someone else made some of the device's series first. */
  private async complete(device: Device, found: Entity | undefined, probes: Probes): Promise<Known> {
    checkTypes(device, found);
    const rest: NewDevice[] = [];
    const known = this.plan(device, probes, rest, [], found && { entity: found, mayHoldRows: true });
    if ((await createSeries(this.server, rest)).length === 0) return known;
    throw refused(
      `${device.name}: a series cannot be created, because its name or alias is taken`,
      'Import it elsewhere with --rename, or use -se false.',
    );
  }

  private async prepareTable(table: Table): Promise<Known> {
    const known = this.known.get(targetKey(table));
    try {
      await prepareTable(this.server, table, known?.entity as Table | undefined);
      const mayHoldRows = (known?.mayHoldRows ?? false) && !(await isTableEmpty(this.server, table));
      return {
        entity: { ...table, columns: [...(known?.entity.columns ?? []), ...this.missingOf(table)] },
        mayHoldRows,
      };
    } catch (error) {
      throw within(table.name, error);
    }
  }
}

type Probes = ReadonlyMap<string, EncodingProbe> | undefined;
