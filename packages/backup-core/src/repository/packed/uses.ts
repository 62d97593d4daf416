import type { SchemaObject } from 'ajv';
import { type ByteRanges, uniteRanges } from '../../stores/byte-ranges.js';
import type { ByteRange } from '../../stores/store.js';
import { listSchema, objectSchema } from '../../util/json-schema.js';
import { PACK_PATTERN } from './names.js';

/** By pack, some of its bytes, as they are before encryption. A pack with no range is needed for its contents file. */
export type Uses = Readonly<Record<string, ByteRanges>>;

export const COUNT_SCHEMA: SchemaObject = { type: 'integer', minimum: 0, maximum: Number.MAX_SAFE_INTEGER };
export const PACK_SCHEMA: SchemaObject = { type: 'string', pattern: `^${PACK_PATTERN}$` };
export const RANGES_SCHEMA: SchemaObject = listSchema(objectSchema({ start: COUNT_SCHEMA, end: COUNT_SCHEMA }));
export const USES_SCHEMA: SchemaObject = {
  type: 'object',
  propertyNames: PACK_SCHEMA,
  additionalProperties: RANGES_SCHEMA,
};

const UNITE_EVERY = 1024;

/** Gathers the bytes that something needs. */
export class UsedBytes {
  private readonly packs: Map<string, ByteRange[]> = new Map();

  add(pack: string, range?: ByteRange): void {
    const ranges = this.packs.get(pack) ?? [];
    if (range && range.start < range.end) ranges.push(range);
    this.packs.set(pack, ranges.length % UNITE_EVERY === 0 ? uniteRanges(ranges) : ranges);
  }

  addAll(uses: Uses): void {
    for (const [pack, ranges] of Object.entries(uses)) {
      const known = this.packs.get(pack) ?? [];
      // Most backups use of a pack just what the last one did.
      const isSame =
        known.length === ranges.length &&
        ranges.every(({ start, end }, at) => start === known[at].start && end === known[at].end);
      this.packs.set(pack, isSame ? known : uniteRanges([...known, ...ranges]));
    }
  }

  /** Undefined if the pack is not needed at all. */
  of(pack: string): ByteRanges | undefined {
    const ranges = this.packs.get(pack);
    return ranges && uniteRanges(ranges);
  }

  toUses(): Uses {
    return Object.fromEntries([...this.packs].map(([pack, ranges]) => [pack, uniteRanges(ranges)]));
  }
}
