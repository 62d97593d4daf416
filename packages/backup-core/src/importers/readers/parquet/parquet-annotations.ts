import type { ParquetType, SchemaElement, SchemaTree } from 'hyparquet';

/** Annotations that mean the same kind of value, by their new and their old names, and the types that can hold it. */
interface ValueKind {
  readonly names: RegExp;
  readonly holders: readonly (ParquetType | undefined)[];
}

const KINDS: readonly ValueKind[] = [
  { names: /^(?:STRING|UTF8|ENUM|JSON|BSON)$/, holders: ['BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY'] },
  { names: /^DECIMAL$/, holders: ['INT32', 'INT64', 'BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY'] },
  { names: /^DATE$/, holders: ['INT32'] },
  { names: /^TIME(?:_|$)/, holders: ['INT32', 'INT64'] },
  { names: /^TIMESTAMP/, holders: ['INT64', 'INT96'] },
  { names: /^(?:INTEGER|U?INT_\d+)$/, holders: ['INT32', 'INT64'] },
  { names: /^(?:UUID|FLOAT16)$/, holders: ['FIXED_LEN_BYTE_ARRAY'] },
  { names: /^(?:LIST|MAP|MAP_KEY_VALUE)$/, holders: [undefined] },
];

function kindNamed(name: string | undefined): ValueKind | undefined {
  return KINDS.find(({ names }) => names.test(name ?? ''));
}

/**
 * Throws a plain error if a column's annotations contradict its type or each other. They decide what its bytes mean,
 * and no checksum covers them.
 */
export function checkAnnotations({ element, children }: Pick<SchemaTree, 'element' | 'children'>): void {
  const { type, converted_type: converted, logical_type: logical } = element;
  const kinds = [kindNamed(logical?.type), kindNamed(converted)].filter((kind) => kind !== undefined);
  const fitsType = kinds.every((kind) => kind === kinds[0] && kind.holders.includes(type));
  const needsEntries = converted === 'LIST' || converted === 'MAP';
  const hasEntries = children.length === 1 && children[0].element.repetition_type === 'REPEATED';
  if (!fitsType || !detailsAgree(element) || (needsEntries && !hasEntries)) {
    throw new Error(`the annotations of ${element.name} do not fit it`);
  }
}

function detailsAgree({ converted_type: converted, logical_type: logical, scale }: SchemaElement): boolean {
  switch (logical?.type) {
    case 'DECIMAL':
      return logical.precision > 0 && logical.scale >= 0 && logical.scale === (scale ?? logical.scale);
    case 'TIMESTAMP':
      // Nanoseconds have no old name, and some writers give them the nearest.
      return converted === undefined || logical.unit === 'NANOS' || converted.endsWith(logical.unit);
    case 'INTEGER':
      return converted === undefined || converted === `${logical.isSigned ? 'INT' : 'UINT'}_${logical.bitWidth}`;
    default:
      return true;
  }
}
