import { TextDecoder } from 'node:util';
import { Parser } from 'saxen';
import { BackupError, messageOf } from '../../../util/errors.js';
import { LIMITS } from '../../../util/limits.js';
import { damagedWorkbook, type WorkbookZip } from './zip-file.js';

/** A cell of Excel holds 32,767 characters. */
const LONGEST_TEXT = 1 << 20;
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** With their entities as they stand. */
export type Attributes = Partial<Record<string, string>>;

/** Elements are named without their prefixes, which differ from one writer to the next. */
export interface XmlHandler {
  open(name: string, attributes: () => Attributes): void;
  close?(name: string): void;
  text?(text: string): void;
}

/** The parser's own decoding loses the characters past U+FFFF. */
export function decodeXml(text: string): string {
  if (!/[&\r]/.test(text)) return text;
  return withLineFeeds(text).replace(
    /&(?:#(\d+|x[\da-fA-F]+)|(amp|lt|gt|quot|apos));/g,
    (_, code?: string, name = '') =>
      code === undefined ? ENTITIES[name as string] : String.fromCodePoint(Number(`0${code}`)),
  );
}

function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

function withoutPrefix(name: string): string {
  return name.includes(':') ? name.slice(name.indexOf(':') + 1) : name;
}

/** Parses XML that comes in pieces, in bounded memory. */
class PieceParser {
  private readonly parser: Parser;
  private decoder: TextDecoder | undefined;
  private rest: string = '';
  private depth: number = 0;
  private bytesSinceTag: number = 0;

  constructor(handler: XmlHandler) {
    this.parser = new Parser()
      .on('openTag', (name, attributes) => {
        if (++this.depth > LIMITS.nesting) throw new Error(`it is nested more than ${LIMITS.nesting} deep`);
        this.bytesSinceTag = 0;
        handler.open(withoutPrefix(name), attributes);
      })
      .on('closeTag', (name) => {
        this.depth--;
        handler.close?.(withoutPrefix(name));
      })
      .on('text', (text) => handler.text?.(decodeXml(text)))
      .on('cdata', (text) => handler.text?.(withLineFeeds(text)));
  }

  write(piece: Buffer): void {
    this.decoder ??= new TextDecoder(piece[0] === 0xff ? 'utf-16le' : 'utf8', { fatal: true });
    const xml = this.rest + this.decoder.decode(piece, { stream: true });
    // The parser would end a tag at a > in an attribute whose closing quote is in the next piece.
    const lastTag = Math.max(0, xml.lastIndexOf('<'));
    this.rest = xml.slice(lastTag);
    this.bytesSinceTag += piece.length;
    this.parser.write(xml.slice(0, lastTag));
    if (this.bytesSinceTag > 4 * LONGEST_TEXT) throw new Error('a text or a tag does not end');
  }

  end(): void {
    this.parser.write(this.rest).end();
  }
}

/** Parses a part a piece at a time. After each it gives the handler, so that the caller can take what that has gathered. */
export async function* parseInSteps<Handler extends XmlHandler>(
  zip: WorkbookZip,
  part: string,
  handler: Handler,
): AsyncGenerator<Handler> {
  const parser = new PieceParser(handler);
  try {
    for await (const piece of zip.read(part)) {
      parser.write(piece);
      yield handler;
    }
    parser.end();
  } catch (error) {
    throw error instanceof BackupError ? error : damagedWorkbook(`${part}: ${messageOf(error)}`);
  }
  yield handler;
}

export async function parseWhole(zip: WorkbookZip, part: string, handler: XmlHandler): Promise<void> {
  const steps = parseInSteps(zip, part, handler);
  while (!(await steps.next()).done);
}

/** Gathers the text of a cell or a shared string: a value, or runs in several fonts, without their phonetic hints. */
export class CellText {
  private gathered: string = '';
  private isInText: boolean = false;
  private isInHint: boolean = false;

  open(name: string): void {
    if (name === 'rPh') this.isInHint = true;
    this.isInText = (name === 'v' || name === 't') && !this.isInHint;
  }

  close(name: string): void {
    if (name === 'rPh') this.isInHint = false;
    this.isInText = false;
  }

  add(text: string): void {
    if (!this.isInText) return;
    this.gathered += text;
    if (this.gathered.length > LONGEST_TEXT) throw new Error(`a cell has over ${LONGEST_TEXT} characters`);
  }

  take(): string {
    const text = this.gathered;
    this.gathered = '';
    if (!text.includes('_x')) return text;
    // How a workbook writes the characters that XML cannot hold.
    return text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
  }
}
