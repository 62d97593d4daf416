import { hash } from 'node:crypto';
import type { Entity, Table } from '../../model/entity.js';
import type { Origin } from '../../pipeline/source.js';
import { perObject } from '../../util/remember.js';

const fingerprintOfColumns = perObject((columns: Entity['columns']): string =>
  hash('sha256', JSON.stringify(columns)).slice(0, 32),
);

/** Fingerprints of how entities are declared, by which a resumed job knows that its source has changed. */
export class Schemas {
  private constructor(private readonly tables: ReadonlyMap<string, Table>) {}

  static async of(origin: Origin): Promise<Schemas> {
    const tables = new Map<string, Table>();
    for await (const entity of origin.entities()) if (entity.kind === 'table') tables.set(entity.name, entity);
    return new Schemas(tables);
  }

  /** A roster has that of its table, so that the two are always read again together. */
  fingerprintOf(entity: Entity): string {
    const declared = (entity.kind === 'roster' ? this.tables.get(entity.name) : undefined) ?? entity;
    const particulars = declared.kind === 'device' ? [declared.aligned, declared.template] : declared.timeColumn;
    return `${fingerprintOfColumns(declared.columns)} ${JSON.stringify(particulars)}`;
  }
}
