import path from 'node:path';
import type { DataFile, ServerFile } from '../../repository/manifest.js';
import { entitiesOfFile, STOCK_PLACES, wouldBeRounded } from '../../tsfiles/footer.js';
import { loadingStages, readChecked, storeOf } from '../../repository/read/server-files.js';
import { TargetEncodings } from '../../iotdb/restore/target-encodings.js';
import type { Server } from '../../iotdb/server.js';
import { declareStored, isUndeclared } from '../../iotdb/restore/files/declare-stored.js';
import { loadTsFile, type Upload } from '../../iotdb/restore/files/load-tsfile.js';
import { ORDINARY_HINT } from '../../iotdb/pipe/scope.js';
import { confirmLoaded, dropRevived, entitiesIn, holdsData } from '../../iotdb/restore/files/target.js';
import { collect, Gate, inLanes } from '../../util/async.js';
import type { Entity } from '../../model/entity.js';
import { refused, someOf, within } from '../../util/errors.js';
import type { Checkpoint, Sink, SinkContext } from '../../pipeline/sink.js';
import { filesInDoubt } from '../../iotdb/restore/files/loaded-files.js';
import { Pace } from './pace.js';
import type { SnapshotOrigin } from './snapshot-source.js';

/** Restores a snapshot: what an ordinary sink writes, and then the server's files. */
export class SnapshotRestore {
  private readonly declaring: Gate = new Gate(1);

  private constructor(
    private readonly server: Server,
    private readonly origin: SnapshotOrigin,
    private readonly lanes: number,
    /** What the server had declared in these databases before. */
    private readonly declared: readonly Entity[],
  ) {}

  /** Writes nothing. A loaded file overwrites without asking, so only an earlier run of this job may have left data. */
  static async plan(
    server: Server,
    origin: SnapshotOrigin,
    lanes: number,
    isResumed: boolean,
  ): Promise<SnapshotRestore> {
    const { precision, version } = server.properties;
    if (!server.isAtLeast(2)) throw refused(`IoTDB ${version} cannot load the files of a snapshot`, ORDINARY_HINT);
    if (precision !== origin.precision)
      throw refused(
        `the snapshot's files count time in ${origin.precision}, and the server in ${precision}`,
        ORDINARY_HINT,
      );
    await checkDecimalPlaces(server, origin);
    const occupied: string[] = [];
    let declared: Entity[] = [];
    for (const database of origin.snapshot.databases) {
      const entities = await entitiesIn(server, [database]);
      declared = declared.concat(entities);
      if (await holdsData(server, entities)) occupied.push(database);
    }
    if (occupied.length === 0 || isResumed) return new SnapshotRestore(server, origin, lanes, declared);
    throw refused(
      `a snapshot is restored only into databases with no data, and the server has some in ${someOf(occupied)}`,
      'Drop them, or finish an interrupted import with --resume. An ordinary export can be merged into a database in use.',
    );
  }

  /** `open` makes the sink of the schema and rows, whose last step sets TTL. */
  around(open: (context: SinkContext) => Sink, context: SinkContext, checkpoint: Checkpoint | undefined): Sink {
    const { totals, snapshot } = this.origin;
    const pace = new Pace(context.tally, totals, snapshot.maxRate);
    const sink = open({ ...context, tally: pace });
    let prepared = 0;
    return {
      write: async (slice) => {
        await sink.write(slice);
        prepared += slice.entities.length;
        // The backup is closed once its last slice is written.
        if (slice.entities.length === 0 || prepared < totals.entities) return;
        const entities = (await collect(this.origin.entities())).filter(({ kind }) => kind !== 'roster');
        await this.loadFiles(entities, pace, checkpoint);
        await dropRevived(this.server, [...snapshot.databases], [...this.declared, ...entities]);
        const least = new Map<string, number>();
        for await (const { name, extent } of snapshot.backup.records()) if (extent) least.set(name, extent.least);
        await confirmLoaded(this.server, entities, least);
      },
      async finish() {
        const outcome = await sink.finish();
        pace.settle(({ extent }) => extent?.points);
        return outcome;
      },
      close: () => sink.close(),
    };
  }

