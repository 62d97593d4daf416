import { type DataType, TYPE_CODES } from '../../model/data-type.js';
import type { ColumnSchema } from '../../model/entity.js';
import { quoteNode, sqlPath } from '../../sql/quoting.js';
import { chunksOf, inLanes } from '../../util/async.js';
import { withPlace } from '../../util/errors.js';
import type { Server } from '../server.js';
import { isStatus, ServerError, STATUS } from '../status.js';
import { type Field, type Fields, thrift } from '../wire/thrift.js';

const SERIES_A_REQUEST = 2000;
/** The server has no request for several aligned devices, but commits those that wait together. */
const ALIGNED_AT_ONCE = 4;

export const ENCODING_CODES: Readonly<Partial<Record<string, number>>> = {
  PLAIN: 0,
  DICTIONARY: 1,
  RLE: 2,
  TS_2DIFF: 4,
  GORILLA_V1: 6,
  REGULAR: 7,
  GORILLA: 8,
  ZIGZAG: 9,
  CHIMP: 11,
  SPRINTZ: 12,
  RLBE: 13,
  CAMEL: 14,
};

export const COMPRESSOR_CODES: Readonly<Partial<Record<string, number>>> = {
  UNCOMPRESSED: 0,
  SNAPPY: 1,
  GZIP: 2,
  LZ4: 7,
  ZSTD: 8,
  LZMA2: 9,
};

export const DEFAULT_COMPRESSOR = 'LZ4';

/** The server's own defaults, which keep every value. Stated, because a server can be set to others that do not. */
export function exactEncoding(type: DataType): string {
  if (type === 'BOOLEAN') return 'RLE';
  if (type === 'FLOAT' || type === 'DOUBLE') return 'GORILLA';
  return type === 'TEXT' || type === 'STRING' || type === 'BLOB' ? 'PLAIN' : 'TS_2DIFF';
}

export interface NewSeries extends ColumnSchema {
  readonly encoding: string;
  readonly compressor: string;
  /** Only a series that is not aligned can have any. */
  readonly properties?: Readonly<Record<string, string>> | undefined;
}

export interface NewDevice {
  readonly name: string;
  readonly aligned: boolean;
  readonly series: readonly NewSeries[];
}

/** Gives the devices of which some series existed already: made by someone else, or by a request that was repeated. */
export async function createSeries(server: Server, devices: readonly NewDevice[]): Promise<string[]> {
  const raced = new Set<string>();
  const create = async (group: readonly NewDevice[]): Promise<void> => {
    try {
      const fields = group[0].aligned ? alignedFields(group[0]) : plainFields(group);
      const name = group[0].aligned ? 'createAlignedTimeseries' : 'createMultiTimeseries';
      await server.run((session) => session.request(name, { 1: session.id, ...fields }));
    } catch (error) {
      if (isStatus(error, STATUS.seriesExists, STATUS.aliasExists)) for (const { name } of group) raced.add(name);
      else if (group.length === 1 || !(error instanceof ServerError) || error.isPassing)
        throw withPlace(group[0].name, error);
      else for (const device of group) await create([device]);
    }
  };
  // Older servers take no empty alias, so series with one and without one go in different requests.
  const requests = [false, true].flatMap((hasAlias) =>
    requestsOf(
      devices.map((device) => ({
        ...device,
        series: device.series.filter(({ details }) => (details?.alias !== undefined) === hasAlias),
      })),
    ),
  );
  await inLanes(requests, ALIGNED_AT_ONCE, create);
  return [...raced];
}

function requestsOf(devices: readonly NewDevice[]): NewDevice[][] {
  const pieces = devices.flatMap((device) =>
    chunksOf(device.series, SERIES_A_REQUEST).map((series) => ({ ...device, series })),
  );
  const groups: NewDevice[][] = [];
  let room = 0;
  for (const piece of pieces.filter(({ aligned }) => !aligned)) {
    if (piece.series.length > room) {
      groups.push([]);
      room = SERIES_A_REQUEST;
    }
    groups[groups.length - 1].push(piece);
    room -= piece.series.length;
  }
  return [...groups, ...pieces.filter(({ aligned }) => aligned).map((piece) => [piece])];
}

/** Gives devices the series of the template that is set above them. */
export async function activateTemplates(server: Server, devices: readonly string[]): Promise<void> {
  if (devices.length === 0) return;
  try {
    const paths = thrift.bytesList(devices.map(sqlPath));
    await server.run((session) => session.request('createTimeseriesUsingSchemaTemplate', { 1: session.id, 2: paths }));
  } catch (error) {
    if (!isStatus(error, STATUS.templateInUse)) throw withPlace(devices[0], error);
  }
}

function declarations(series: readonly NewSeries[]): Field[] {
  return [
    thrift.i32List(series.map(({ type }) => TYPE_CODES[type])),
    thrift.i32List(series.map(({ encoding }) => ENCODING_CODES[encoding] ?? 0)),
    thrift.i32List(series.map(({ compressor }) => COMPRESSOR_CODES[compressor] ?? 0)),
  ];
}

function maps(
  series: readonly NewSeries[],
  pick: (each: NewSeries) => Readonly<Record<string, string>> | undefined,
): Field | undefined {
  return series.some(pick) ? thrift.mapList(series.map((each) => pick(each) ?? {})) : undefined;
}

function labels(series: readonly NewSeries[]): Record<'aliases' | 'tags' | 'attributes', Field | undefined> {
  const aliases = series.flatMap(({ details }) => (details?.alias === undefined ? [] : quoteNode(details.alias)));
  return {
    aliases: aliases.length > 0 ? thrift.bytesList(aliases) : undefined,
    tags: maps(series, ({ details }) => details?.tags),
    attributes: maps(series, ({ details }) => details?.attributes),
  };
}

function plainFields(devices: readonly NewDevice[]): Fields {
  const series = devices.flatMap((device) => device.series);
  const paths = devices.flatMap((device) =>
    device.series.map(({ name }) => `${sqlPath(device.name)}.${quoteNode(name)}`),
  );
  const [types, encodings, compressors] = declarations(series);
  const { aliases, tags, attributes } = labels(series);
  return {
    2: thrift.bytesList(paths),
    3: types,
    4: encodings,
    5: compressors,
    6: maps(series, (each) => each.properties),
    7: tags,
    8: attributes,
    9: aliases,
  };
}

function alignedFields({ name: device, series }: NewDevice): Fields {
  const [types, encodings, compressors] = declarations(series);
  const { aliases, tags, attributes } = labels(series);
  const names = thrift.bytesList(series.map(({ name }) => quoteNode(name)));
  return {
    2: thrift.bytes(sqlPath(device)),
    3: names,
    4: types,
    5: encodings,
    6: compressors,
    7: aliases,
    8: tags,
    9: attributes,
  };
}
