import { LOADABLE_TIMES } from '../../../formats/loadable-times.js';
import type { ChunkStorage } from '../../../formats/tsfile/chunk-writer.js';
import { canCompress } from '../../../formats/tsfile/compression.js';
import { canEncode } from '../../../formats/tsfile/encodings/values.js';
import {
  type Batch,
  concatBatches,
  lowerBound,
  projectBatch,
  sliceBatch,
  takeBatchRows,
} from '../../../model/batch.js';
import { type BytesColumn, sameCell } from '../../../model/column.js';
import type { ColumnSchema, Entity } from '../../../model/entity.js';
import { floorDivide, ticksPerSecond } from '../../../model/precision.js';
import { deviceStarts, rangeOf, runStarts } from '../../../model/row-key.js';
import { appendTo } from '../../../util/collections.js';
import { listIfAllowed } from '../../catalog/listing.js';
import { type Partitioning, readPartitioning } from '../../pipe/partition-range.js';
import { isStatus, STATUS } from '../../status.js';
import { takesFiles } from '../files/load-tsfile.js';
import type { Load } from '../load.js';
import type { RestorePlan } from '../plan.js';
import type { TargetEncodings } from '../target-encodings.js';
import type { TargetEntity } from '../target-schema.js';

/** A device with fewer rows at a time has more index than values. */
const LEAST_ROWS = 100;
/** For a tag, which is in no chunk. */
const NO_STORAGE: ChunkStorage = { encoding: 'PLAIN', compressor: 'LZ4' };
/** A week in milliseconds, the server's default. */
const USUAL_INTERVAL_MS = 604_800_000n;

/** How an entity stands in a file. */
export interface FileShape {
  /** With the target's alignment, and without attributes. */
  readonly entity: Entity;
  /** For each of its columns, as the target has declared it. */
  readonly storage: readonly ChunkStorage[];
}

/** The rows of a load, by the way that they take. */
export interface Routed {
  readonly shape: FileShape;
  /** By time partition, in the columns of `shape`. */
  readonly forFiles: ReadonlyMap<bigint, Batch>;
  readonly forTablets: Batch | undefined;
}

/** Rows `start` up to `end`. */
type Span = readonly [start: number, end: number];

/** Decides which rows can go to a server in files, and in which. */
export class FileRoute {
  private readonly shapes: WeakMap<Entity, FileShape | undefined> = new WeakMap();
  /** Of a table: the tags and attributes of the last row so far. */
  private readonly lastRows: WeakMap<TargetEntity, Batch> = new WeakMap();

  private constructor(
    private readonly plan: RestorePlan,
    private readonly encodings: TargetEncodings,
    private readonly partitioning: Partitioning,
  ) {}

  /** Undefined if the server is to get no files. */
  static async open(plan: RestorePlan): Promise<FileRoute | undefined> {
    const { server, schema, writeAs } = plan;
    if (!server.supports('loadsSnapshots') || !(await takesFiles(server))) return undefined;
    // A loaded file fires no trigger.
    if (writeAs === 'auto' && (await listIfAllowed(server, 'show triggers'))?.length) return undefined;
    const encodings = await schema.encodings();
    if (!encodings.hasUsualTimes) return undefined;
    // A wrong guess costs only time: the server then cuts the file itself.
    const usual = { interval: (USUAL_INTERVAL_MS * ticksPerSecond(server.properties.precision)) / 1000n, origin: 0n };
    const stated = await readPartitioning(server).catch((error: unknown) => {
      if (isStatus(error, STATUS.noPermission)) return usual;
      throw error;
    });
    return new FileRoute(plan, encodings, stated.interval > 0n ? stated : usual);
  }

