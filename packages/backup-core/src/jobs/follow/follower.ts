import { heldName, readHeldNames } from '../../iotdb/catalog/held-names.js';
import { SchemaChange } from '../../iotdb/follow/schema-change.js';
import { checkApart } from '../../iotdb/restore/check-apart.js';
import { describeEntities } from '../../iotdb/restore/survey.js';
import { entityKey } from '../../model/entity.js';
import type { RoundEvent } from '../../pipeline/events.js';
import type { Both } from '../../util/both.js';
import { BackupError, hasCode, usage } from '../../util/errors.js';
import { removeLost, writeNew, writeQueries, writeWhole, type Written } from './apply-changes.js';
import { checkTarget } from './check-target.js';
import type { Cluster, FollowFolder, FollowState } from './follow-folder.js';
import { RoundChanges } from './round-changes.js';
import type { RoundContext } from './round-context.js';
import { SourceState } from './source-state.js';
import { extraIn, surplusOf } from './surplus.js';

export interface RoundResult extends Omit<RoundEvent, 'type' | 'round' | 'seconds' | 'behindSeconds'> {
  readonly bytes: number;
  /** When the backup began that the target now equals. */
  readonly startedMs: number;
  readonly isEmpty: boolean;
}

const NOTHING: Written = { addedPoints: 0, changedPoints: 0, bytes: 0, devices: 0 };

/** Brings the target to each new backup of the source, and notes every step so that another run can go on from it. */
export class Follower {
  private opened: SourceState[] = [];

  constructor(
    private readonly context: RoundContext,
    private readonly folder: FollowFolder,
    private state: FollowState,
  ) {}

  get hasBegun(): boolean {
    return this.state.applied !== undefined;
  }

  /** Whether the last round was broken off, and must be finished before a new one. */
  get isUnfinished(): boolean {
    return this.hasBegun && (!this.state.isWritten || this.state.pending !== undefined);
  }

  /** The state that the target is to equal. */
  applied(): Promise<SourceState> {
    return this.open(this.state.applied as string);
  }

  /** Makes a new backup the next to be carried over. */
  async begin(id: string): Promise<void> {
    const [from, to] = [this.hasBegun ? await this.applied() : undefined, await this.open(id)];
    const [was, is] = [from, to].map((state) => state?.backup.header.server);
    const isEmptied = from !== undefined && from.entities.size > 0 && to.entities.size === 0;
    if (was && is) checkSameCluster('source', { from: was, to: is }, this.folder, isEmptied);
    const schemas = { from: (await from?.schema()) ?? { catalog: {}, entities: new Map() }, to: await to.schema() };
    const { added } = new SchemaChange(schemas);
    const devices = [...schemas.to.entities.values()].filter(
      (entity) => entity.kind === 'device' && !schemas.from.entities.has(entityKey(entity)),
    );
    const held = await this.context.usingServer('target', async (server) => {
      checkSameCluster('target', { from: this.state.target, to: server }, this.folder);
      await checkApart(server, schemas.to.origin);
      const found = await describeEntities(server, devices);
      return [...(await readHeldNames(server, added)), ...found.map(({ name }) => heldName('devices', name))];
    });
    await this.save({
      held: [...new Set([...this.state.held, ...held])],
      ...(from ? { pending: id } : { applied: id }),
    });
  }

  async finishRound(): Promise<RoundResult> {
    const { context, folder } = this;
    const { pending } = this.state;
    const from = await this.applied();
    if (pending === undefined) {
      const written = await writeWhole(context, from, folder.checkpoint);
      await this.save({ isWritten: true });
      await this.warnOfExtraPoints(from);
      return resultOf(from, written, { removedPoints: 0, schemaChanges: 0, isEmpty: false });
    }
    const result = await this.carryOver({ from, to: await this.open(pending) });
    await this.save({ applied: pending, pending: undefined, isRemoved: undefined });
    return result;
  }

