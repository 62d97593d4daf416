import { EntityTtls, oldestKept } from '../../../catalog/entity-ttls.js';
import { noteIn } from '../../../catalog/tree-notes.js';
import { type Device, type Entity, type Table, tagSchemas } from '../../../model/entity.js';
import { seriesPath } from '../../../model/path.js';
import { MAX_TIME, type Precision } from '../../../model/precision.js';
import { between, intersect, type TimeSet } from '../../../model/time-set.js';
import { isLive, type Origin } from '../../../pipeline/source.js';
import { hasStructure, type History, stepsOf } from '../../../selection/history.js';
import { isMapping, mapsToTable } from '../../../selection/mapping.js';
import { parsePair } from '../../../selection/selection.js';
import { usage } from '../../../util/errors.js';
import { Remarks } from '../../../util/remarks.js';
import { warnOfEach } from '../../../util/warnings.js';
import { ComparedRange } from '../../compare/compared-range.js';
import type { Counterparts } from '../../compare/matched-entity.js';
import type { Server } from '../../server.js';
import { columnsNotIn } from '../../tables/list-tables.js';
import type { TagFilter } from '../../tables/table-sql.js';
import { deletesExactly } from '../../tree/delete-points.js';
import { checkApart } from '../check-apart.js';
import { targetKey } from '../survey.js';
import { checkDeletePrivileges } from '../write-privileges.js';
import { DeletionLimits } from './deletion-limits.js';
import { replacedTimes } from './replaced-times.js';

/** A device or table that both sides have, and the part of it that the source speaks for. */
export interface ReplacedEntity extends Counterparts {
  readonly held: Entity;
  /** In the server's precision. */
  readonly times: TimeSet;
  /** The series or fields whose points may go, by name. */
  readonly removable: ReadonlySet<string>;
  /** Those that the server can delete from only along with the rest of their rows. */
  readonly onlyByRow: ReadonlySet<string>;
  /** Whether whole rows may be deleted to save statements, since all their values are being replaced. */
  readonly mayLoseRows: boolean;
  /** Of a table: whether its devices that have no rows in the source lose theirs. */
  readonly clearsOtherDevices: boolean;
  /** Why the server must not be asked to delete its rows. */
  readonly obstacle?: string | undefined;
}

/** What `--if-exists replace` may remove. Whatever the source might have left out, and not lacked, is outside it. */
export class Replacement {
  private readonly steps: readonly History[];
  readonly range: ComparedRange;
  private readonly lifetimes: EntityTtls;

  /** `times` are in the server's `precision`. */
  private constructor(
    readonly origin: Origin,
    private readonly precision: Precision,
    readonly times: TimeSet,
    private readonly limits: DeletionLimits,
  ) {
    this.steps = stepsOf(origin.selection);
    this.range = new ComparedRange(origin, precision);
    this.lifetimes = new EntityTtls(origin.catalog);
  }

  /** Changes nothing. Refuses a source that cannot be trusted to lack only what is to go, and says what will stay. */
  static async plan(server: Server, origin: Origin): Promise<Replacement> {
    checkCompleteness(origin);
    checkMappedSeries(origin);
    if (isLive(origin)) await checkApart(server, origin);
    const times = replacedTimes(server, origin);
    const replacement = new Replacement(
      origin,
      server.properties.precision,
      times,
      await DeletionLimits.read(server, origin),
    );
    const held = await replacement.list(server);
    const deleted = new Map<Entity, ReadonlySet<string> | undefined>();
    const remarks = new Remarks();
    for await (const entity of origin.entities()) {
      const one = replacement.match(entity, held, remarks);
      if (one) deleted.set(entity, one.onlyByRow.size > 0 ? undefined : one.removable);
    }
    for await (const entity of origin.entities()) held.delete(targetKey(entity));
    for await (const entity of origin.otherShards?.() ?? []) held.delete(targetKey(entity));
    for (const { name } of held.values())
      remarks.add(name, 'devices and tables that the source lacks altogether keep their points');
    await checkDeletePrivileges(server, deleted);
    warnOfEach(server.warn, 'NOT_REMOVED', remarks.lines());
    return replacement;
  }

