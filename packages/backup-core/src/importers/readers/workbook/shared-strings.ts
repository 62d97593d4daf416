import { ByteWriter } from '../../../util/bytes.js';
import { LIMITS } from '../../../util/limits.js';
import { LimitError } from '../../rows/row-limits.js';
import { CellText, parseInSteps } from './xml-parts.js';
import { damagedWorkbook, type WorkbookZip } from './zip-file.js';

const TEXTS_PER_PAGE = 1024;

/** The texts that cells name by number. They are read only as far as cells have asked, and held as bytes. */
export class SharedStrings {
  /** Each starts with the end of each of its texts. */
  private readonly pages: Buffer[] = [];
  private readonly lastPage: ByteWriter = new ByteWriter();
  private readonly steps: AsyncGenerator | undefined;
  private count: number = 0;
  private bytes: number = 0;

  constructor(zip: WorkbookZip, part: string | undefined) {
    if (part === undefined) return;
    const text = new CellText();
    this.steps = parseInSteps(zip, part, {
      open: (name) => text.open(name),
      text: (piece) => text.add(piece),
      close: (name) => {
        text.close(name);
        if (name === 'si') this.add(text.take());
      },
    });
  }

  /** Reads on until it has this text, or there are no more. */
  async readUpTo(index: number): Promise<void> {
    while (this.steps && this.count <= index && !(await this.steps.next()).done);
  }

  at(index: number): string {
    if (!(Number.isInteger(index) && index >= 0 && index < this.count))
      throw damagedWorkbook('a cell names a text that is not there');
    const page = this.pages.at(Math.floor(index / TEXTS_PER_PAGE)) ?? this.lastPage.bytes;
    const place = index % TEXTS_PER_PAGE;
    const start = place === 0 ? 4 * TEXTS_PER_PAGE : page.readUInt32LE(4 * (place - 1));
    return page.toString('utf8', start, page.readUInt32LE(4 * place));
  }

  async close(): Promise<void> {
    await this.steps?.return(undefined);
  }

  private add(text: string): void {
    const { lastPage } = this;
    const place = this.count++ % TEXTS_PER_PAGE;
    if (place === 0) lastPage.clear().repeat(0, 4 * TEXTS_PER_PAGE);
    const start = lastPage.length;
    lastPage.utf8(text);
    lastPage.bytes.writeUInt32LE(lastPage.length, 4 * place);
    this.bytes += 4 + lastPage.length - start;
    if (this.bytes > LIMITS.workbookTextBytes) {
      throw new LimitError(
        `the different texts of the workbook take more than ${LIMITS.workbookTextBytes >> 20} MiB`,
        'Save the sheet as CSV, and import that.',
      );
    }
    if (place === TEXTS_PER_PAGE - 1) this.pages.push(Buffer.from(lastPage.written()));
  }
}
