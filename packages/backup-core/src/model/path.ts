import { betweenMarks } from '../util/between-marks.js';
import { usage } from '../util/errors.js';

const PLAIN_NODE = /^[\w\u2E80-\u9FFF]+$/;
/** What the server reads as a number: Java's literals, after any leading zeros. */
const NUMBER = /^(?:0+|0*[1-9]\d*(?:[lL]|(?:[eE]\d+)?[fFdD]?))$/;

const PLAIN_PATH = /^[a-zA-Z_]\w*(?:\.[a-zA-Z_]\w*)*$/;

/** One node as it was written. */
export interface WrittenNode {
  readonly text: string;
  /** Only outside backticks is `*` a wildcard. */
  readonly quoted: boolean;
}

/** Splits at the dots outside backticks. */
export function splitPath(path: string): WrittenNode[] {
  const node = /(?:`((?:[^`]|``)+)`|([^.`]+))(\.(?!$)|$)/y;
  const nodes: WrittenNode[] = [];
  do {
    const match = node.exec(path);
    if (!match) throw usage(`${path} is not a path`, 'Put dots between nodes, and backticks around an unusual one.');
    const quoted = match[0].startsWith('`');
    nodes.push({ text: quoted ? match[1].replaceAll('``', '`') : match[2], quoted });
  } while (node.lastIndex < path.length);
  return nodes;
}

/** The nodes of a path, without quotes. */
export function parsePath(path: string): string[] {
  return path.includes('`') ? splitPath(path).map((node) => node.text) : path.split('.');
}

/** A node as the server lists and stores it. Not always valid in SQL: `true` stays bare. */
export function formatNode(node: string): string {
  return PLAIN_NODE.test(node) && !NUMBER.test(node) ? node : betweenMarks(node, '`');
}

/** Why the server takes no node of this name, even in backticks. */
export function faultOfNode(node: string): string | undefined {
  if (/^time(?:stamp)?$/i.test(node)) return `the server keeps the name ${node} for itself`;
  if (node === '') return 'a name in a path cannot be empty';
  return /[\n\t]/.test(node) ? 'a name in a path cannot hold a line break or a tab' : undefined;
}

export function formatPath(nodes: readonly string[]): string {
  return nodes.map(formatNode).join('.');
}

/** A path as `formatPath` spells it. */
export function normalPath(path: string): string {
  return PLAIN_PATH.test(path) ? path : formatPath(parsePath(path));
}

export function seriesPath(device: string, measurement: string): string {
  return `${device}.${formatNode(measurement)}`;
}

/** The device and the measurement of a series' path. */
export function splitSeriesPath(path: string): [device: string, measurement: string] {
  if (!path.includes('`')) {
    const dot = path.lastIndexOf('.');
    return [path.slice(0, dot), path.slice(dot + 1)];
  }
  const nodes = parsePath(path);
  return [formatPath(nodes.slice(0, -1)), nodes[nodes.length - 1]];
}

/** Whether `path` is `ancestor` or lies below it. Both are spelled by `formatPath`. */
export function isWithin(path: string, ancestor: string): boolean {
  return path.startsWith(ancestor) && (path.length === ancestor.length || path[ancestor.length] === '.');
}

const TABLE_NAME = /^("(?:[^"]|"")+"|[^."]+)(?:\.("(?:[^"]|"")+"|[^."]+))?$/;

/** The one or two parts of `db.table`, either of which may stand in double quotes. Undefined if it is no such name. */
export function tableNameParts(text: string): WrittenNode[] | undefined {
  const match = TABLE_NAME.exec(text) as (string | undefined)[] | null;
  return match?.slice(1).flatMap((written) => {
    if (written === undefined) return [];
    const quoted = written.startsWith('"');
    return { text: quoted ? written.slice(1, -1).replaceAll('""', '"') : written, quoted };
  });
}