  /** What the server has now of the source's entities, and of others that the same choice takes, by `targetKey`. */
  async list(server: Server): Promise<Map<string, Entity>> {
    const own = new Set<string>();
    for await (const entity of this.origin.entities()) own.add(targetKey(entity));
    return new Map((await this.range.list(server, own)).map((entity) => [targetKey(entity), entity]));
  }

  /** Undefined if no point of it can go. `held` is from `list`. */
  match(source: Entity, held: ReadonlyMap<string, Entity>, remarks?: Remarks): ReplacedEntity | undefined {
    const other = held.get(targetKey(source));
    if (!other || source.kind === 'roster') return undefined;
    // The source does not show what its TTL has hidden, and the target may keep points for longer.
    const oldest = oldestKept(this.lifetimes.of(source), this.origin.finishedMs ?? Date.now(), this.precision);
    const times = intersect(this.times, between(oldest, MAX_TIME));
    if (this.times.some(({ first }) => first < oldest))
      remarks?.add(source.name, "points that were past the source's TTL stay in");
    if (times.length === 0) return undefined;
    const removable = this.removableOf(source, other, remarks);
    const own = { source, times, removable };
    if (other.kind === 'device') return removable.size > 0 ? { ...own, ...this.seriesOf(other, removable) } : undefined;
    const rows = this.rowsOf(source as Table, other, remarks);
    const obstacle = this.limits.obstacleToRows(other);
    return rows && { ...own, ...rows, onlyByRow: removable, mayLoseRows: true, obstacle };
  }

  private removableOf(source: Entity, other: Entity, remarks: Remarks | undefined): Set<string> {
    const own = new Set(source.columns.map(({ name }) => name));
    const fields = other.columns.filter(({ role }) => !role).map(({ name }) => name);
    const removable = new Set(fields.filter((name) => own.has(name)));
    if (removable.size === fields.length) return removable;
    if (this.range.isMapped(source))
      remarks?.add(source.name, 'series and FIELDs that the mapped source lacks keep their points in');
    const gained = this.range.surelyChosen(other).filter(({ name, role }) => !role && !own.has(name));
    const isDoubtful = other.kind === 'device' && this.mayHaveChosenByLabel(other);
    for (const { name } of gained) {
      if (!isDoubtful) removable.add(name);
      else
        remarks?.add(seriesPath(other.name, name), 'series that a tag or an alias may have left out keep their points');
    }
    return removable;
  }

  /** The target's tags and aliases need not be those by which the source's series were chosen. */
  private mayHaveChosenByLabel({ columns }: Device): boolean {
    const isFound = (field: string): boolean =>
      columns.some(({ name, details }) => name === field || details?.alias === field);
    return this.steps.some(({ whereTag, ignoreFields = [] }) => whereTag !== undefined || !ignoreFields.every(isFound));
  }

  private seriesOf(
    device: Device,
    removable: ReadonlySet<string>,
  ): Omit<ReplacedEntity, 'source' | 'times' | 'removable'> {
    const onlyByRow = new Set([...removable].filter((name) => !deletesExactly(device, name)));
    const isAllRemovable = removable.size === device.columns.length;
    const needsAll = isAllRemovable || onlyByRow.size > 0;
    const held = needsAll ? device : { ...device, columns: device.columns.filter(({ name }) => removable.has(name)) };
    const obstacle = this.limits.obstacleToRows(device);
    const mayLoseRows = isAllRemovable && obstacle === undefined && this.limits.mayWriteAllOf(device);
    return { held, joint: held, tags: [], onlyByRow, mayLoseRows, obstacle, clearsOtherDevices: false };
  }

  private describeOtherDevices(table: Table): string {
    if (!this.range.isMapped(table)) return 'the source is one shard, so devices with no rows in it keep theirs in';
    // A later -w drops rows without adding their devices to the roster.
    const isNarrowed = this.steps.slice(lastMappingToTable(this.steps) + 1).some(({ where }) => where !== undefined);
    return `devices that ${isNarrowed ? 'the source lacks, or has only outside -w,' : 'the source lacks'} keep their rows in`;
  }

