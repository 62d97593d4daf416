import { posix } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { CsvEncoder, headerNames } from '../../formats/csv/csv-encoder.js';
import { collect, Gate } from '../../util/async.js';
import type { Batch } from '../../model/batch.js';
import { refused, usage } from '../../util/errors.js';
import type { Precision } from '../../model/precision.js';
import type { ErrorOutput } from '../../pipeline/sink.js';
import type { BadRecord } from '../../pipeline/source.js';
import { localStore } from '../../stores/local-store.js';
import type { Store } from '../../stores/store.js';
import { CAUSES } from '../../repository/folder/names.js';

/**
 * Keeps refused rows in a local folder that can be imported once they are mended. No checkpoint passes such a row, so
 * a resumed job finds them all again, and begins by deleting what the run before it saved.
 */
export async function openErrorOutput(folder: string, precision: Precision, isResumed: boolean): Promise<ErrorOutput> {
  const store = localStore(folder);
  for (const name of await earlierOutput(store, isResumed)) await store.delete(name);
  return new RefusedRows(store, precision);
}

/** For a dry run: saves nothing, and ends as the real run would. */
export async function countRefusedRows(folder: string, isResumed: boolean): Promise<ErrorOutput> {
  await earlierOutput(localStore(folder), isResumed);
  const count = new RefusalCount();
  const add = (rows: number, cause: string): Promise<void> => {
    count.add(rows, cause);
    return Promise.resolve();
  };
  return {
    record: ({ file, line, cause }) => add(1, `${file} line ${line}: ${cause}`),
    rows: (batch, cause) => add(batch.times.length, cause),
    finish: () =>
      count.rows === 0
        ? Promise.resolve()
        : Promise.reject(refused(count.describe('would be'), 'A real run saves them, and stores all others.')),
    close: () => Promise.resolve(),
  };
}

/** The files that the run before saved, the list of causes last. Refuses a folder that holds any other. */
async function earlierOutput(store: Store, isResumed: boolean): Promise<string[]> {
  const names = await collect(store.list());
  const unknown = new Set(names);
  if (isResumed && unknown.delete(CAUSES)) {
    for await (const line of createInterface({ input: Readable.from(store.read(CAUSES)) }))
      for (const name of unknown) if (line.startsWith(`${name}: `)) unknown.delete(name);
  }
  if (unknown.size > 0) throw usage(`--error-output ${store.location} is not empty`, 'Choose a new or empty folder.');
  return names.length === 0 ? [] : [...names.filter((name) => name !== CAUSES), CAUSES];
}

class RefusalCount {
  rows: number = 0;
  private firstCause: string = '';

  add(rows: number, cause: string): void {
    this.rows += rows;
    this.firstCause ||= cause;
  }

  describe(verb: string): string {
    return `${this.rows} ${this.rows === 1 ? 'row' : 'rows'} ${verb} refused, the first because ${this.firstCause}`;
  }
}

class RefusedRows implements ErrorOutput {
  private readonly turn: Gate = new Gate(1);
  private readonly names: Set<string> = new Set();
  /** By wanted name and header. */
  private readonly files: Map<string, string> = new Map();
  private readonly count: RefusalCount = new RefusalCount();

  constructor(
    private readonly store: Store,
    private readonly precision: Precision,
  ) {}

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
    throw refused(
      `${this.count.describe(this.count.rows === 1 ? 'was' : 'were')}; all others are stored`,
      `They are in ${this.store.location}, with the causes in ${CAUSES}. Mend them and import that folder.`,
    );
  }

  close(): Promise<void> {
    return this.store.sync();
  }

  private save(wanted: string, header: Uint8Array, bytes: Uint8Array, rows: number, cause: string): Promise<void> {
    return this.turn.pass(async () => {
      const key = `${wanted}\n${Buffer.from(header).toString('latin1')}`;
      const known = this.files.get(key);
      // A table's name is that of its file, so a second file of one name gets a folder.
      const name = known ?? (this.names.has(wanted) ? `${this.names.size}/${wanted}` : wanted);
      this.files.set(key, name);
      await this.append(CAUSES, Buffer.from(`${name}: ${cause.replace(/[\r\n]+/g, ' ')}\n`));
      await this.append(name, known ? bytes : Buffer.concat([header, bytes]));
      this.count.add(rows, cause);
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
