import { type Batch, projectBatch } from '../model/batch.js';
import { sameCell } from '../model/column.js';
import { describePlace, describeValue } from '../model/describe.js';
import type { Entity } from '../model/entity.js';
import { sameDevice } from '../model/row-key.js';
import { compareDevices, deviceAt } from './tables/device-keys.js';

/** How the server's entity lacks, or declares otherwise, what the source's has. */
export function schemaDifferences(entity: Entity, other: Entity | undefined): string[] {
  if (!other) return [`${entity.name} is not on the server`];
  const held = new Map(other.columns.map((column) => [column.name, column]));
  return entity.columns.flatMap(({ name, type, role }) => {
    const column = held.get(name);
    if (column?.type === type && column.role === role) return [];
    return [
      `${entity.name}: ${name} (${type}) ${column ? `is ${column.role?.toUpperCase() ?? column.type} on the server` : 'is not on the server'}`,
    ];
  });
}

class Cursor {
  batch: Batch | undefined;
  row: number = 0;

  constructor(readonly batches: AsyncIterator<Batch>) {}

  get isDry(): boolean {
    return this.batch !== undefined && this.row === this.batch.times.length;
  }

  async refill(entity?: Entity): Promise<void> {
    const next = await this.batches.next();
    this.batch = next.done ? undefined : projectBatch(next.value, entity ?? next.value.entity);
    this.row = 0;
  }
}

/** Walks two ordered streams of one entity, the server's with at least the source's columns, and says where they differ. */
export async function* differences(
  source: AsyncIterable<Batch>,
  server: AsyncIterable<Batch>,
  isExact: boolean,
): AsyncGenerator<string> {
  const [ours, theirs] = [source, server].map((batches) => new Cursor(batches[Symbol.asyncIterator]()));
  try {
    await theirs.refill();
    const entity = theirs.batch?.entity;
    await ours.refill(entity);
    while (ours.batch ?? (isExact && theirs.batch)) {
      const order = compare(ours, theirs);
      if (order < 0 && ours.batch) yield `${describePlace(ours.batch, ours.row)} is not on the server`;
      if (order > 0 && theirs.batch && isExact)
        yield `${describePlace(theirs.batch, theirs.row)} is only on the server`;
      const cell = order === 0 ? differingCell(ours, theirs, isExact) : undefined;
      if (cell !== undefined) yield cell;
      if (order <= 0) ours.row++;
      if (order >= 0) theirs.row++;
      if (ours.isDry) await ours.refill(entity);
      if (theirs.isDry) await theirs.refill();
    }
  } finally {
    await Promise.all([ours.batches.return?.(), theirs.batches.return?.()]);
  }
}

function compare({ batch: left, row: leftRow }: Cursor, { batch: right, row: rightRow }: Cursor): number {
  if (!left || !right) return left ? -1 : 1;
  if (left.entity.kind !== 'device' && !sameDevice(left, leftRow, right, rightRow))
    return compareDevices(deviceAt(left, leftRow), deviceAt(right, rightRow));
  return left.times[leftRow] < right.times[rightRow] ? -1 : Number(left.times[leftRow] > right.times[rightRow]);
}

function differingCell(
  { batch: left, row: leftRow }: Cursor,
  { batch: right, row: rightRow }: Cursor,
  isExact: boolean,
): string | undefined {
  if (!left || !right) return undefined;
  const index = left.columns.findIndex(
    (column, at) => (isExact || !column.nulls?.[leftRow]) && !sameCell(column, leftRow, right.columns[at], rightRow),
  );
  if (index === -1) return undefined;
  return `${describePlace(left, leftRow, index)} is ${describeValue(left.columns[index], leftRow)}, but the server has ${describeValue(right.columns[index], rightRow)}`;
}
