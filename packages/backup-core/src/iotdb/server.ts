import { setMaxListeners } from 'node:events';
import { collect } from '../util/async.js';
import { Backoff, retrying, WaitNotice } from '../util/retry.js';
import { ignoreWarnings, type Warn } from '../util/warnings.js';
import { killAbandoned } from './abandoned-query.js';
import { clusterIdOf, requireCluster } from './cluster-id.js';
import type { Feature } from './features.js';
import { type ListedRow, rowsOfPage } from './listed-rows.js';
import {
  type Dialect,
  isOversize,
  type Login,
  type OpenQuery,
  type Paging,
  type ResultPage,
  type ServerProperties,
  Session,
} from './session.js';
import { isOutOfMemory, isStatus, ServerError, STATUS } from './status.js';
import { addressOf, type Endpoint, LinkError, SilenceError } from './wire/connection.js';

const FIRST_SILENCE_MS = 30_000;
/** A request that gets no answer is repeated with twice the patience, up to this many times the first. */
const SILENCE_GROWTH = 16;
/** A server that was never reached is more likely a mistake than a fault. */
const FIRST_LOGIN_PATIENCE_MS = 500;
/** A server that is stopping fails in words that cannot be foreseen, so a vague refusal gets a few more tries. */
const SPARE_TRIES = 3;
/** A query that answered more recently ends by itself, since the server then notices that its connection is gone. */
const ABANDONED_AFTER_MS = 1000;
const LAST_KILL_PATIENCE_MS = 3000;

export interface ServerSettings extends Login {
  /** Nodes of one cluster. The next is tried when one fails. */
  readonly endpoints: readonly Endpoint[];
  /** How long a fault may last before it ends the job. */
  readonly patienceMs: number;
  /** Is told when the job has to wait for the server. */
  readonly warn?: Warn | undefined;
}

/** An IoTDB cluster: lends sessions, and repeats work that a passing fault broke. Callers bound how many they use. */
export class Server {
  /** Passes a warning on to the job that uses this server. */
  readonly warn: Warn;
  /** Called after a fault which may mean that a node restarted, such as a broken connection. */
  onFault: (() => void) | undefined;
  properties!: ServerProperties;
  /** Tells clusters apart: its id where the server gives one, else its address. */
  identity!: string;
  private readonly idle: Record<Dialect, Session[]> = { tree: [], table: [] };
  private readonly paging: Paging = { cautious: false };
  /** Grows with the slowest answer that the server has given. */
  private silenceMs: number;
  /** Queries that gave no answer, for the next session to kill. */
  private readonly abandoned: Record<Dialect, Set<OpenQuery>> = { tree: new Set(), table: new Set() };

  private readonly notice: WaitNotice;
  private preferred: number = 0;
  private isClosed: boolean = false;

  private constructor(
    readonly settings: ServerSettings,
    readonly signal: AbortSignal,
  ) {
    this.warn = settings.warn ?? ignoreWarnings;
    this.notice = new WaitNotice(this.warn);
    this.silenceMs = Math.max(2000, Math.min(FIRST_SILENCE_MS, settings.patienceMs / 4));
  }

  /** Fails quickly if no node lets us in. Aborting `signal` closes every connection, and ends every query. */
  static async connect(settings: ServerSettings, signal: AbortSignal): Promise<Server> {
    setMaxListeners(0, signal);
    const server = new Server(settings, signal);
    const isPassing = (error: unknown): boolean => error instanceof LinkError && !(error instanceof SilenceError);
    const patienceMs = Math.min(settings.patienceMs, FIRST_LOGIN_PATIENCE_MS);
    const session = await retrying({ patienceMs, signal, isPassing }, () => server.open('tree'));
    server.properties = session.properties;
    server.release('tree', session);
    try {
      server.identity = await server.askIdentity();
      await server.askFeatures();
    } catch (error) {
      server.close();
      throw error;
    }
    return server;
  }

  get address(): string {
    return this.settings.endpoints.map(addressOf).join(',');
  }

  supports(feature: Feature): boolean {
    return this.properties.features.has(feature);
  }

  get hasTables(): boolean {
    return this.supports('tables');
  }

  get dialects(): Dialect[] {
    return this.hasTables ? ['tree', 'table'] : ['tree'];
  }

  /** Lends a session to `work`, again after each passing fault, so `work` must be safe to repeat. */
  async run<T>(work: (session: Session) => Promise<T>, dialect: Dialect = 'tree'): Promise<T> {
    const once = async function* (session: Session): AsyncGenerator<T> {
      yield await work(session);
    };
    const [result] = await collect(this.stream(once, dialect));
    return result;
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
    let wasCautious = false;
    let spareTries = 0;

    const backoff = new Backoff({
      patienceMs: this.settings.patienceMs,
      signal: this.signal,
      notice: this.notice,
      isPassing: (error) => {
        if (isOversize(error)) return !wasCautious;
        if (error instanceof LinkError || (error instanceof ServerError && error.isPassing)) return true;
        return error instanceof ServerError && error.mayPass && ++spareTries <= SPARE_TRIES;
      },
    });
    for (let growth = 1; ;) {
      let session: Session | undefined;
      try {
        wasCautious = this.paging.cautious;
        this.noticeBrokenLinks();
        session = this.idle[dialect].pop() ?? (await this.open(dialect));
        session.connection.silenceMs = this.silenceMs * growth;
        await this.killAbandonedQueries(dialect, session);

        for await (const item of open(session)) {
          backoff.progressed();
          [growth, spareTries] = [1, 0];
          yield item;
        }
        return;
      } catch (error) {
        if (session) this.learnFrom(error, session);
        if (handledByCaller?.(error)) throw error;

        if (session && error instanceof SilenceError && growth < SILENCE_GROWTH) {
          // The server let us in, so the request may only be slow. If the next login fails too, the fault counts.
          this.notice.waiting(error, session.connection.silenceMs, this.settings.patienceMs);
          growth *= 2;
          backoff.progressed();
        }
        if (session) this.release(dialect, session);
        session = undefined;
        await backoff.pauseAfter(error).catch(async (lastError: unknown) => {
          await this.killBeforeLeaving(dialect);
          throw lastError;
        });
      } finally {
        if (session) this.release(dialect, session);
        if (this.signal.aborted) await this.killBeforeLeaving(dialect);
      }
    }
  }

