import { posix } from 'node:path';
import { CsvEncoder, headerNames } from '../../formats/csv/csv-encoder.js';
import { nameForRecords } from '../../importers/folder/file-kinds.js';
import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import type { ErrorOutput } from '../../pipeline/sink.js';
import type { BadRecord } from '../../pipeline/source.js';
import { CAUSES } from '../../repository/folder/names.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import { isSecret } from '../../stores/encryption.js';
import type { Store } from '../../stores/store.js';
import { collect, Gate } from '../../util/async.js';
import { refused, usage } from '../../util/errors.js';
import { type RefusedFiles, refusedFilesIn, type RefusedText } from './refused-files.js';

/**
 * Keeps refused rows in a local folder that can be imported once they are mended. A resumed job goes through all
 * rows, so it finds them all again, and begins by deleting what the run before it saved.
 */
export async function openErrorOutput(store: Store, precision: Precision, isResumed: boolean): Promise<ErrorOutput> {
  for (const name of await earlierOutput(store, isResumed)) await store.delete(name);
  return new RefusedRows(store, precision);
}

/** For a dry run: saves nothing, and ends as the real run would. */
export async function countRefusedRows(store: Store, isResumed: boolean): Promise<ErrorOutput> {
  await earlierOutput(store, isResumed);
  const count = new RefusalCount();
  const add = (rows: number, cause: string): Promise<void> => {
    count.add(rows, cause);
    return Promise.resolve();
  };
  return {
    get hasRows() {
      return count.rows > 0;
    },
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
  if (names.length === 0) return [];
  const others = names.filter((name) => name !== CAUSES);
  const saved = isResumed && names.includes(CAUSES) ? await refusedFilesIn(store).savedEarlier(others) : undefined;
  if (saved?.length === others.length) return [...saved, CAUSES];
  throw usage(`--error-output ${store.location} is not empty`, 'Choose a new or empty folder.');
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
  private readonly files: RefusedFiles;
  private readonly count: RefusalCount = new RefusalCount();

  constructor(
    private readonly store: Store,
    private readonly precision: Precision,
  ) {
    this.files = refusedFilesIn(store);
  }

  get hasRows(): boolean {
    return this.count.rows > 0;
  }

  record({ file, line, cause, header, text }: BadRecord): Promise<void> {
    const trueName = nameForRecords(posix.basename(file), Buffer.concat([header, text.subarray(0, 1024)]));
    return this.save({ trueName, header, bytes: text, cause: `${file} line ${line}: ${cause}` }, 1);
  }

  rows(batch: Batch, cause: string): Promise<void> {
    const { entity } = batch;
    const encoder = new CsvEncoder({ precision: this.precision });
    const [time, ...columns] = headerNames(entity);
    const typed = entity.columns.map(
      ({ type, role }, index) => `${columns[index]}(${type}${role ? ` ${role.toUpperCase()}` : ''})`,
    );
    const header = encoder.header(entity, [time, ...typed]);
    return this.save({ trueName: fileNameOf(entity), header, bytes: encoder.block(batch), cause }, batch.times.length);
  }

  async finish(): Promise<void> {
    const { count, store } = this;
    if (count.rows === 0) return;
    await this.close();
    const advice = isSecret(store)
      ? 'They are encrypted as the source is. Open each file with age -d, mend them, and import the opened folder.'
      : 'Mend them and import that folder.';
    throw refused(
      `${count.describe(count.rows === 1 ? 'was' : 'were')}; all others are stored`,
      `They are in ${store.location}, with the causes in ${CAUSES}. ${advice}`,
    );
  }

  close(): Promise<void> {
    return this.turn.pass(() => this.files.close());
  }

  private save(text: RefusedText, rows: number): Promise<void> {
    return this.turn.pass(async () => {
      await this.files.add(text);
      this.count.add(rows, text.cause);
    });
  }
}

/** A device's path is in the header. A table is known by the name of its file alone. */
function fileNameOf(entity: Entity): string {
  if (entity.kind === 'device') return 'rows.csv';
  const parts = [entity.database, entity.table];
  const needsQuotes = parts.some((part) => /[."/]/.test(part));
  return `${(needsQuotes ? parts.map(quoteIdentifier) : parts).join('.')}.csv`;
}
