import { posix } from 'node:path';
import { CsvEncoder, headerNames } from '../formats/csv/csv-encoder.js';
import { collect, Gate } from '../model/async.js';
import type { Batch } from '../model/batch.js';
import { refused, usage } from '../model/errors.js';
import type { Precision } from '../model/precision.js';
import type { ErrorOutput } from '../model/sink.js';
import type { BadRecord } from '../model/slice.js';
import { localStore } from '../stores/local-store.js';
import type { Store } from '../stores/store.js';
import { CAUSES } from './names.js';

/** Keeps refused rows in a local folder that can be imported once they are mended. */
export async function openErrorOutput(folder: string, precision: Precision, isResumed: boolean): Promise<ErrorOutput> {
  const store = localStore(folder);
  const earlier = await collect(store.list());
  if (earlier.length > 0 && !(isResumed && earlier.includes(CAUSES))) {
    throw usage(`--error-output ${store.location} is not empty`, 'Choose a new or empty folder.');
  }
  return new RefusedRows(store, precision, earlier);
}

class RefusedRows implements ErrorOutput {
  private readonly turn: Gate = new Gate(1);
  private readonly names: Set<string>;
  /** By wanted name and header. */
  private readonly files: Map<string, string> = new Map();
  private count: number = 0;
  private firstCause: string | undefined;

  constructor(
    private readonly store: Store,
    private readonly precision: Precision,
    earlier: readonly string[],
  ) {
    this.names = new Set(earlier);
  }

  record({ file, line, cause, header, text }: BadRecord): Promise<void> {
    return this.save(posix.basename(file).replace(/\.gz$/i, ''), header, text, 1, `${file} line ${line}: ${cause}`);
  }

  rows(batch: Batch, cause: string): Promise<void> {
    const { entity } = batch;
    const encoder = new CsvEncoder({ precision: this.precision });
    const [time, ...columns] = headerNames(entity);
    const typed = entity.columns.map(
      ({ type, role }, index) => `${columns[index]}(${type}${role ? ` ${role.toUpperCase()}` : ''})`,
    );
    const name =
      entity.kind === 'device'
        ? 'rows'
        : `${entity.database}.${entity.table}`.replace(/[^\p{L}\p{N}_. -]|^[.-]/gu, '_');
    return this.save(
      `${name}.csv`,
      encoder.header(entity, [time, ...typed]),
      encoder.block(batch),
      batch.times.length,
      cause,
    );
  }

  async finish(): Promise<void> {
    if (this.names.size === 0) return;
    await this.store.sync();
    const what =
      this.firstCause === undefined
        ? 'an earlier run refused rows'
        : `${this.count} ${this.count === 1 ? 'row was' : 'rows were'} refused, the first because ${this.firstCause}`;
    throw refused(
      `${what}; all others are stored`,
      `They are in ${this.store.location}, with the causes in ${CAUSES}. Mend them and import that folder.`,
    );
  }

  close(): Promise<void> {
    return this.store.sync();
  }

  /** Each row is written through at once, since a checkpoint may pass it the next moment. */
  private save(wanted: string, header: Uint8Array, bytes: Uint8Array, rows: number, cause: string): Promise<void> {
    return this.turn.pass(async () => {
      const key = `${wanted}\n${Buffer.from(header).toString('latin1')}`;
      const known = this.files.get(key);
      // A table's name is that of its file, so a second file of one name gets a folder.
      const name = known ?? (this.names.has(wanted) ? `${this.names.size}/${wanted}` : wanted);
      this.files.set(key, name);
      await this.append(CAUSES, Buffer.from(`${name}: ${cause.replace(/[\r\n]+/g, ' ')}\n`));
      await this.append(name, known ? bytes : Buffer.concat([header, bytes]));
      this.count += rows;
      this.firstCause ??= cause;
    });
  }

  private async append(name: string, bytes: Uint8Array): Promise<void> {
    const size = await this.store.size(name);
    const writer = await (size === undefined || !this.store.reopen
      ? this.store.create(name)
      : this.store.reopen(name, size));
    this.names.add(name);
    try {
      await writer.write(bytes);
    } finally {
      await writer.close();
    }
  }
}
