import { damaged } from '../../../util/errors.js';
import { parseIsoTime } from '../../../model/iso-time.js';
import { timeZone } from '../../../model/time-zone.js';
import { base64Bytes, cellText } from '../../values/cell-conversion.js';
import { JSON_HINT } from './json-parser.js';
import type { Tree } from '../../rows/nested-rows.js';
import { PLAIN_NUMBER } from '../../values/number-spellings.js';
import { type Cell, excerpt, textCell } from '../../rows/rows.js';

const UTC = timeZone('Z');
/** JSON has only strings for these, so they are left to the column to decide. */
const MAY_BE_TYPED = /^(?:NaN|-?Infinity|\d{4}-\d\d-\d\d(?:[T ]\d\d:[-+:.\dZ]+)?)$/;

function textOf(tree: Tree | undefined): string {
  return tree === undefined || tree === null || Array.isArray(tree) || tree instanceof Map ? '' : cellText(tree);
}

function integerOf(tree: Tree | undefined, bits: number): bigint | undefined {
  const text = textOf(tree instanceof Map ? tree.get('$numberLong') : tree);
  return /^-?\d{1,19}$/.test(text) && BigInt.asIntN(bits, BigInt(text)) === BigInt(text) ? BigInt(text) : undefined;
}

/** By key: the cell that one of MongoDB's wrappers holds, or undefined if it is malformed. */
const WRAPPERS: ReadonlyMap<string, (inner: Tree) => Cell | undefined> = new Map<
  string,
  (inner: Tree) => Cell | undefined
>([
  ['$oid', (inner) => textCell(textOf(inner))],
  ['$uuid', (inner) => textCell(textOf(inner))],
  ['$symbol', (inner) => textCell(textOf(inner))],
  ['$undefined', () => null],
  ['$numberDecimal', (inner) => (PLAIN_NUMBER.test(textOf(inner)) ? textOf(inner) : undefined)],
  [
    '$numberDouble',
    (inner) => (PLAIN_NUMBER.test(textOf(inner)) ? { type: 'DOUBLE', value: Number(textOf(inner)) } : undefined),
  ],
  [
    '$numberInt',
    (inner) => {
      const value = integerOf(inner, 32);
      return value === undefined ? undefined : { type: 'INT32', value: Number(value) };
    },
  ],
  [
    '$numberLong',
    (inner) => {
      const value = integerOf(inner, 64);
      return value === undefined ? undefined : { type: 'INT64', value };
    },
  ],
  [
    '$date',
    (inner) => {
      const ms = integerOf(inner, 64);
      const nanos = ms === undefined ? parseIsoTime(textOf(inner), UTC) : ms * 1_000_000n;
      return nanos === undefined ? undefined : { type: 'INSTANT', nanos };
    },
  ],
  [
    '$binary',
    (inner) => {
      const value = base64Bytes(textOf(inner instanceof Map ? (inner.get('base64') ?? '?') : inner));
      return value && { type: 'BLOB', value };
    },
  ],
]);

/** Replaces, in place, the wrappers of MongoDB Extended JSON and the strings that may stand for something else. */
export function interpret(tree: Tree): Tree {
  if (Array.isArray(tree)) return tree.map(interpret);
  if (!(tree instanceof Map)) return typeof tree === 'object' && MAY_BE_TYPED.test(textOf(tree)) ? textOf(tree) : tree;
  for (const [key, inner] of tree) {
    const unwrap = key.startsWith('$') && tree.size === (tree.has('$type') ? 2 : 1) ? WRAPPERS.get(key) : undefined;
    const value = unwrap ? unwrap(inner) : interpret(inner);
    if (value === undefined) throw damaged(`${excerpt(textOf(inner))} is not a ${key}`, JSON_HINT);
    if (unwrap) return value;
    tree.set(key, value);
  }
  return tree;
}
