import type { Column } from '../model/column.js';
import { type DataType, isBytesType, isDataType } from '../model/data-type.js';
import { type Precision, PRECISIONS } from '../model/precision.js';
import { awaitedLater } from '../util/async.js';
import { refused, usage } from '../util/errors.js';
import { type Feature, featuresOf, isSupportedRelease } from './features.js';
import { checkStatus, isStatus, ServerError, STATUS } from './status.js';
import { addressOf, type Connection, type Endpoint } from './wire/connection.js';
import { connectAndAsk } from './wire/first-call.js';
import { OversizeError } from './wire/frames.js';
import {
  type Field,
  type Fields,
  itemsOf,
  ProtocolError,
  type Received,
  type Struct,
  structOf,
  thrift,
  thriftTextOf,
} from './wire/thrift.js';
import type { TlsSettings } from './wire/tls.js';
import { decodeTsBlocks, rowsOfBlock } from './wire/ts-block.js';

const PROTOCOL_V3 = 2;
/** The server's own time-out would end a long export, since it also counts the time that we take. */
const QUERY_TIMEOUT_MS = 365n * 86_400_000n;
const REPLY_BYTES = 1 << 20;
/** Nulls and runs take little room in a reply, and a slot each once decoded. */
const MOST_REPLY_CELLS = 1 << 19;
const FIRST_FETCH_ROWS = 64;
/** A text's size says little about the next one's, and only newer servers stop a reply at 8 MiB by themselves. */
const MOST_TEXT_ROWS = 1000;
const DEFAULT_FRAME_BYTES = 64 << 20;

export type Dialect = 'tree' | 'table';

export interface Login {
  readonly user: string;
  readonly password: string;
  readonly tls?: TlsSettings | undefined;
}

export interface ServerProperties {
  readonly version: string;
  readonly features: ReadonlySet<Feature>;
  readonly precision: Precision;
  /** The largest request that the server takes. */
  readonly frameBytes: number;
}

/** Some rows of a result. */
export interface ResultPage {
  /** The same array for all pages of a query. */
  readonly names: readonly string[];
  /** One for each name. */
  readonly columns: readonly Column[];
  /** The times of a tree query. Otherwise only its length, the number of rows, means anything. */
  readonly times: BigInt64Array;
}

/** What sessions learn about a server and share. */
export interface Paging {
  /** A reply was too large once, so ask for one page at a time. */
  cautious: boolean;
}

export interface OpenQuery {
  readonly sql: string;
  readonly begunMs: number;
}

/** A logged-in connection, for one request at a time. */
export class Session {
  /** The database that `use` last chose. */
  private database: string | undefined;
  /** The query that the server has not yet been told to close. */
  openQuery: OpenQuery | undefined;

  private constructor(
    readonly connection: Connection,
    readonly properties: ServerProperties,
    /** The first field of most requests. */
    readonly id: Field,
    private readonly statementId: Field,
    private readonly paging: Paging,
  ) {}