  /** Loading a file twice does no harm if all that beat it follow, so only a sequence file is ever passed over. */
  private async loadFiles(entities: readonly Entity[], pace: Pace, checkpoint: Checkpoint | undefined): Promise<void> {
    const { backup, files } = this.origin.snapshot;
    const keyOf = ({ sentAs }: ServerFile): string => `file ${sentAs}`;
    const [alone, chains] = loadingStages(files);
    const sequence = alone.flat();
    const marked = new Set(sequence.filter((file) => checkpoint?.get(keyOf(file))?.done));
    const unmarked = sequence.filter((file) => !marked.has(file));
    await inLanes(unmarked, this.lanes, async (file) => {
      await this.load(file, pace);
      checkpoint?.set(keyOf(file), { points: file.points, done: true });
    });
    // The checkpoint is saved from time to time, so others may have been loaded though it lacks the last marks.
    const others = chains.flat();
    const doubtful = new Set(await filesInDoubt(this.server, backup, entities, { sequence, others }, [...marked]));
    await inLanes(marked, this.lanes, (file) =>
      doubtful.has(file) ? this.load(file, pace) : pace.points(file.points, false, this.server.signal),
    );
    await inLanes(chains, this.lanes, async (chain) => {
      for (const file of chain) await this.load(file, pace);
    });
  }

  private async load(file: ServerFile, pace: Pace): Promise<void> {
    const { backup } = this.origin.snapshot;
    const { signal } = this.server;
    const upload = (name: string, part: DataFile, points: number): Upload => ({
      name,
      size: part.size,
      async *read() {
        for await (const chunk of readChecked(await storeOf(backup, part), part)) {
          await pace.bytes(chunk.length, signal);
          await pace.points((points * chunk.length) / part.size, true, signal);
          yield chunk;
        }
      },
    });
    const { deletions, database, sha256 } = file;
    const name = `${sha256.replace(/\W/g, '')}.tsfile`;
    const uploads = [
      ...(deletions && deletions.size > 0 ? [upload(name + path.extname(deletions.name), deletions, 0)] : []),
      upload(name, file, file.points),
    ];
    await this.loadDeclaring(file, uploads).catch((error: unknown) => {
      throw within(`${file.name} of ${database}`, error);
    });
  }

  /** A file may hold what the snapshot's schema lacks: made while it was taken, or dropped, which older servers mind. */
  private async loadDeclaring(file: ServerFile, uploads: readonly Upload[]): Promise<void> {
    const { server, origin } = this;
    for (const withDeleted of [false, true]) {
      try {
        await loadTsFile(server, file.database, uploads);
        return;
      } catch (error) {
        if (!isUndeclared(error)) throw error;
      }
      const stored = await entitiesOfFile(origin.snapshot.backup, file, withDeleted);
      await this.declaring.pass(() => declareStored(server, file.database, stored, origin.catalog));
    }
    await loadTsFile(server, file.database, uploads);
  }
}

/** An export keeps the files that a server with stock settings would not round. */
async function checkDecimalPlaces(server: Server, origin: SnapshotOrigin): Promise<void> {
  const { places } = (await TargetEncodings.read(server)).floatRules;
  if (places >= STOCK_PLACES) return;
  const { backup, files } = origin.snapshot;
  const entities = (await collect(origin.entities())).filter(({ kind }) => kind !== 'roster');
  const schema = new Map(entities.map((entity) => [entity.name, entity]));
  for (const file of files) {
    if (!(await wouldBeRounded(backup, file, schema, places))) continue;
    throw refused(
      `the server's float_precision of ${places} would round the RLE or TS_2DIFF floats of ${file.database}`,
      `Set it to ${STOCK_PLACES}, or restore an ordinary export, which can change their encoding.`,
    );
  }
}
