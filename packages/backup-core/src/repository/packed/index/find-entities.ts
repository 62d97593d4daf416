import { RecentMap } from '../../../util/recent-map.js';
import type { NameFilter } from '../../read/backup-part.js';
import type { PieceLink } from '../records.js';
import type { BlockLine, DeclarationLine, EndLine, IndexRoot } from './index-lines.js';
import { linesOfTree, type LoadPiece, type PieceVisitor, type TreeLink } from './piece-tree.js';

/** Each takes about 150 bytes. */
const MOST_PIECES = 100_000;

/** By its digest: how many entities end in a piece, or in the pieces below it. */
type Counts = RecentMap<string, number>;

interface KnownPieces {
  /** Only those that have no wanted entity. */
  readonly declarations: Counts;
  readonly blocks: Counts;
}

/** Backups share most pieces, so what a filter has met in one serves for all that it is put to. */
const knownByFilter = new WeakMap<NameFilter, KnownPieces>();

export interface EntityLines {
  readonly declaration: DeclarationLine;
  readonly blocks: readonly BlockLine[];
  /** Undefined if the index is malformed. */
  readonly end: EndLine | undefined;
}

/** The lines of all entities, or of those that a filter wants. Pieces that are known to have none are not read. */
export async function* findEntities(
  root: Pick<IndexRoot, 'declarations' | 'blocks'>,
  load: LoadPiece,
  isWanted: NameFilter | undefined,
): AsyncGenerator<EntityLines> {
  const known = isWanted && knownPiecesOf(isWanted);
  const declarations = new Walk(root.declarations, load, known?.declarations, () => true);
  let wanted = 0;
  // The lines after a piece's last end belong to the next entity.
  const blocks: Walk = new Walk(root.blocks, load, known?.blocks, (count) => blocks.passed + count < wanted);
  const blockLines = blocks.lines();
  for await (const line of declarations.lines()) {
    if (!('kind' in line)) continue;
    const declaration = line as DeclarationLine;
    wanted = declarations.passed++;
    if (isWanted && !isWanted(declaration)) continue;
    declarations.forgetOpenPieces();
    const own: BlockLine[] = [];
    let end: EndLine | undefined;
    while (!end) {
      const next = await blockLines.next();
      if (next.done) break;
      const isOwn = blocks.passed === wanted;
      if (!Array.isArray(next.value)) blocks.passed++;
      if (isOwn && Array.isArray(next.value)) own.push(next.value as unknown as BlockLine);
      else if (isOwn) end = next.value as EndLine;
    }
    yield { declaration, blocks: own, end };
  }
}

function knownPiecesOf(filter: NameFilter): KnownPieces {
  const known = knownByFilter.get(filter) ?? {
    declarations: new RecentMap(MOST_PIECES),
    blocks: new RecentMap(MOST_PIECES),
  };
  knownByFilter.set(filter, known);
  return known;
}

/** Goes through a tree, notes how many entities each piece has, and leaps over pieces whose count is known. */
class Walk implements PieceVisitor {
  /** Whoever takes the lines adds each entity that ends. */
  passed: number = 0;
  /** What `passed` was when each open piece was entered. */
  private readonly starts: Map<PieceLink, number> = new Map();

  constructor(
    private readonly tree: TreeLink,
    private readonly load: LoadPiece,
    private readonly counts: Counts | undefined,
    private readonly mayLeap: (count: number) => boolean,
  ) {}

  async *lines(): AsyncGenerator<object> {
    for await (const lines of linesOfTree(this.tree, this.load, this)) yield* lines;
  }

  enter(piece: PieceLink): boolean {
    const count = this.counts?.get(piece[3]);
    const leaps = count !== undefined && this.mayLeap(count);
    if (leaps) this.passed += count;
    else this.starts.set(piece, this.passed);
    return !leaps;
  }

  leave(piece: PieceLink): void {
    const start = this.starts.get(piece);
    if (start !== undefined) this.counts?.set(piece[3], this.passed - start);
    this.starts.delete(piece);
  }

  /** The pieces that hold the present line get no count, and so are always read. */
  forgetOpenPieces(): void {
    this.starts.clear();
  }
}
