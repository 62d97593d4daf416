import { type Table, tagSchemas } from '../../model/entity.js';
import type { RowKey } from '../../model/row-key.js';
import { between } from '../../model/time-set.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import { pause } from '../../util/retry.js';
import { OutdatedListing } from '../outdated-listing.js';
import type { Server } from '../server.js';
import { ServerError } from '../status.js';
import { whereClause } from '../time-filter.js';
import { describeTable, listTables } from './list-tables.js';
import { TableChanged } from './table-queries.js';
import { type Conditions, duringTimes, hasValue, sqlName, tagNames } from './table-sql.js';

/** A table that was created again, or whose change has not reached every node, looks unchanged. */
const MOST_IDLE_REPEATS = 3;
const REPEAT_AFTER_MS = 200;

/** A table as a job listed it, and what is left of that on a server whose schema may change. */
export class ChangingTable {
  /** The listed columns that are still there, and then any tag that was added. Undefined once it is dropped. */
  private present: Table | undefined;
  private givenBatches: number = 0;
  /** Of the rows that ended a batch: the last one, and the one with the latest time, which a TTL takes last. */
  private given: { readonly last: RowKey; readonly latest: RowKey } | undefined;

  constructor(
    private readonly server: Server,
    private readonly listed: Table,
    private readonly onDropped?: (column?: string) => void,
  ) {
    this.present = listed;
  }

  /**
   * Gives what `read` gives of the table as it is now, and calls it again after each change, when it must go on from
   * where it was. Its `conditions` leave out the devices with a value in an added tag, which the listed tags cannot name.
   */
  async *follow<T>(read: (present: Table, conditions: Conditions) => AsyncIterable<T>): AsyncGenerator<T> {
    const listedTags = tagNames(this.listed).length;
    for (let idleRepeats = 0; this.present;) {
      const before = this.present;
      try {
        const addedTags = tagNames(before).slice(listedTags);
        yield* read(
          before,
          addedTags.map((tag) => hasValue(tag, null)),
        );
        // A query on a table that is dropped ends early, and without an error.
        if (this.onDropped && this.givenBatches > 1 && (await this.hasLostGivenRows(before))) this.onDropped();
        return;
      } catch (error) {
        if (!(error instanceof TableChanged) && !(error instanceof ServerError && error.code === 'REFUSED'))
          throw error;
        if (await this.lookAgain(before)) continue;
        if (++idleRepeats > MOST_IDLE_REPEATS) throw error;
        await pause(REPEAT_AFTER_MS, this.server.signal);
      }
    }
  }

  /** For each batch of rows that is given out, with the key of its last row. */
  noteGiven(last: RowKey): void {
    const latest = this.given && this.given.latest.time > last.time ? this.given.latest : last;
    this.given = { last, latest };
    this.givenBatches++;
  }

  /**
   * For `read` to call once a query has answered, before it uses the answer. A query names no tag that it was not asked
   * for, and its devices are fixed when it starts, so only a look afterwards shows that none had another tag, and that
   * they are not those of a new table.
   */
  async confirmUnchanged(present: Table): Promise<void> {
    const now = await describeTable(this.server, present);
    if (tagNames(now).join() !== tagNames(present).join())
      throw new TableChanged(`the tags of ${present.name} changed`);
    if (!(await this.hasLostGivenRows(present))) return;
    const message = `${present.name} was emptied, or dropped and created again, while it was being read`;
    this.server.warn('SCHEMA_CHANGED', message);
    throw new OutdatedListing(
      message,
      'Run an export again with --resume, which reads it from its start. Before a copy, empty it on the target too.',
    );
  }

  /** A table has no id, so one that is created again with the same columns shows only by its rows. */
  private async hasLostGivenRows(present: Table): Promise<boolean> {
    if (!this.given) return false;
    for (const { time, tags } of new Set([this.given.latest, this.given.last])) {
      const device = tagNames(present).map((tag, index) => hasValue(tag, tags?.[index] ?? null));
      const where = whereClause(...device, ...duringTimes(this.server, present, between(time, time)));
      const sql = `select ${quoteIdentifier(present.timeColumn)} from ${sqlName(present)}${where}`;
      if ((await this.server.list(sql, 'table')).length > 0) return false;
    }
    return true;
  }

  /** Whether anything changed. */
  private async lookAgain(before: Table): Promise<boolean> {
    const { database, table } = before;
    const found = await listTables(
      this.server,
      (_, name) => name === table,
      (name) => name === database,
    );
    const present = found.length > 0 ? whatIsLeft(before, found[0]) : undefined;
    this.present = present;
    if (!present) {
      this.onDropped?.();
      return true;
    }
    const lost = before.columns.filter((column) => !present.columns.includes(column));
    for (const { name } of lost) this.onDropped?.(name);
    return lost.length > 0 || present.columns.length > before.columns.length;
  }
}

/** A tag can only be added, at the end. With any other difference in its keys, it is a new table under the old name. */
function whatIsLeft(before: Table, now: Table): Table | undefined {
  const [tags, tagsNow] = [tagSchemas(before), tagSchemas(now)];
  if (now.timeColumn !== before.timeColumn || tags.some(({ name }, index) => tagsNow.at(index)?.name !== name))
    return undefined;
  const declared = new Map(now.columns.map((column) => [column.name, column]));
  const kept = before.columns.filter(({ name, role }) => declared.has(name) && declared.get(name)?.role === role);
  return { ...before, columns: [...kept, ...tagsNow.slice(tags.length)] };
}