  /** Whether the target has more points than the source counted for its last backup. */
  async hasExtraPoints(): Promise<boolean> {
    return extraIn(await surplusOf(this.context, await this.applied())).points > 0;
  }

  /** Checks that the target equals the last backup, and then gives it what had to wait until then. */
  async end(): Promise<{ verified: boolean; extraPoints: number }> {
    const { context } = this;
    const state = await this.applied();
    const { verified, extra } = await checkTarget(context, state, new Set(this.state.held)).catch(
      async (error: unknown) => {
        if (!hasCode(error, 'DIFFERENT')) throw error;
        await this.save({ isWritten: false });
        const hint =
          'Someone else has changed the target. The same command with --if-exists overwrite writes everything again.';
        throw new BackupError('DIFFERENT', error.message, { hint, cause: error });
      },
    );
    if (extra.points > 0 && context.target.ifExists !== 'overwrite')
      throw new BackupError('DIFFERENT', `the target has every value of the source, and ${extra.text}`, {
        hint: 'The copy removes only what it wrote. Delete those points, or accept them with --if-exists overwrite.',
      });
    await writeQueries(context, state);
    return { verified, extraPoints: extra.points };
  }

  /** The user should not learn of them only when the writers have been stopped. */
  private async warnOfExtraPoints(state: SourceState): Promise<void> {
    const { context } = this;
    if (this.state.held.length === 0 || context.target.ifExists === 'overwrite') return;
    const { points, text } = extraIn(await surplusOf(context, state));
    if (points > 0)
      context.warn(
        'NOT_REMOVED',
        `the target has ${text} than the source, so the last check will fail unless you delete them or give --if-exists overwrite`,
      );
  }

  private async carryOver(states: Both<SourceState>): Promise<RoundResult> {
    const { context } = this;
    const changes = await RoundChanges.find(states, context.target.ttl === 'skip', context);
    if (changes.isEmpty) return resultOf(states.to, NOTHING, { removedPoints: 0, schemaChanges: 0, isEmpty: true });
    const schema = new SchemaChange({ from: await states.from.schema(), to: await states.to.schema() });
    const round = { changes, schema, held: new Set(this.state.held) };
    const removedPoints = this.state.isRemoved ? 0 : await removeLost(context, round);
    await this.save({ isRemoved: true });
    return resultOf(states.to, await writeNew(context, round), {
      removedPoints,
      schemaChanges: schema.count,
      isEmpty: false,
    });
  }

  private async open(id: string): Promise<SourceState> {
    const known = this.opened.find((state) => state.id === id);
    if (known) return known;
    const state = await SourceState.open(this.context, id, await this.folder.backup(id), !this.hasBegun);
    const { applied, pending } = this.state;
    this.opened = [...this.opened.filter((each) => each.id === applied || each.id === pending), state];
    return state;
  }

  private async save(changes: Partial<FollowState>): Promise<void> {
    const state = { ...this.state, ...changes };
    await this.folder.save(state);
    this.state = state;
  }
}

/** A user without SYSTEM is not told a cluster's id, and then the address stands in for it. */
export function checkSameCluster(
  end: string,
  { from, to }: Both<Cluster>,
  { path }: FollowFolder,
  isEmptied: boolean = false,
): void {
  const isUnknown = [from, to].some(({ identity, address }) => identity === address);
  if (isUnknown ? !isEmptied : from.identity === to.identity) return;
  throw usage(
    `the ${end} at ${to.address} ${isUnknown ? 'is empty now, and may not be' : 'is not'} the cluster that this copy began with`,
    `Check its address. To begin a new copy, remove ${path}.`,
  );
}

function resultOf(
  { source }: SourceState,
  { devices, ...written }: Written,
  rest: Pick<RoundResult, 'removedPoints' | 'schemaChanges' | 'isEmpty'>,
): RoundResult {
  return {
    ...written,
    ...rest,
    schemaChanges: rest.schemaChanges + devices,
    startedMs: source.origin.startedMs as number,
  };
}