  /** Returns once the server answers, having called `onFault` if a connection broke unnoticed. */
  async ping(): Promise<void> {
    await this.run(({ connection }) => connection.call('getProperties', {}));
  }

  private async killAbandonedQueries(dialect: Dialect, session: Session): Promise<void> {
    for (const query of this.abandoned[dialect]) {
      this.abandoned[dialect].delete(query);
      await killAbandoned(session, query);
    }
  }

  /** No next session will come, and the job's signal may be aborted already. */
  private async killBeforeLeaving(dialect: Dialect): Promise<void> {
    if (this.abandoned[dialect].size === 0) return;
    const endpoint = this.settings.endpoints[this.preferred];
    const signal = AbortSignal.timeout(LAST_KILL_PATIENCE_MS);
    try {
      const session = await Session.open(endpoint, this.settings, dialect, this.paging, signal);
      await this.killAbandonedQueries(dialect, session).finally(() => session.connection.close());
    } catch {
      // The reason why the job ends matters more.
      this.abandoned[dialect].clear();
    }
  }

  private noticeBrokenLinks(): void {
    if (Object.values(this.idle).some((sessions) => sessions.some(({ connection }) => !connection.isOpen)))
      this.loseLinks();
  }

  /** Runs a statement that gives no rows. After a fault it may run twice. */
  execute(sql: string, dialect: Dialect = 'tree'): Promise<void> {
    return this.run((session) => session.execute(sql), dialect);
  }

  /** All rows of a short listing. */
  list(sql: string, dialect: Dialect = 'tree'): Promise<ListedRow[]> {
    return this.run(async (session) => {
      const rows: ListedRow[] = [];
      for await (const page of session.query(sql)) for (const row of rowsOfPage(page)) rows.push(row);
      return rows;
    }, dialect);
  }

  /** A short tree query that the job can do without. Undefined at once if the server lacks the memory for it. */
  pagesIfAffordable(sql: string): Promise<ResultPage[] | undefined> {
    return this.run(async (session) => {
      try {
        return await collect(session.query(sql));
      } catch (error) {
        if (isOutOfMemory(error)) return undefined;
        throw error;
      }
    });
  }

  /** Closes idle connections now, and any other as its work ends. */
  close(): void {
    this.isClosed = true;
    this.closeIdle();
  }

  private closeIdle(): void {
    for (const sessions of Object.values(this.idle))
      for (const session of sessions.splice(0)) session.connection.close();
  }

  /** What broke one connection has most likely broken the idle ones too. */
  private loseLinks(): void {
    this.closeIdle();
    this.onFault?.();
  }

  private learnFrom(error: unknown, { connection }: Session): void {
    const { endpoints } = this.settings;
    if (isOversize(error)) this.paging.cautious = true;
    // In a cluster, the node that fails may be another than the one that we talk to.
    if (error instanceof ServerError && error.isPassing && !error.isBusy) this.onFault?.();
    const isAiling = error instanceof SilenceError || (error instanceof ServerError && error.isPassing);
    const movesOn = isAiling && endpoints.length > 1;
    if (movesOn) this.preferred = (endpoints.indexOf(connection.endpoint) + 1) % endpoints.length;
    if (movesOn || isStatus(error, STATUS.notLoggedIn)) connection.close();
  }

  private release(dialect: Dialect, session: Session): void {
    const { connection, openQuery } = session;
    if (openQuery && connection.unansweredMs >= ABANDONED_AFTER_MS) this.abandoned[dialect].add(openQuery);
    this.silenceMs = Math.max(this.silenceMs, 2 * connection.slowestAnswerMs);
    if (!connection.isOpen) this.loseLinks();
    else if (this.isClosed) connection.close();
    else this.idle[dialect].push(session);
  }

  private async open(dialect: Dialect): Promise<Session> {
    const { endpoints } = this.settings;
    for (let tried = 0, index = this.preferred; ; index = (index + 1) % endpoints.length) {
      try {
        const session = await Session.open(endpoints[index], this.settings, dialect, this.paging, this.signal);
        // The first session is opened before the identity is known.
        const known = this.identity as string | undefined;
        if (endpoints.length > 1 && known !== undefined && known !== this.address)
          await requireCluster(session, dialect, known);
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

  /** Some builds have SYSTEM before the release that brings it. They list users by id, and let anyone ask. */
  private async askFeatures(): Promise<void> {
    if (!this.hasTables || this.supports('systemPrivilege')) return;
    try {
      const [user = {}] = await this.list('list user');
      if (!('UserId' in user)) return;
      this.properties = { ...this.properties, features: new Set([...this.properties.features, 'systemPrivilege']) };
    } catch (error) {
      if (!isStatus(error, STATUS.noPermission)) throw error;
    }
  }
}
