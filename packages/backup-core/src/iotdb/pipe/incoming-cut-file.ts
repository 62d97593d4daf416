import { createHash } from 'node:crypto';
import type { FileRecord, ServerFile, ServerFileCut } from '../../model/server-file.js';
import { covers } from '../../model/time-set.js';
import type { HashingWriter } from '../../stores/hashing-writer.js';
import { isInside, writeChosen } from '../../tsfiles/cut-file.js';
import { type Footer, readFooter, STOCK_PLACES, wouldBeRounded } from '../../tsfiles/footer.js';
import { unlessCode } from '../../util/errors.js';
import type { Cut } from './cut.js';
import {
  type IncomingFile,
  type IncomingFileContext,
  type PieceWriter,
  readFooterOf,
  rowFiguresOf,
  type SentFile,
  type TakenFile,
} from './incoming-file.js';
import { StagedFile } from './staged-file.js';

const COPY_BYTES = 4 << 20;

/**
 * For a database of which a part is chosen. A file waits on this machine until it is known what it holds, and only
 * chosen points go on to the store. A list of deletions names series and tags, so it is applied and never stored.
 */
export class IncomingCutFile implements IncomingFile {
  body: StagedFile | undefined;
  deletions: StagedFile | undefined;

  constructor(
    private readonly context: IncomingFileContext,
    private readonly cut: Cut,
    private readonly signal: AbortSignal,
  ) {}

  async createBody(): Promise<PieceWriter> {
    return (this.body = await StagedFile.create());
  }

  async createDeletions(): Promise<PieceWriter> {
    return (this.deletions = await StagedFile.create());
  }

  /** The copy must lack nothing that is chosen now, and hold nothing that is not. */
  async canReuse(held: ServerFile): Promise<boolean> {
    if (!held.cut || held.cut.deletions !== hashOf(await this.readDeletions())) return false;
    const { byTimes, bySchema } = this.cut.fingerprints;
    if ((held.cut.byTimes ?? byTimes) !== byTimes || (held.cut.bySchema ?? bySchema) !== bySchema) return false;
    return isInside(await this.context.store.open(held), held.database, this.cut);
  }

  async take(sent: SentFile, held: ServerFile | undefined): Promise<TakenFile> {
    if (held?.cut) return this.describe(held, sent, held.cut);
    const { database } = sent;
    const [body, deletions] = [this.body as StagedFile, await this.readDeletions()];
    const footer = await readFooter(body, { database, deletions }, this.cut.schema);
    const { deviceBytes, bodyBytes } = footer;
    const cut: ServerFileCut = { size: body.size, deviceBytes, bodyBytes, deletions: hashOf(deletions) };
    if (deletions.length === 0 && (await isInside(body, database, this.cut))) {
      const copy = await this.store((writer) => copyInto(writer, body));
      return { stored: { ...copy, ...sent, ...rowFiguresOf(footer), cut }, footer };
    }
    // Such floats would be rounded by a target however they are written again, and so must travel as rows.
    const isTooFine = await wouldBeRounded(body, database, this.cut.schema, STOCK_PLACES);
    const rewritten = isTooFine
      ? undefined
      : await this.rewrite(body, database, deletions).catch(unlessCode('DAMAGED'));
    if (!rewritten) {
      const extents = new Map([...footer.extents].filter(([name]) => this.cut.schema.has(name)));
      return { stored: undefined, footer: { ...footer, extents, intact: undefined } };
    }
    const { byTimes, bySchema } = this.cut.fingerprints;
    return this.describe(rewritten.record, sent, {
      ...cut,
      ...(this.losesTimes(footer) && { byTimes }),
      ...(rewritten.dependsOnSchema && { bySchema }),
    });
  }

  async close(): Promise<void> {
    await this.deletions?.close();
    await this.body?.close();
  }

  private async readDeletions(): Promise<Buffer[]> {
    return this.deletions?.size ? [await this.deletions.read(0, this.deletions.size)] : [];
  }

  private async rewrite(
    body: StagedFile,
    database: string,
    deletions: readonly Buffer[],
  ): Promise<{ record: FileRecord; dependsOnSchema: boolean }> {
    const { cut, signal } = this;
    let dependsOnSchema = false;
    const onEntity: Cut['dependsOnSchema'] = (stored, kept) => (dependsOnSchema ||= cut.dependsOnSchema(stored, kept));
    const request = { database, deletions, choice: cut, signal, onEntity };
    const record = await this.store((writer) => writeChosen(body, request, writer));
    return { record, dependsOnSchema };
  }

  private losesTimes({ extents }: Footer): boolean {
    return [...extents].some(([name, extent]) => {
      const entity = this.cut.schema.get(name);
      return entity !== undefined && !covers(this.cut.timesOf(entity), extent);
    });
  }

  private async store(fill: (writer: HashingWriter) => Promise<void>): Promise<FileRecord> {
    const writer = await this.context.store.create('.tsfile');
    try {
      await fill(writer);
      return await writer.close();
    } catch (error) {
      await this.context.store.discard(writer);
      throw error;
    }
  }

  private async describe(record: FileRecord, sent: SentFile, cut: ServerFileCut): Promise<TakenFile> {
    const file = { ...record, ...sent, cut };
    const footer = await readFooterOf(this.context, file);
    const { deviceBytes, bodyBytes } = cut;
    return { stored: { ...file, ...rowFiguresOf(footer) }, footer: { ...footer, deviceBytes, bodyBytes } };
  }
}

async function copyInto(writer: HashingWriter, file: StagedFile): Promise<void> {
  for (let start = 0; start < file.size; start += COPY_BYTES)
    await writer.write(await file.read(start, start + COPY_BYTES));
}

function hashOf(lists: readonly Buffer[]): string | undefined {
  return lists.length === 0 ? undefined : createHash('sha256').update(lists[0]).digest('hex');
}