  static async open(
    endpoint: Endpoint,
    login: Login,
    dialect: Dialect,
    paging: Paging,
    signal: AbortSignal,
  ): Promise<Session> {
    const { connection, answer } = await connectAndAsk(endpoint, login.tls, signal);
    try {
      const properties = readProperties(structOf(answer), endpoint);
      const request = thrift.struct({
        1: thrift.i32(PROTOCOL_V3),
        2: thrift.bytes('UTC'),
        3: thrift.bytes(login.user),
        4: thrift.bytes(login.password),
        5: thrift.map({ version: 'V_1_0', sql_dialect: dialect }),
      });
      const opened = structOf(await connection.call('openSession', { 1: request }));
      checkStatus(opened[1]);
      const id = longField(opened[3]);
      const statementId = longField(await connection.call('requestStatementId', { 1: id }));
      return new Session(connection, properties, id, statementId, paging);
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** A call whose one argument is a structure, and whose answer is a status. */
  async request(name: string, fields: Fields): Promise<void> {
    checkStatus(await this.connection.call(name, { 1: thrift.struct(fields) }));
  }

  /** Runs a statement that gives no rows. */
  async execute(sql: string): Promise<void> {
    await this.start(sql, 1);
  }

  /** `database` is quoted. */
  async use(database: string): Promise<void> {
    if (this.database !== database) await this.execute(`use ${database}`);
    this.database = database;
  }

  /** The pages of a result, none empty. One reply is fetched ahead of the reader, and no more. */
  async *query(sql: string): AsyncGenerator<ResultPage> {
    this.openQuery = { sql, begunMs: performance.now() };
    const first = await this.start(sql, this.paging.cautious ? 1 : FIRST_FETCH_ROWS);
    const queryId = typeof first[2] === 'bigint' ? thrift.i64(first[2]) : undefined;
    const { names, places, blockTypes } = describeResult(first);
    const capsReplies = this.properties.features.has('capsReplies');
    const mostRows = !capsReplies && blockTypes.some((type) => type && isBytesType(type)) ? MOST_TEXT_ROWS : Infinity;
    let [blocks, more] = [blocksOf(first[13]), first[14] === true];
    let next: Promise<Struct> | undefined;
    try {
      for (;;) {
        next = more
          ? awaitedLater(
              this.fetch(
                sql,
                queryId,
                Math.min(mostRows, Math.ceil(MOST_REPLY_CELLS / (names.length + 1)), rowsPerReply(blocks)),
              ),
            )
          : undefined;
        const { times, columns } = decodeTsBlocks(blocks, blockTypes);
        if (times.length > 0) {
          if (!places.every((place) => place in columns)) throw new ProtocolError('a page lacks a column');
          yield { names, times, columns: places.map((place) => columns[place]) };
        }
        if (!next) return;
        const reply = await next;
        // Some versions answer for a query that they have dropped as if it had ended, but with no list of pages.
        if (reply[6] === undefined)
          throw new ServerError([{ code: STATUS.queryKilled, message: 'it dropped the query', part: 0 }]);
        [blocks, more] = [blocksOf(reply[6]), reply[7] === true];
      }
    } finally {
      await next?.catch(() => undefined);
      const close = { 1: this.id, 2: queryId, 3: this.statementId };
      if (queryId) await this.request('closeOperation', close).catch(() => this.connection.close());
      if (this.connection.isOpen) this.openQuery = undefined;
    }
  }

  private start(sql: string, rows: number): Promise<Struct> {
    return this.paged('executeStatementV2', {
      1: this.id,
      2: thrift.bytes(sql),
      3: this.statementId,
      4: thrift.i32(rows),
      5: thrift.i64(QUERY_TIMEOUT_MS),
    });
  }

  private fetch(sql: string, queryId: Field | undefined, rows: number): Promise<Struct> {
    return this.paged('fetchResultsV2', {
      1: this.id,
      2: thrift.bytes(sql.slice(0, 100)),
      3: thrift.i32(this.paging.cautious ? 1 : rows),
      4: queryId,
      5: thrift.bool(true),
      6: thrift.i64(QUERY_TIMEOUT_MS),
      7: this.statementId,
    });
  }

  private async paged(name: string, fields: Fields): Promise<Struct> {
    const reply = structOf(await this.connection.call(name, { 1: thrift.struct(fields) }));
    checkStatus(reply[1]);
    return reply;
  }
}

export function isOversize(error: unknown): boolean {
  return error instanceof OversizeError || isStatus(error, STATUS.frameTooLarge);
}

function blocksOf(received: Received | undefined): Buffer[] {
  const blocks = itemsOf(received);
  if (!blocks.every((block) => Buffer.isBuffer(block))) throw new ProtocolError('a page is not made of bytes');
  return blocks;
}

function longField(value: Received | undefined): Field {
  if (typeof value !== 'bigint') throw new ProtocolError('an id is missing');
  return thrift.i64(value);
}

function readProperties(properties: Struct, endpoint: Endpoint): ServerProperties {
  const version = thriftTextOf(properties[1]);
  if (!isSupportedRelease(version)) {
    throw usage(
      `${addressOf(endpoint)} is IoTDB ${version}, and this tool needs 1.2 or later`,
      'Upgrade it, or export it with the Java backup tool or with its own export-csv; this tool imports the files of both.',
    );
  }
  const precision = PRECISIONS.find((each) => each === thriftTextOf(properties[3]));
  if (!precision) throw new ProtocolError('it names no timestamp precision');
  return {
    version,
    features: featuresOf(version),
    precision,
    frameBytes: Number(properties[5] ?? 0) || DEFAULT_FRAME_BYTES,
  };
}

interface ResultShape {
  readonly names: readonly string[];
  /** For each name, its column in a block. */
  readonly places: readonly number[];
  readonly blockTypes: readonly (DataType | undefined)[];
}

function describeResult(reply: Struct): ResultShape {
  const names = itemsOf(reply[3]).map(thriftTextOf);
  const listed = itemsOf(reply[17]).map(Number);
  const byName = new Map(itemsOf(reply[9]).map((pair) => [thriftTextOf(itemsOf(pair)[0]), Number(itemsOf(pair)[1])]));
  const places = listed.length === names.length ? listed : names.map((name, index) => byName.get(name) ?? index);
  const blockTypes: (DataType | undefined)[] = [];
  itemsOf(reply[6]).forEach((received, index) => {
    const type = thriftTextOf(received);
    if (type === 'OBJECT') throw refused(`${names[index]} has the type OBJECT, which cannot be read back whole`);
    blockTypes[places[index]] = isDataType(type) ? type : undefined;
  });
  return { names, places, blockTypes };
}

/** How many rows like those of the last reply make a reply of the right size. */
function rowsPerReply(blocks: readonly Buffer[]): number {
  let [rows, bytes] = [0, 1];
  for (const block of blocks) {
    rows += rowsOfBlock(block);
    bytes += block.length;
  }
  return Math.max(1, Math.floor((REPLY_BYTES * rows) / bytes));
}
