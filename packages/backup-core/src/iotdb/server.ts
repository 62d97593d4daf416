import { setMaxListeners } from 'node:events';
import { type Value, valueAt } from '../model/column.js';
import { BackupError } from '../model/errors.js';
import { Backoff } from '../model/retry.js';
import {
  type Dialect,
  isOversize,
  type Login,
  type Page,
  type Paging,
  type ServerProperties,
  Session,
} from './session.js';
import { isStatus, ServerError, STATUS } from './status.js';
import { addressOf, type Endpoint, LinkError, SilenceError } from './wire/connection.js';

const FIRST_SILENCE_MS = 30_000;
/** A request that gets no answer is repeated with twice the patience, up to this many times the first. */
const SILENCE_GROWTH = 64;

export interface ServerSettings extends Login {
  /** Nodes of one cluster. The next is tried when one fails. */
  readonly endpoints: readonly Endpoint[];
  /** How long a fault may last before it ends the job. */
  readonly patienceMs: number;
}

/** A row of a listing, by column name. */
export type Row = Readonly<Record<string, Value | undefined>>;

/** An IoTDB cluster: lends sessions, and repeats work that a passing fault broke. Callers bound how many they use. */
export class Server {
  /** Called when a connection breaks, which may mean that the server restarted. */
  onLinkLost: (() => void) | undefined;
  properties!: ServerProperties;
  /** Tells clusters apart: its id where the server gives one, else its address. */
  identity!: string;
  private readonly idle: Record<Dialect, Session[]> = { tree: [], table: [] };
  private readonly paging: Paging = { cautious: false };
  private readonly firstSilenceMs: number;
  private silenceMs: number;
  private preferred: number = 0;
  private isClosed: boolean = false;

  private constructor(
    readonly settings: ServerSettings,
    readonly signal: AbortSignal,
  ) {
    this.silenceMs = this.firstSilenceMs = Math.max(2000, Math.min(FIRST_SILENCE_MS, settings.patienceMs / 4));
  }

  /** Fails at once if no node lets us in. Aborting `signal` closes every connection, and so every query. */
  static async connect(settings: ServerSettings, signal: AbortSignal): Promise<Server> {
    setMaxListeners(0, signal);
    const server = new Server(settings, signal);
    const session = await server.open('tree');
    server.properties = session.properties;
    server.release('tree', session);
    try {
      server.identity = await server.askIdentity();
    } catch (error) {
      server.close();
      throw error;
    }
    return server;
  }

  get address(): string {
    return this.settings.endpoints.map(addressOf).join(',');
  }

  /** Whether the server's version is this one or later. */
  isAtLeast(...version: number[]): boolean {
    const own = this.properties.version.split('.').map((part) => parseInt(part, 10));
    const differs = version.findIndex((part, index) => part !== own[index]);
    // A build without a number, such as UNKNOWN, counts as new.
    return differs === -1 || !(own[differs] < version[differs]);
  }

  get hasTables(): boolean {
    return this.isAtLeast(2);
  }

  /** Lends a session to `work`, again after each passing fault, so `work` must be safe to repeat. */
  async run<T>(work: (session: Session) => Promise<T>, dialect: Dialect = 'tree'): Promise<T> {
    let result: T | undefined;
    const once = async function* (session: Session): AsyncGenerator<T> {
      yield await work(session);
    };
    for await (result of this.stream(once, dialect));
    return result as T;
  }

  /**
   * As `run`, for a reader: after a fault `open` is called again, and must go on from what it last yielded.
   * An error that `handledByCaller` claims is thrown at once.
   */
  async *stream<T>(
    open: (session: Session) => AsyncIterable<T>,
    dialect: Dialect = 'tree',
    handledByCaller?: (error: unknown) => boolean,
  ): AsyncGenerator<T> {
    const backoff = new Backoff({
      patienceMs: this.settings.patienceMs,
      signal: this.signal,
      isPassing: (error) => this.isPassing(error),
    });
    for (;;) {
      let session: Session | undefined;
      try {
        session = this.takeIdle(dialect) ?? (await this.open(dialect));
        session.connection.silenceMs = this.silenceMs;
        for await (const item of open(session)) {
          backoff.progressed();
          yield item;
        }
        return;
      } catch (error) {
        if (session) this.learnFrom(error, session, backoff);
        if (handledByCaller?.(error)) throw error;
        await backoff.pauseAfter(error);
      } finally {
        if (session) this.release(dialect, session);
      }
    }
  }

