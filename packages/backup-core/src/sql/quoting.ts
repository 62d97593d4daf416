import { parsePath } from '../model/path.js';
import { betweenMarks } from '../util/between-marks.js';

/** A string literal of either dialect. */
export function quoteText(text: string): string {
  return betweenMarks(text, "'");
}

/** A name of the table model. */
export function quoteIdentifier(name: string): string {
  return betweenMarks(name, '"');
}

/** A node of the tree in backticks, which SQL always takes. */
export function quoteNode(node: string): string {
  return betweenMarks(node, '`');
}

/** A path as SQL takes it, whatever its nodes are called. */
export function sqlPath(path: string): string {
  return ['root', ...parsePath(path).slice(1).map(quoteNode)].join('.');
}