  private rowsOf(
    source: Table,
    other: Table,
    remarks: Remarks | undefined,
  ): Pick<ReplacedEntity, 'held' | 'joint' | 'tags' | 'clearsOtherDevices'> | undefined {
    // Only before the write, as in a dry run, does the target lack some.
    const lacking = columnsNotIn(other, tagSchemas(source));
    const chosen = this.range.tags.filter(([key]) => tagSchemas(source).some(({ name }) => name === key));
    if (chosen.some(([key]) => lacking.some(({ name }) => name === key))) return undefined;
    // The source's rows lie in devices for which the target's other tags are null.
    const tags: TagFilter = [
      ...chosen,
      ...columnsNotIn(source, tagSchemas(other)).map(({ name }) => [name, null] as const),
    ];
    // A device's attribute may have had another value in the source, which then left it out.
    const isChoiceByTags = chosen.length === this.range.tags.length && !hasContraryTags(this.steps);
    if (!isChoiceByTags)
      remarks?.add(source.name, 'under this --where-tag, devices with no rows in the source keep theirs in');
    const isWhole = this.range.hasWhole(source);
    if (!isWhole) remarks?.add(source.name, this.describeOtherDevices(source));
    const held = { ...other, columns: other.columns.filter(({ role }) => role !== 'attribute') };
    const joint = { ...held, columns: [...held.columns, ...lacking] };
    return {
      held,
      joint,
      tags,
      clearsOtherDevices: isChoiceByTags && isWhole && this.origin.server !== undefined,
    };
  }
}

/** Whether one step chose a value that an earlier one had ruled out, so that the source says nothing of any device. */
function hasContraryTags(steps: readonly History[]): boolean {
  const values = new Map<string, string>();
  for (const { whereTag = [], setTag = [] } of steps) {
    for (const [key, value] of whereTag.map((pair) => parsePair(pair, '--where-tag'))) {
      if ((values.get(key.toLowerCase()) ?? value) !== value) return true;
      values.set(key.toLowerCase(), value);
    }
    for (const [key, value] of setTag.map((pair) => parsePair(pair, '--set-tag'))) values.set(key.toLowerCase(), value);
  }
  return false;
}

function checkCompleteness({ label, server, onlyVisible, selection }: Origin): void {
  if (onlyVisible)
    throw usage(
      `${label} gives only what its user could see, so a point that it lacks may still be right`,
      'Use --if-exists overwrite, or a source that was read without --only-visible.',
    );
  if (server && !hasStructure(selection))
    throw usage(
      `--if-exists replace must know the TTL of ${label}, which -se false and --content data leave out`,
      'Do without those, here and in the export. --ttl skip keeps the TTL from being set.',
    );
}

/** The place of the last step that made tables of devices, or -1. */
function lastMappingToTable(steps: readonly History[]): number {
  return steps.findLastIndex(({ rename }) => rename?.some(mapsToTable));
}

/** Only a FIELD that every device of a mapped table has is sure not to have been left out of one. */
function checkMappedSeries({ selection, catalog }: Origin): void {
  const steps = stepsOf(selection);
  const mappedAt = lastMappingToTable(steps);
  const mayDropSeries = ({ include = [], exclude, ignoreFields, whereTag }: History): boolean =>
    (exclude ?? ignoreFields ?? whereTag) !== undefined || include.some((text) => !/\.\*\*?$/.test(text));
  if (!steps.slice(0, mappedAt + 1).some(mayDropSeries)) return;
  const hasGaps = catalog.tables?.some(({ columns }) => columns.some(({ comment }) => noteIn(comment)?.partial));
  // The notes go with the table, so nothing tells after the way back.
  const isMappedBack = steps.slice(mappedAt + 1).some(({ rename }) => rename?.some(isMapping));
  if (!hasGaps && !isMappedBack) return;
  throw usage(
    'the source has a table made of devices, where a series that the choice left out looks like one without points',
    'Use --if-exists overwrite, or choose with -i patterns that end in * alone.',
  );
}
