import path from 'node:path';
import type { Entity } from '../../../model/entity.js';
import { compareWriteOrder } from '../../../model/server-file.js';
import type { SinkContext } from '../../../pipeline/sink.js';
import type { StoredFile } from '../../../pipeline/whole-files.js';
import { openTsFile } from '../../../tsfiles/tsfile-reader.js';
import { collect, Gate, inLanes } from '../../../util/async.js';
import { appendTo, sumOf } from '../../../util/collections.js';
import { refused, withPlace } from '../../../util/errors.js';
import type { RestorePlan } from '../plan.js';
import { declareStored, isUndeclared } from './declare-stored.js';
import { loadTsFile, type Upload } from './load-tsfile.js';
import type { DatabaseLoad } from './plan-load.js';
import { confirmLoaded, dropRevived } from './target.js';

/**
 * An order of loading in which the last write to a point wins: the sequence files in any order, since they never
 * overlap, and then each chain of the others from first to last.
 */
export function loadingOrder<T extends Pick<StoredFile, 'record'>>(
  files: readonly T[],
): { sequence: T[]; chains: T[][] } {
  const sequence: T[] = [];
  const chains = new Map<string, T[]>();
  for (const file of files.toSorted((one, other) => compareWriteOrder(one.record, other.record))) {
    const { isSequence, region, partition } = file.record;
    if (isSequence) sequence.push(file);
    else appendTo(chains, `${region} ${partition}`, file);
  }
  return { sequence: sequence.sort((one, other) => other.record.size - one.record.size), chains: [...chains.values()] };
}

/** Loads the files of some databases. */
export class FileLoader {
  private readonly declaring: Gate = new Gate(1);
  private readonly files: readonly StoredFile[];
  private readonly entities: readonly Entity[];

  /**
   * `points` are what the files add to the tally, since their own statistics count overwritten points too. They are known
   * once the server has the schema and the other rows. Files are sent meanwhile, but not loaded.
   */
  constructor(
    private readonly plan: RestorePlan,
    private readonly loads: readonly DatabaseLoad[],
    private readonly points: Promise<number>,
    private readonly context: SinkContext,
  ) {
    this.files = loads.flatMap(({ files }) => files);
    this.entities = loads.flatMap(({ entities }) => entities);
  }

  async loadAll(lanes: number): Promise<void> {
    const { plan, loads, entities, context } = this;
    const bytes = sumOf(this.files, ({ record }) => record.size);
    let counted = 0;
    await this.loadFiles(lanes, async ({ record }) => {
      const own = Math.floor(((await this.points) * record.size) / bytes);
      counted += own;
      context.tally.moved(own, 0);
    });
    context.tally.moved((await this.points) - counted, 0);
    const names = loads.map(({ name }) => name);
    await dropRevived(plan.server, names, [...loads.flatMap(({ declared }) => declared), ...entities]);
    await confirmLoaded(plan.server, entities, new Map(loads.flatMap(({ leastPoints }) => [...leastPoints])));
  }

  private async loadFiles(lanes: number, onDone: (file: StoredFile) => Promise<void>): Promise<void> {
    const { sequence, chains } = loadingOrder(this.files);
    await inLanes(sequence, lanes, async (file) => {
      await this.load(file);
      await onDone(file);
    });
    await inLanes(chains, lanes, async (chain) => {
      for (const file of chain) {
        await this.load(file);
        await onDone(file);
      }
    });
  }

  private async load(file: StoredFile): Promise<void> {
    const { signal, tally, shortcut } = this.context;
    const { points } = this;
    const { record } = file;
    const name = `${record.sha256.replace(/\W/g, '')}.tsfile`;
    const ending = path.extname(record.deletions?.name ?? '');
    const lists = await file.readDeletions();
    const uploads = lists.map((list): Upload => ({ name: name + ending, size: list.length, read: () => [list] }));
    uploads.push({
      name,
      size: record.size,
      async *read() {
        for await (const chunk of file.read()) {
          await shortcut?.throttle?.(
            { bytes: chunk.length, points: (record.points * chunk.length) / record.size },
            signal,
          );
          tally.moved(0, chunk.length);
          yield chunk;
        }
        // Their own failure is the job's, and must not look like a fault of this upload that may pass.
        await points.catch(() => Promise.reject(refused('the schema was not restored')));
      },
    });
    await this.loadDeclaring(file, uploads).catch((error: unknown) => {
      throw withPlace(`${record.name} of ${record.database}`, error);
    });
  }

  /** A file may hold what the snapshot's schema lacks: made while it was taken, or dropped, which older servers mind. */
  private async loadDeclaring(file: StoredFile, uploads: readonly Upload[]): Promise<void> {
    const { server, origin } = this.plan;
    const { database } = file.record;
    for (const withDeleted of [false, true]) {
      try {
        await loadTsFile(server, database, uploads);
        return;
      } catch (error) {
        if (!isUndeclared(error)) throw error;
      }
      const stored = await entitiesOfFile(file, withDeleted);
      await this.declaring.pass(() => declareStored(server, database, stored, origin.catalog));
    }
    await loadTsFile(server, database, uploads);
  }
}

/** The devices and tables of a file. With `withDeleted`, also those that were dropped since. */
export async function entitiesOfFile(file: StoredFile, withDeleted: boolean): Promise<Entity[]> {
  const deletions = withDeleted ? [] : await file.readDeletions();
  return collect((await openTsFile(file.bytes, { database: file.record.database, deletions })).entities());
}
