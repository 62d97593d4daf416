import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { damaged } from '../../../util/errors.js';
import { fingerprint } from '../../../util/fingerprint.js';
import { faultFinder } from '../../../util/json-schema.js';
import { PIECE_LINK_SCHEMA, type PieceLink } from '../records.js';

/** A list of JSON lines, cut into pieces where its content says, so that two backups share the pieces that are alike. */
export interface TreeLink {
  /** At 0 the piece has the lines. Above that, each of its lines is the link of a piece one level down. */
  readonly depth: number;
  readonly piece: PieceLink;
}

const LEAST_LINES = 16;
const ENDS_ONE_IN = 16;
const MOST_CHARACTERS = 64 << 10;

export class TreeWriter {
  /** Of all its lines. */
  characters: number = 0;
  private lines: string[] = [];
  private waiting: number = 0;
  private above: TreeWriter | undefined;

  constructor(private readonly store: (text: string) => Promise<PieceLink>) {}

  /** Whether a piece may end after the line depends on `key` alone. One call at a time. */
  async add(value: unknown, key: string): Promise<void> {
    const line = `${JSON.stringify(value)}\n`;
    this.lines.push(line);
    this.waiting += line.length;
    this.characters += line.length;
    const isEnd = this.lines.length >= LEAST_LINES && crc32(key) % ENDS_ONE_IN === 0;
    if (isEnd || this.waiting >= MOST_CHARACTERS) await this.passUp(key);
  }

  async finish(): Promise<TreeLink> {
    if (!this.above) return { depth: 0, piece: await this.store(this.lines.join('')) };
    if (this.lines.length > 0) await this.passUp('');
    const { depth, piece } = await this.above.finish();
    return { depth: depth + 1, piece };
  }

  private async passUp(key: string): Promise<void> {
    const piece = await this.store(this.lines.join(''));
    [this.lines, this.waiting] = [[], 0];
    this.above ??= new TreeWriter(this.store);
    // The key itself would end a piece on every level.
    await this.above.add(piece, fingerprint(key));
  }
}

const faultOfLink = faultFinder(PIECE_LINK_SCHEMA);

/** Gives the lines of one piece. */
export type LoadPiece = (piece: PieceLink) => Promise<object[]>;

export interface PieceVisitor {
  /** False passes over the piece and all below it. */
  enter(piece: PieceLink): boolean;
  /** Its lines have all been taken. */
  leave(piece: PieceLink): void;
}

/** The lines of a tree, a piece at a time. */
export async function* linesOfTree(
  { depth, piece }: TreeLink,
  load: LoadPiece,
  visitor?: PieceVisitor,
): AsyncGenerator<object[]> {
  if (visitor && !visitor.enter(piece)) return;
  const lines = await load(piece);
  if (depth === 0) yield lines;
  for (const link of depth === 0 ? [] : lines) {
    if (faultOfLink(link) !== undefined) throw damaged(`the index in the pack ${piece[0]} is malformed`);
    yield* linesOfTree({ depth: depth - 1, piece: link as PieceLink }, load, visitor);
  }
  visitor?.leave(piece);
}

export function digestOfBytes(bytes: string | Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex').slice(0, 32);
}
