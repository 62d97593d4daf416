import { createHash } from 'node:crypto';
import type { FileRecord, ServerFileCut } from '../../model/server-file.js';
import { covers } from '../../model/time-set.js';
import type { HashingWriter } from '../../stores/hashing-writer.js';
import { isInside, writeChosen } from '../../tsfiles/cut-file.js';
import type { FileSummary } from '../../tsfiles/file-summary.js';
import { type Footer, footerOf } from '../../tsfiles/footer.js';
import { STOCK_PLACES, wouldBeRounded } from '../../tsfiles/rounding.js';
import { packSummary } from '../../tsfiles/pack-summary.js';
import { unlessCode } from '../../util/errors.js';
import type { Cut } from './cut.js';
import {
  type HeldCopy,
  type IncomingFile,
  type IncomingFileContext,
  type PieceWriter,
  rowFiguresOf,
  type SentFile,
  summarise,
  type TakenFile,
} from './incoming-file.js';
import { StagedFile } from '../../stores/staged-file.js';

const PURPOSE = { doing: "hold a server's file for cutting", room: "several of the server's largest files" };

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
    return (this.body = await StagedFile.create(PURPOSE));
  }

  async createDeletions(): Promise<PieceWriter> {
    return (this.deletions = await StagedFile.create(PURPOSE));
  }

  /** The copy must lack nothing that is chosen now, and hold nothing that is not. */
  async canReuse({ file: { cut }, summary }: HeldCopy): Promise<boolean> {
    if (!cut || cut.deletions !== hashOf(await this.readDeletions())) return false;
    const { bySelection, byTimes, bySchema } = this.cut.fingerprints;
    if ((cut.bySelection ?? bySelection) !== bySelection) return false;
    if ((cut.byTimes ?? byTimes) !== byTimes || (cut.bySchema ?? bySchema) !== bySchema) return false;
    return isInside(summary, this.cut) && (cut.bySchema !== undefined || !this.cut.choosesDevicesIn(summary));
  }

  async take(sent: SentFile, held: HeldCopy | undefined): Promise<TakenFile> {
    if (held?.file.cut)
      return this.describe({ ...held.file, ...sent, cut: held.file.cut }, held.summary, held.file.summary);
    const { database } = sent;
    const [body, deletions] = [this.body as StagedFile, await this.readDeletions()];
    const summary = await summarise(this.context, body, database);
    const footer = footerOf(summary, [], this.cut.schema);
    const { deviceBytes, bodyBytes } = footer;
    const cut: ServerFileCut = { size: body.size, deviceBytes, bodyBytes, deletions: hashOf(deletions) };
    if (deletions.length === 0 && isInside(summary, this.cut) && !this.cut.choosesDevicesIn(summary)) {
      const copy = await this.store((writer) => copyInto(writer, body));
      return this.describe({ ...copy, ...sent, cut }, summary);
    }
    // Such floats would be rounded by a target however they are written again, and so must travel as rows.
    const isTooFine = wouldBeRounded(summary, this.cut.schema, STOCK_PLACES);
    const rewritten = isTooFine
      ? undefined
      : await this.rewrite(body, database, deletions).catch(unlessCode('DAMAGED'));
    if (!rewritten) {
      const extents = new Map([...footer.extents].filter(([name]) => this.cut.schema.has(name)));
      return { stored: undefined, footer: { ...footer, extents, intact: undefined } };
    }
    const { bySelection, byTimes, bySchema } = this.cut.fingerprints;
    const { record, dependsOnSchema } = rewritten;
    const reasons = { bySelection, ...(this.losesTimes(footer) && { byTimes }), ...(dependsOnSchema && { bySchema }) };
    const ofCopy = await summarise(this.context, await this.context.store.open(record), database);
    return this.describe({ ...record, ...sent, cut: { ...cut, ...reasons } }, ofCopy);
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

  /** `summary` is that of the stored copy. */
  private describe(
    file: FileRecord & SentFile & { readonly cut: ServerFileCut },
    summary: FileSummary,
    packed: string = packSummary(summary),
  ): TakenFile {
    const { deviceBytes, bodyBytes } = file.cut;
    const footer = { ...footerOf(summary, [], this.context.schema), deviceBytes, bodyBytes };
    return { stored: { ...file, ...rowFiguresOf(footer), summary: packed }, footer };
  }
}

async function copyInto(writer: HashingWriter, file: StagedFile): Promise<void> {
  for (let start = 0; start < file.size; start += COPY_BYTES)
    await writer.write(await file.read(start, start + COPY_BYTES));
}

function hashOf(lists: readonly Buffer[]): string | undefined {
  return lists.length === 0 ? undefined : createHash('sha256').update(lists[0]).digest('hex');
}
