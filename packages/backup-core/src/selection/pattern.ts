import { splitPath, tableNameParts, type WrittenNode } from '../model/path.js';
import { quoteNode } from '../sql/quoting.js';
import { betweenMarks } from '../util/between-marks.js';
import { usage } from '../util/errors.js';

/** Whether `text` is the pieces in order, with anything between them. */
function matchesPieces(pieces: readonly string[], text: string): boolean {
  if (pieces.length === 1) return text === pieces[0];
  const last = pieces[pieces.length - 1];
  let at = pieces[0].length;
  if (!text.startsWith(pieces[0])) return false;
  for (const piece of pieces.slice(1, -1)) {
    at = text.indexOf(piece, at);
    if (at === -1) return false;
    at += piece.length;
  }
  return text.length - at >= last.length && text.endsWith(last);
}

const ANY_DEPTH = '**';

/** One node of a pattern: `**`, or the text around each `*`. */
type Step = typeof ANY_DEPTH | readonly string[];

function stepOf({ text, quoted }: WrittenNode): Step {
  if (quoted) return [text];
  return text === ANY_DEPTH ? ANY_DEPTH : text.split('*');
}

/** A pattern of tree paths. `*` is any text within a node and `**` one or more nodes; `P.**` also matches `P`. */
export class PathPattern {
  /** The leading nodes that have no wildcard. */
  readonly prefix: readonly string[];
  private readonly steps: readonly Step[];

  constructor(readonly text: string) {
    const nodes = splitPath(text.trim());
    if (nodes[0].text.toLowerCase() !== 'root')
      throw usage(`the path ${text} does not start with root`, 'Try "root.database.**".');
    this.steps = [['root'], ...nodes.slice(1).map(stepOf)];
    const firstWild = this.steps.findIndex((step) => step === ANY_DEPTH || step.length > 1);
    this.prefix = this.steps.slice(0, firstWild === -1 ? undefined : firstWild).map((step) => step[0]);
  }

  matches(nodes: readonly string[]): boolean {
    // Nearly every pattern is a path and `**`, and is put to each device several times.
    if (this.isOpenEnd(this.prefix.length)) return this.prefix.every((node, at) => node === nodes[at]);
    return this.reach(nodes).some((step) => step === this.steps.length || this.isOpenEnd(step));
  }

  /**
   * The devices of which it can match a series. Undefined if it ends in `*` or `**`, which stand for devices alone: else
   * `root.a.*` would take the device `root.a` along with those below it.
   */
  ofDevicesAbove(): PathPattern | undefined {
    const nodes = splitPath(this.text.trim());
    const last = nodes[nodes.length - 1];
    if (nodes.length < 3 || (!last.quoted && /^\*+$/.test(last.text))) return undefined;
    const above = nodes.slice(0, -1).map(({ text, quoted }) => (quoted ? betweenMarks(text, '`') : text));
    return new PathPattern(above.join('.'));
  }

  /** Whether it matches the path, or could match one below it. */
  touches(nodes: readonly string[]): boolean {
    return this.reach(nodes).length > 0;
  }

  /** Whether it matches the path and everything below it. */
  covers(nodes: readonly string[]): boolean {
    return this.steps.at(-1) === ANY_DEPTH && this.matches(nodes);
  }

  /** Patterns for the server that together match all that this one does, and perhaps more. */
  toSql(): string[] {
    const nodes = this.steps.map((step, index) => {
      if (index === 0 || step === ANY_DEPTH) return index === 0 ? 'root' : step;
      return step.length > 1 ? '*' : quoteNode(step[0]);
    });
    const stem = nodes.at(-1) === ANY_DEPTH ? nodes.slice(0, -1) : [];
    return [nodes, stem].filter((each) => each.length > 1).map((each) => each.join('.'));
  }

  private isOpenEnd(step: number): boolean {
    return step === this.steps.length - 1 && this.steps[step] === ANY_DEPTH;
  }

  /** The steps that could come next after these nodes. */
  private reach(nodes: readonly string[]): number[] {
    let reached = [0];
    for (const node of nodes) {
      const next = new Set<number>();
      for (const index of reached) {
        const step = this.steps.at(index);
        if (step === ANY_DEPTH) next.add(index).add(index + 1);
        else if (step && matchesPieces(step, node)) next.add(index + 1);
      }
      reached = [...next];
    }
    return reached;
  }
}

/** A pattern that may choose series, and the devices that it would find them in. */
export interface SeriesPattern {
  readonly series: PathPattern;
  readonly devices: PathPattern;
}

/** Splits `db.table` or `db` at a dot outside double quotes. Names are lower-cased, as the server does. */
export function splitTableName(text: string): WrittenNode[] {
  const parts = tableNameParts(text.trim());
  if (!parts)
    throw usage(`${text} is not a table's name`, 'Write database.table, with double quotes around an unusual name.');
  return parts.map((part) => ({ ...part, text: part.text.toLowerCase() }));
}

/** A pattern of tables: `db.table`, or `db` for all of a database's. `*` is any text. */
export class TablePattern {
  private readonly database: readonly string[];
  private readonly table: readonly string[];

  constructor(readonly text: string) {
    const [database, table = ['', '']] = splitTableName(text).map((part) =>
      part.quoted ? [part.text] : part.text.split(/\*+/),
    );
    this.database = database;
    this.table = table;
  }

  matches(database: string, table: string): boolean {
    return this.touches(database) && matchesPieces(this.table, table);
  }

  touches(database: string): boolean {
    return matchesPieces(this.database, database);
  }

  covers(database: string): boolean {
    return this.touches(database) && this.table.join('*') === '*';
  }
}

/** Whether a name that the user typed is of the tree model. A table database called root is written `"root"`. */
export function isTreePath(text: string): boolean {
  return /^\s*root\./i.test(text);
}
