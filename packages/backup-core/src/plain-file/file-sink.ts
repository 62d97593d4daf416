import type { CsvDialect, FileEncoder } from '../formats/format.js';
import { capabilitiesOf, type FormatName } from '../formats/registry.js';
import { type Batch, batchBytes, countPoints, sliceBatch } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import type { Outcome, Sink, SinkContext } from '../pipeline/sink.js';
import type { Origin, Slice } from '../pipeline/source.js';
import { loadThreadedFormat } from '../threads/threaded-format.js';
import { awaitedLater, mapAhead, ReadAhead } from '../util/async.js';
import { someOf } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import { FileColumns } from './file-columns.js';
import type { Output } from './outputs.js';
import { COLUMN_OBJECT_BYTES, RowGroups } from './row-groups.js';

/** What the lanes together read before their turn. */
const READ_AHEAD_BYTES = 32 << 20;
/** How many pieces are being encoded while one is written. */
const PIECES_AHEAD = 2;
/** Small devices are written together, since each write to a pipe or a disk has its price. */
const LEAST_WRITE_BYTES = 1 << 16;

export interface FileSettings {
  readonly format: FormatName;
  readonly csv: CsvDialect | undefined;
  readonly lanes: number;
}

/** Settles the file's columns, and says what it cannot hold as it is. */
export function planFile(origin: Origin, format: FormatName, warn: Warn): Promise<FileColumns> {
  const { logicalViews = [], tables = [] } = origin.catalog;
  const views = [
    ...logicalViews.map(({ path }) => path),
    ...tables.flatMap(({ database, name, view }) => (view ? [`${database}.${name}`] : [])),
  ];
  if (views.length > 0) warn('LEFT_OUT', `views have no rows of their own, and are not in the file: ${someOf(views)}`);
  const { namesOwner = false, hasTypedColumns = false } = capabilitiesOf(format);
  return FileColumns.of(origin.entities(), { namesOwner, hasTypedColumns }, warn);
}

/** Writes the rows of all entities to one file, in the source's order. */
export async function openFileSink(
  openOutput: () => Promise<Output>,
  origin: Origin,
  settings: FileSettings,
  context: SinkContext,
): Promise<Sink> {
  const columns = await planFile(origin, settings.format, context.warn);
  const encoder = (await loadThreadedFormat(settings.format)).createEncoder({
    precision: origin.precision,
    csv: settings.csv,
    plain: columns.isOneTable ? 'one table' : 'many',
  });
  return new FileSink(encoder, columns, await openOutput(), settings.lanes, context);
}

class FileSink implements Sink {
  private readonly groups: RowGroups | undefined;
  private waiting: Uint8Array[];
  private waitingBytes: number;
  /** Settles once every slice so far is written. */
  private written: Promise<void> = Promise.resolve();

  constructor(
    private readonly encoder: FileEncoder,
    private readonly columns: FileColumns,
    private readonly output: Output,
    private readonly lanes: number,
    private readonly context: SinkContext,
  ) {
    this.groups = encoder.footer && new RowGroups();
    this.waiting = [encoder.header(columns.whole)];
    this.waitingBytes = this.waiting[0].length;
  }

  async write(slice: Slice): Promise<void> {
    const starts = slice.entities.map(({ kind }) => (kind === 'roster' ? 'skip' : undefined));
    const rows = slice.read({ signal: this.context.signal, starts });
    const batches = new ReadAhead(rows, READ_AHEAD_BYTES / this.lanes, weightOf);
    this.written = awaitedLater(this.written.then(() => this.writeInTurn(slice, batches)));
    await this.written.finally(() => batches.stop());
  }

  async finish(): Promise<Outcome> {
    const { encoder, context } = this;
    await this.writeGroup(this.groups?.take());
    for (const piece of encoder.footer?.() ?? []) await this.append(piece);
    await this.flush();
    context.signal.throwIfAborted();
    await this.output.close();
    if (encoder.shortenedTimes)
      context.warn(
        'TARGET_DIFFERS',
        `--time-format shows only a part of ${encoder.shortenedTimes} times; iso would keep every digit`,
      );
    const escapes = encoder.escapes + this.columns.renamed;
    return escapes > 0 ? { escapes } : {};
  }

  close(): Promise<void> {
    return this.output.abort();
  }

  private async writeInTurn(slice: Slice, batches: AsyncIterable<Batch>): Promise<void> {
    const points = new Map<Entity, number>();
    const pieces = this.piecesOf(batches, points);
    if (this.groups) {
      for await (const piece of pieces) await this.writeGroup(this.groups.add(piece));
    } else {
      // Without a footer, no block depends on the one before, so several threads can be at work.
      const encode = async (piece: Batch): Promise<Uint8Array> => this.encoder.block(piece);
      for await (const bytes of mapAhead(pieces, encode, PIECES_AHEAD, () => 1)) await this.append(bytes);
    }
    for (const entity of slice.entities) this.context.tally.entityDone(entity, points.get(entity) ?? 0);
  }

  /** Lays the rows out in the file's columns, and counts each entity's points. */
  private async *piecesOf(batches: AsyncIterable<Batch>, points: Map<Entity, number>): AsyncGenerator<Batch> {
    const { signal, tally } = this.context;
    for await (const batch of batches) {
      const rows = batch.times.length;
      const step = this.columns.rowsAtOnce(batch.entity);
      for (let start = 0; start < rows; start += step) {
        signal.throwIfAborted();
        yield this.columns.layOut(sliceBatch(batch, start, Math.min(rows, start + step)));
      }
      const count = countPoints(batch);
      points.set(batch.entity, (points.get(batch.entity) ?? 0) + count);
      tally.moved(count, 0);
    }
  }

  private async writeGroup(group: Batch | undefined): Promise<void> {
    if (group) await this.append(await this.encoder.block(group));
  }

  private async append(bytes: Uint8Array): Promise<void> {
    this.waiting.push(bytes);
    this.waitingBytes += bytes.length;
    if (this.waitingBytes >= LEAST_WRITE_BYTES) await this.flush();
  }

  private async flush(): Promise<void> {
    const bytes = this.waiting.length === 1 ? this.waiting[0] : Buffer.concat(this.waiting);
    this.waiting = [];
    this.waitingBytes = 0;
    if (bytes.length > 0) await this.output.write(bytes);
    this.context.tally.moved(0, bytes.length);
  }
}

/** A small batch takes more for its objects than for its values. */
function weightOf(batch: Batch): number {
  return batchBytes(batch) + batch.columns.length * COLUMN_OBJECT_BYTES;
}
