import type { SchemaObject } from 'ajv';
import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { damaged, usage } from '../../util/errors.js';
import { faultFinder, objectSchema } from '../../util/json-schema.js';
import { LIMITS } from '../../util/limits.js';
import { packJson, readJsonIfThere } from './json-files.js';
import { parseRecordName, recordFile, type RecordName, RECORDS, REPOSITORY_VERSION } from './names.js';
import { COUNT_SCHEMA, PACK_SCHEMA, type Uses, USES_SCHEMA } from './uses.js';

/** Where a piece of the index lies, and the digest of its text. */
export type PieceLink = readonly [pack: string, offset: number, length: number, digest: string];

/** Written last, and in the clear. The backup exists for as long as its record does. */
export interface RecordBody {
  readonly iotdbRepository: number;
  /** Its own, so that no other can stand in for it. */
  readonly name: string;
  readonly isEncrypted: boolean;
  /** The key in `keys/` that opens it, if a passphrase does. */
  readonly key?: string | undefined;
  readonly root: PieceLink;
  readonly uses: Uses;
}

export const PIECE_LINK_SCHEMA: SchemaObject = {
  type: 'array',
  minItems: 4,
  items: [PACK_SCHEMA, COUNT_SCHEMA, { ...COUNT_SCHEMA, maximum: LIMITS.blockBytes }, { type: 'string' }],
};

const faultOfVersion = faultFinder(objectSchema({ iotdbRepository: COUNT_SCHEMA }));
const faultOfRecord = faultFinder(
  objectSchema(
    {
      name: { type: 'string' },
      isEncrypted: { type: 'boolean' },
      root: PIECE_LINK_SCHEMA,
      uses: USES_SCHEMA,
    },
    { key: { type: 'string', pattern: '^[\\da-f]{16}$' } },
  ),
);

/** The names in one of a repository's folders that mean something. */
export async function listParsed<T>(root: Store, folder: string, parse: (name: string) => T | undefined): Promise<T[]> {
  return (await collect(root.at(folder).list())).flatMap((name) => parse(name) ?? []);
}

/** The oldest first. */
export async function listRecords(root: Store): Promise<RecordName[]> {
  const records = await listParsed(root, RECORDS, parseRecordName);
  return records.sort((one, other) => one.finishedMs - other.finishedMs || (one.run < other.run ? -1 : 1));
}

/** Undefined if it has been removed. */
export async function readRecord(root: Store, record: RecordName): Promise<RecordBody | undefined> {
  const name = recordFile(record);
  const body = await readJsonIfThere<RecordBody>(root, name, faultOfVersion);
  if (!body) return undefined;
  if (body.iotdbRepository > REPOSITORY_VERSION) {
    throw usage(
      `backup ${record.id} has format version ${body.iotdbRepository}, and this release reads up to ${REPOSITORY_VERSION}`,
      'Use a newer release.',
    );
  }
  if (faultOfRecord(body) !== undefined || body.name !== name) throw damaged(`${root.location}/${name} is malformed`);
  return body;
}

export async function writeRecord(
  root: Store,
  record: RecordName,
  body: Omit<RecordBody, 'iotdbRepository' | 'name'>,
): Promise<void> {
  const name = recordFile(record);
  await root.put(name, packJson({ iotdbRepository: REPOSITORY_VERSION, name, ...body } satisfies RecordBody));
  await root.sync();
}
