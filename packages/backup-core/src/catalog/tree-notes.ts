import type { SchemaObject } from 'ajv';
import type { SeriesDetails } from '../model/entity.js';
import { faultFinder } from '../util/json-schema.js';

const MARK = 'In the tree: ';

/** What a table has no place for, of the devices that it was made from. It is kept in the table's comments. */
export interface TreeNote extends SeriesDetails {
  /** Of the table: its devices were not aligned. */
  readonly aligned?: false;
  /** Of the table: how many nodes the databases of its devices had, with `root`. */
  readonly databaseNodes?: number;
  /** Of a column: its name with its capitals. */
  readonly name?: string;
  /** Of a FIELD: only some devices had this series. */
  readonly partial?: true;
  /** Of an ATTRIBUTE: the series had it as a tag. */
  readonly tag?: true;
}

const text = { type: 'string' };
const word = { type: 'string', pattern: '^[A-Z][A-Z0-9_]*$' };
const pairs: SchemaObject = { type: 'object', additionalProperties: text };

const findFault = faultFinder({
  type: 'object',
  additionalProperties: false,
  properties: {
    aligned: { const: false },
    databaseNodes: { type: 'integer', minimum: 2 },
    name: text,
    partial: { const: true },
    tag: { const: true },
    encoding: word,
    compressor: word,
    alias: text,
    tags: pairs,
    attributes: pairs,
    deadband: pairs,
  },
});

/** For spreading into a table or a column. A note that says nothing makes no comment. */
export function commentOf(note: TreeNote): { comment?: string } {
  const json = JSON.stringify(note);
  return json === '{}' ? {} : { comment: MARK + json };
}

/** Undefined for any other comment. */
export function noteIn(comment: string | undefined): TreeNote | undefined {
  if (!comment?.startsWith(MARK)) return undefined;
  try {
    const note: unknown = JSON.parse(comment.slice(MARK.length));
    return findFault(note) === undefined ? (note as TreeNote) : undefined;
  } catch {
    return undefined;
  }
}
