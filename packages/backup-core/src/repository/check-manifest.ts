import { FORMAT_NAMES } from '../formats/registry.js';
import { DATA_TYPES } from '../model/data-type.js';
import { PRECISIONS } from '../model/precision.js';
import type { FileRecord, ServerFile } from '../model/server-file.js';
import { type BackupError, damaged } from '../util/errors.js';
import { faultFinder, listSchema, objectSchema } from '../util/json-schema.js';
import { LIMITS } from '../util/limits.js';
import { isSafeName } from './folder/names.js';
import { type EntityRecord, FORMAT_VERSION, type Header, type Trailer } from './manifest.js';

// A checksum shows that a manifest is as it was written, not that this tool wrote it.

const text = { type: 'string' };
const count = { type: 'integer', minimum: 0, maximum: Number.MAX_SAFE_INTEGER };
const time = { ...text, pattern: String.raw`^-?\d{1,19}$` };
const format = { enum: FORMAT_NAMES };
const precision = { enum: PRECISIONS };

const FILE_FIELDS = { name: text, size: count, sha256: text };
const COLUMNS = listSchema({
  type: 'array',
  minItems: 2,
  items: [text, { enum: DATA_TYPES }, { enum: ['tag', 'attribute'] }],
});
const BLOCK = objectSchema({
  file: count,
  offset: count,
  length: { ...count, maximum: LIMITS.blockBytes },
  rows: { ...count, minimum: 1, maximum: LIMITS.blockRows },
  points: count,
  first: time,
  last: time,
  digest: text,
  shape: text,
});

const faultOfHeader = faultFinder(
  objectSchema(
    {
      iotdbBackup: { const: FORMAT_VERSION },
      id: text,
      started: text,
      job: text,
      format,
      settings: objectSchema({ precision }),
      selection: { type: 'object' },
    },
    { parent: objectSchema({ id: text, path: text }) },
  ),
);

const faultOfTrailer = faultFinder(
  objectSchema({ totals: objectSchema({ points: count }) }, { files: listSchema(objectSchema(FILE_FIELDS)) }),
);

const faultOfServerFile = faultFinder(
  objectSchema(
    {
      ...FILE_FIELDS,
      sentAs: text,
      database: text,
      partition: text,
      head: text,
      region: count,
      node: count,
      isSequence: { type: 'boolean' },
      version: count,
      points: count,
    },
    {
      first: time,
      last: time,
      pieces: text,
      summary: text,
      cut: objectSchema({ size: count, deviceBytes: count, bodyBytes: count }),
      deletions: objectSchema({ ...FILE_FIELDS, name: { ...text, pattern: String.raw`\.mods2?$` } }),
    },
  ),
);

const faultOfEntity = faultFinder({
  ...objectSchema(
    {
      kind: { enum: ['device', 'table', 'roster'] },
      name: text,
      grain: precision,
      columns: COLUMNS,
      files: listSchema(objectSchema(FILE_FIELDS, { format, columns: COLUMNS })),
      blocks: listSchema(BLOCK),
    },
    { extent: objectSchema({ first: time, last: time, points: count, least: count }, { expiredBefore: time }) },
  ),
  if: objectSchema({ kind: { enum: ['table', 'roster'] } }),
  then: objectSchema({ database: text, table: text, timeColumn: text }),
});

/** What a schema cannot say: each block lies within its file, and has no more cells than the limit. */
function faultOfBlocks({ blocks, files, columns }: EntityRecord): string | undefined {
  const at = blocks.findIndex(({ file: index, offset, length, rows }) => {
    const file = files.at(index);
    if (!file || offset > file.size - length) return true;
    return rows * Math.max(columns.length, file.columns?.length ?? 0) > LIMITS.blockCells;
  });
  return at === -1 ? undefined : `.blocks[${at}]`;
}

function malformedAt(fault: string, message: string): BackupError {
  return damaged(fault === '' ? message : `${message} (at ${fault.slice(1)})`);
}

function checkNames(files: readonly FileRecord[], place: string): void {
  const unsafe = files.find(({ name }) => !isSafeName(name));
  if (unsafe) throw damaged(`${place} names the file ${JSON.stringify(unsafe.name)}, which is not inside its folder`);
}

export function checkHeader(object: object, place: string): Header {
  const { iotdbBackup } = object as Partial<Header>;
  if (Number(iotdbBackup) > FORMAT_VERSION) {
    throw damaged(
      `${place} has format version ${String(iotdbBackup)}, and this release reads up to ${FORMAT_VERSION}`,
      'Use a newer release.',
    );
  }
  const fault = faultOfHeader(object);
  if (fault !== undefined) throw malformedAt(fault, `${place} does not begin as a manifest does`);
  return object as Header;
}

export function checkTrailer(object: object, place: string): Trailer {
  const fault = faultOfTrailer(object);
  if (fault !== undefined) throw malformedAt(fault, `${place} does not end as a manifest does`);
  checkNames((object as Partial<Trailer>).files ?? [], place);
  return object as Trailer;
}

export function checkServerFile(file: ServerFile, place: string): ServerFile {
  const fault = faultOfServerFile(file);
  if (fault !== undefined) throw malformedAt(fault, `${place} has a malformed record of a server's file`);
  checkNames(file.deletions ? [file, file.deletions] : [file], place);
  return file;
}

export function checkRecord(record: EntityRecord, place: string): EntityRecord {
  const fault = faultOfEntity(record) ?? faultOfBlocks(record);
  if (fault !== undefined)
    throw malformedAt(
      fault,
      `${place} has a record that is malformed or past a limit, for ${JSON.stringify(record.name)}`,
    );
  checkNames(record.files, place);
  return record;
}