  /** Undefined if all its rows must go as tablets. */
  route({ batch, target, isUncontested }: Load): Routed | undefined {
    const before = this.lastRows.get(target);
    this.lastRows.delete(target);
    if (!isUncontested) return undefined;
    const starts = deviceStarts(batch);
    if (this.plan.writeAs === 'auto' && batch.times.length < LEAST_ROWS * (starts.length - 1)) return undefined;
    if (!this.shapes.has(batch.entity)) this.shapes.set(batch.entity, this.shapeOf(batch.entity, target));
    const shape = this.shapes.get(batch.entity);
    if (!shape) return undefined;
    const [range, loadable] = [rangeOf(batch.times), LOADABLE_TIMES[this.plan.server.properties.precision]];
    if (range.first <= loadable.first || range.last >= loadable.last) return undefined;

    const labelled = this.rowsThatSetAttributes(batch, target, starts, before);
    if (!labelled) return undefined;
    const spans = new Map<bigint, Span[]>();
    for (let run = 1; run < starts.length; run++) {
      const start = starts[run - 1] + (labelled.has(starts[run - 1]) ? 1 : 0);
      this.cutByPartition(batch.times, [start, starts[run]], spans);
    }
    const fields = projectBatch(batch, shape.entity);
    return {
      shape,
      forFiles: new Map([...spans].map(([partition, own]) => [partition, rowsIn(fields, own)])),
      forTablets: labelled.size > 0 ? takeBatchRows(batch, Int32Array.from(labelled)) : undefined,
    };
  }

  /** `own` may have only some of the columns. */
  private shapeOf(own: Entity, { entity, declared, lossy }: TargetEntity): FileShape | undefined {
    if (entity.kind === 'roster' || lossy.length > 0) return undefined;
    const columns = own.columns.filter(({ role }) => role !== 'attribute');
    const tagsOf = (all: readonly ColumnSchema[]): string =>
      JSON.stringify(all.filter(({ role }) => role === 'tag').map(({ name }) => name));
    // A file names a device by the order of its tags.
    if (tagsOf(columns) !== tagsOf(declared) || columns.every(({ role }) => role)) return undefined;
    const byName = new Map(declared.map((column) => [column.name, column]));
    const storage: ChunkStorage[] = [];
    for (const column of columns) {
      const held = entity.kind === 'device' ? byName.get(column.name) : this.encodings.byDefault(column);
      const { encoding = '', compressor = '' } = held?.details ?? {};
      if (column.role) storage.push(NO_STORAGE);
      else if (canEncode(column.type, encoding) && canCompress(compressor)) storage.push({ encoding, compressor });
      else return undefined;
    }
    return { entity: { ...entity, columns }, storage };
  }

  /** A file holds no attributes, so each device's first row goes as a tablet. Undefined if they change within a device. */
  private rowsThatSetAttributes(
    batch: Batch,
    target: TargetEntity,
    starts: Int32Array,
    before: Batch | undefined,
  ): Set<number> | undefined {
    const { entity, times } = batch;
    if (!entity.columns.some(({ role }) => role === 'attribute')) return new Set();
    const labels = { ...entity, columns: entity.columns.filter(({ role }) => role) };
    const own = projectBatch(batch, labels);
    const runs = runStarts(own.columns as BytesColumn[], times.length);
    if (runs.length !== starts.length) return undefined;
    this.lastRows.set(target, takeBatchRows(own, Int32Array.of(times.length - 1)));
    const goesOn = before?.columns.every((column, index) => sameCell(column, 0, own.columns[index], 0));
    return new Set(starts.subarray(goesOn ? 1 : 0, -1));
  }

  private cutByPartition(times: BigInt64Array, [start, end]: Span, spans: Map<bigint, Span[]>): void {
    const { interval, origin } = this.partitioning;
    while (start < end) {
      const partition = floorDivide(times[start] - origin, interval);
      const next = lowerBound(times, origin + (partition + 1n) * interval, start, end);
      appendTo(spans, partition, [start, next]);
      start = next;
    }
  }
}

function rowsIn(batch: Batch, spans: readonly Span[]): Batch {
  return concatBatches(spans.map(([start, end]) => sliceBatch(batch, start, end)));
}
