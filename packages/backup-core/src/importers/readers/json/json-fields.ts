import type { BytePattern } from '../byte-pattern.js';
import { type Unwrap, WRAPPERS } from './extended-json.js';

/** A key at one place in the records of a file. All records that have it share this object. */
export class JsonField {
  /** With its quotes, as it was first written. */
  key: BytePattern | undefined = undefined;
  /** The key that came first in its object last time, and the one that followed it. Records mostly keep one order. */
  first: JsonField | undefined = undefined;
  next: JsonField | undefined = undefined;
  /** The number of the last object that had it. */
  lastObject: number = -1;
  /** Its cell in the layout of all fields, or -1. */
  place: number = -1;
  readonly unwrap: Unwrap | undefined;
  /** The keys of its objects, by their names and by a hash of their bytes. */
  byName: Map<string, JsonField> | undefined = undefined;
  byHash: Map<number, JsonField> | undefined = undefined;

  /** The one without a parent stands for the records themselves. */
  constructor(
    readonly id: number = 0,
    readonly name: string = '',
    readonly parent?: JsonField,
  ) {
    this.unwrap = WRAPPERS.get(name);
  }

  /** Its name, after those of the objects that it is nested in. */
  nodes(): string[] {
    return this.parent ? [...this.parent.nodes(), this.name] : [];
  }
}