  /** Runs a statement that gives no rows. After a fault it may run twice. */
  execute(sql: string, dialect: Dialect = 'tree'): Promise<void> {
    return this.run((session) => session.execute(sql), dialect);
  }

  /** All rows of a short listing. */
  list(sql: string, dialect: Dialect = 'tree'): Promise<Row[]> {
    return this.run(async (session) => {
      const rows: Row[] = [];
      for await (const page of session.query(sql)) rows.push(...rowsOfPage(page));
      return rows;
    }, dialect);
  }

  /** Closes idle connections now, and any other as its work ends. */
  close(): void {
    this.isClosed = true;
    for (const sessions of Object.values(this.idle))
      for (const session of sessions.splice(0)) session.connection.close();
  }

  private isPassing(error: unknown): boolean {
    if (isOversize(error) && !this.paging.cautious) return (this.paging.cautious = true);
    return error instanceof LinkError || (error instanceof ServerError && error.isPassing);
  }

  private learnFrom(error: unknown, session: Session, backoff: Backoff): void {
    if (error instanceof SilenceError && this.silenceMs < this.firstSilenceMs * SILENCE_GROWTH) {
      // The server let us in, so the request may only be slow. If the next login fails too, the fault counts.
      this.silenceMs *= 2;
      backoff.progressed();
    }
    if (error instanceof LinkError || isStatus(error, STATUS.notLoggedIn)) {
      session.connection.close();
      for (const sessions of Object.values(this.idle)) for (const each of sessions.splice(0)) each.connection.close();
      this.onLinkLost?.();
    } else if (error instanceof ServerError && error.isPassing && this.settings.endpoints.length > 1) {
      session.connection.close();
      this.preferred =
        (this.settings.endpoints.indexOf(session.connection.endpoint) + 1) % this.settings.endpoints.length;
    }
  }

  private takeIdle(dialect: Dialect): Session | undefined {
    for (let session; (session = this.idle[dialect].pop());) {
      if (session.connection.isOpen) return session;
      this.onLinkLost?.();
    }
    return undefined;
  }

  private release(dialect: Dialect, session: Session): void {
    if (this.isClosed) session.connection.close();
    else if (session.connection.isOpen) this.idle[dialect].push(session);
  }

  private async open(dialect: Dialect): Promise<Session> {
    const { endpoints } = this.settings;
    for (let tried = 0, index = this.preferred; ; index = (index + 1) % endpoints.length) {
      try {
        const session = await Session.open(endpoints[index], this.settings, dialect, this.paging, this.signal);
        if (endpoints.length > 1) await this.checkSameCluster(session, dialect);
        this.preferred = index;
        return session;
      } catch (error) {
        if (!(error instanceof LinkError) || ++tried === endpoints.length) throw error;
      }
    }
  }

  private async askIdentity(): Promise<string> {
    return (await this.run((session) => clusterIdOf(session))) ?? this.address;
  }

  /** Failing over to another cluster would mix the data of two. */
  private async checkSameCluster(session: Session, dialect: Dialect): Promise<void> {
    const known = this.identity as string | undefined;
    if (known === undefined || known === this.address) return;
    try {
      const id = await clusterIdOf(session, dialect);
      if (id === undefined || id === known) return;
      throw new BackupError('CONNECTION', `${addressOf(session.connection.endpoint)} belongs to another cluster`, {
        hint: 'Give -h only nodes of one cluster.',
      });
    } catch (error) {
      session.connection.close();
      throw error;
    }
  }
}

async function clusterIdOf(session: Session, dialect: Dialect = 'tree'): Promise<string | undefined> {
  try {
    for await (const page of session.query(dialect === 'tree' ? 'show clusterid' : 'show cluster_id')) {
      return String(valueAt(page.columns[0], 0));
    }
  } catch (error) {
    // Older servers lack the statement, and some keep it for administrators.
    if (!(error instanceof ServerError) || error.isPassing) throw error;
  }
  return undefined;
}

export function rowsOfPage({ names, columns, times }: Page): Row[] {
  return Array.from(times, (_, row) =>
    Object.fromEntries(names.map((name, index) => [name, valueAt(columns[index], row)])),
  );
}
