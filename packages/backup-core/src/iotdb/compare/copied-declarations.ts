import { type Catalog, definedName } from '../../catalog/catalog.js';
import type { Device } from '../../model/entity.js';
import { filterCatalog, heldName, type HeldNames, readHeldNames } from '../catalog/held-names.js';
import type { RestorePlan } from '../restore/plan.js';
import type { Server } from '../server.js';
import { compareCatalog } from './compare-catalog.js';
import { readCounterpart } from './read-counterpart.js';
import type { DifferenceReport } from './report.js';
import { compareTtl } from './ttl.js';

interface CopyPlan extends Pick<RestorePlan, 'origin' | 'existing'> {
  readonly catalog: Pick<RestorePlan['catalog'], 'templateOf'>;
}

/** What a copy is to declare on its target: the source as the copy listed it, less what the target keeps of its own. */
export class CopiedDeclarations {
  /** The devices that the target had, by name. */
  private readonly devices: ReadonlyMap<string, Device>;

  /** `before` is what the target had by the names in the source's catalog. */
  constructor(
    private readonly plan: CopyPlan,
    private readonly before: HeldNames,
  ) {
    const devices = plan.existing.filter((entity) => entity.kind === 'device');
    this.devices = new Map(devices.map((device) => [device.name, device]));
  }

  /** Call it before the plan is carried out. */
  static async read(plan: RestorePlan): Promise<CopiedDeclarations> {
    return new CopiedDeclarations(plan, await readHeldNames(plan.server, plan.origin.catalog));
  }

  /** A device as the target should have it, and those of its series that keep the target's declaration. */
  ofDevice(listed: Device, found: Device): { readonly device: Device; readonly keptSeries: ReadonlySet<string> } {
    const held = this.devices.get(listed.name);
    const template = this.plan.catalog.templateOf(listed.name);
    const isUnderOtherTemplate = template !== undefined && template.name !== listed.template;
    const kept = isUnderOtherTemplate ? listed.columns : (held?.columns ?? []);
    const device = {
      ...listed,
      aligned: held || isUnderOtherTemplate ? found.aligned : listed.aligned,
      template: held || template?.name !== listed.template ? undefined : listed.template,
    };
    return { device, keptSeries: new Set(kept.map(({ name }) => name)) };
  }

  async compareCatalog(server: Server, ttl: 'apply' | 'skip' | undefined, report: DifferenceReport): Promise<void> {
    const { origin } = this.plan;
    const found = await readCounterpart(server, origin.catalog);
    await compareCatalog(server, this.created(), found, report);
    // Under `apply`, a shard that is still writing may have lifted a TTL for that long.
    const mayBeLifted = ttl === 'apply' && origin.otherShards !== undefined;
    if (ttl !== 'skip') compareTtl(this.withSetTtl(), found, mayBeLifted, report);
  }

  /** The copy has warned of whatever it left out of this. */
  private created(): Catalog {
    const { plan, before } = this;
    const { catalog } = plan.origin;
    return {
      ...filterCatalog(catalog, (name) => !before.has(name)),
      databases: catalog.databases,
      tableDatabases: catalog.tableDatabases,
      templates: catalog.templates?.map((template) => ({
        ...template,
        setOn: template.setOn.filter((path) => plan.catalog.templateOf(path)?.name === template.name),
      })),
    };
  }

  /** A table that the target had gets the source's TTL if there is one. A view that it had does not. */
  private withSetTtl(): Catalog {
    const { catalog } = this.plan.origin;
    const tables = catalog.tables?.filter(
      (table) => !this.before.has(heldName('tables', definedName(table))) || (!table.view && table.ttl !== undefined),
    );
    return { ...catalog, tables };
  }
}
