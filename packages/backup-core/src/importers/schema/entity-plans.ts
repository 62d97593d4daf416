import { hash } from 'node:crypto';
import { isBytesType } from '../../model/data-type.js';
import { type ColumnSchema, type Entity, entityKey, type Extent } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import { rangeOf } from '../../model/row-key.js';
import { appendTo, sumOf } from '../../util/collections.js';
import { damaged, usage } from '../../util/errors.js';
import type { Remarks } from '../../util/remarks.js';
import { unaskedLongForm } from '../rows/long-form.js';
import { checkDensity, checkEntityWidth } from '../rows/row-limits.js';
import type { DeclaredColumn, EntityName } from '../rows/rows.js';
import type { ColumnRule } from '../values/cell-conversion.js';
import type { DecimalMark } from '../values/number-spellings.js';
import { type Declaration, type Declarations, typeClash } from './declarations.js';
import { Evidence } from './inference.js';
import type { Survey, SurveyedColumn, SurveyedEntity } from './survey.js';
import type { UserTypes } from './user-types.js';

/** An entity, and how cells become its values. */
export interface EntityPlan {
  readonly entity: Entity;
  /** For each of its columns. */
  readonly rules: readonly ColumnRule[];
  /** Where each column that the files name stands among the entity's. One that has no value may be absent. */
  readonly places: ReadonlyMap<string, number>;
  /** Whether other devices have the same rules, whose faults then name only the column. */
  readonly sharesRules?: boolean;
}

/** From so many devices on, what is kept and done for each one matters more than its rows. */
export const MANY_DEVICES = 2000;

export interface TypeSources {
  readonly userTypes: UserTypes;
  readonly declarations: Declarations;
  /** `-se`. */
  readonly appliesStructure: boolean;
  /** By `entityKey`. */
  readonly onTarget: ReadonlyMap<string, Entity>;
  readonly mark: DecimalMark | undefined;
  readonly remarks: Remarks;
}

/** Agrees on one type for each column of each entity, over all files. The result is by `entityKey`. */
export function planEntities(surveys: readonly Survey[], sources: TypeSources): Map<string, EntityPlan> {
  const parts = new Map<string, SurveyedEntity[]>();
  for (const { entities } of surveys) {
    for (const [key, part] of entities) appendTo(parts, key, part);
  }
  const plans = new Map<string, EntityPlan>();
  const kinds = new Map<string, EntityPlan>();
  for (const [key, own] of parts) {
    const plan = planEntity(own, sources);
    if (plan.entity.kind !== 'device') plans.set(key, plan);
    else if (plan.entity.columns.length > 0) plans.set(key, parts.size < MANY_DEVICES ? plan : shared(plan, kinds));
  }
  return plans;
}

/** Gives like devices the same columns, rules and places. `kinds` has the first device of each kind. */
function shared(plan: EntityPlan, kinds: Map<string, EntityPlan>): EntityPlan {
  const { entity, places } = plan;
  // A column's name in the file may begin with its device.
  const rules = Array.from(places, ([name, place]) => ({ ...plan.rules[place], name }));
  const text = JSON.stringify([entity.columns, rules]);
  const kind = hash('sha256', text, 'base64');
  const first = kinds.get(kind) ?? { entity, rules, places, sharesRules: true };
  kinds.set(kind, first);
  return { ...first, entity: { ...entity, columns: first.entity.columns } };
}

/** An entity that only a structure or schema file knows. */
export function declaredEntity({ entity, aligned, columns }: Declaration, onTarget: Entity | undefined): Entity {
  return entityOf(entity, aligned ?? alignmentOf(onTarget), [...columns.values()] as ColumnSchema[]);
}

function alignmentOf(entity: Entity | undefined): boolean | undefined {
  return entity?.kind === 'device' ? entity.aligned : undefined;
}

function entityOf(name: EntityName, aligned: boolean | undefined, columns: ColumnSchema[], extent?: Extent): Entity {
  const described = { columns, ...(extent && { extent }) };
  return name.kind === 'device' ? { ...name, aligned: aligned ?? false, ...described } : { ...name, ...described };
}

function mergeColumns(parts: readonly SurveyedEntity[]): SurveyedColumn[] {
  const isUsed = ({ isShared, points }: SurveyedColumn): boolean => !isShared || points > 0;
  if (parts.length === 1) return [...parts[0].columns.values()].filter(isUsed);
  const merged = new Map<string, SurveyedColumn>();
  for (const { entity, columns } of parts) {
    for (const column of columns.values()) {
      if (!isUsed(column)) continue;
      const known = merged.get(column.name) ?? { ...column, evidence: new Evidence(), points: 0 };
      if (known.type && column.type && known.type !== column.type)
        throw typeClash(entity, column.name, known.type, column.type);
      known.evidence.merge(column.evidence);
      merged.set(column.name, {
        ...known,
        type: known.type ?? column.type,
        role: known.role ?? column.role,
        points: known.points + column.points,
      });
    }
  }
  return [...merged.values()];
}

function planEntity(parts: readonly SurveyedEntity[], sources: TypeSources): EntityPlan {
  const { appliesStructure, declarations, remarks } = sources;
  const key = entityKey(parts[0].entity);
  const [declaration, target] = [declarations.entities.get(key), sources.onTarget.get(key)];
  let name = declaration?.entity ?? parts[0].entity;
  if (name.kind !== 'device' && target && target.kind !== 'device') name = { ...name, timeColumn: target.timeColumn };

  const surveyed = mergeColumns(parts);
  checkEntityWidth(name.name, surveyed.length);
  checkDensity(name.name, {
    columns: surveyed.length,
    rows: sumOf(parts, ({ times, repeats }) => times.count - (name.kind === 'device' ? repeats : 0)),
    cells: sumOf(parts, ({ cells }) => cells),
    isLongForm: surveyed.every(({ isShared }) => isShared),
  });
  const findOnTarget = targetFinder(
    target,
    surveyed,
    parts.some((part) => part.isHandWritten),
  );
  const others = new Set(surveyed.flatMap(({ evidence }) => (evidence.hasText ? [] : evidence.marks)));
  // A decimal comma in another column is enough to doubt `1.234`, but not to read it as a thousand.
  const borrowedMarks: DecimalMark[] = others.has(',') ? ['.', ','] : [...others];
  const [columns, rules, places] = [[] as ColumnSchema[], [] as ColumnRule[], new Map<string, number>()];
  let points = 0;
  for (const column of surveyed) {
    const label = name.kind === 'device' ? seriesPath(name.name, column.name) : `${name.name}.${column.name}`;
    const own = sources.mark ? [sources.mark] : column.evidence.marks;
    const marks = own.length > 0 ? own : borrowedMarks;
    const notify = (remark: string): void => remarks.add(label, remark);
    const decided = decideColumn(name, { ...column, marks }, findOnTarget(column.name), sources, notify);
    if (!decided) continue;
    const [schema, isStated] = decided;
    const isKnown =
      isStated ||
      schema.role !== undefined ||
      findOnTarget(column.name) !== undefined ||
      declarations.column(name, column.name) !== undefined;
    if (column.evidence.varies && !isKnown)
      throw unaskedLongForm(
        column.field,
        surveyed.map(({ field }) => field),
      );
    places.set(column.name, columns.length);
    columns.push(schema);
    rules.push({ name: column.field, type: schema.type, isStated, marks, quotesTexts: column.evidence.quotesTexts });
    if (!schema.role) points += column.points;
  }
  const declared = appliesStructure ? declaration?.columns.values() : undefined;
  for (const column of declared ?? []) {
    if (!places.has(column.name)) columns.push(column as ColumnSchema);
  }
  if (name.kind !== 'device' && !target && !declaration && !columns.some(({ role }) => role)) {
    remarks.add(name.name, 'every column was taken for a FIELD; --types id=TAG,model=ATTRIBUTE says otherwise');
  }

  const alignments = appliesStructure
    ? [declaration?.aligned, alignmentOf(target)]
    : [alignmentOf(target), declaration?.aligned];
  const aligned = [...alignments, ...parts.map((part) => part.aligned)].find((each) => each !== undefined);
  return { entity: entityOf(name, aligned, columns, extentOf(parts, points)), rules, places };
}

function extentOf(parts: readonly SurveyedEntity[], points: number): Extent | undefined {
  const ends = parts.flatMap(({ times: { range } }) => (range ? [range.first, range.last] : []));
  return ends.length === 0 ? undefined : { ...rangeOf(BigInt64Array.from(ends)), points };
}

/** People's files match the target's columns in any letter case, where only one can be meant. */
function targetFinder(
  target: Entity | undefined,
  surveyed: readonly SurveyedColumn[],
  isHandWritten: boolean,
): (name: string) => ColumnSchema | undefined {
  if (!target) return () => undefined;
  const exact = new Map(target.columns.map((column) => [column.name, column]));
  const uniquely = <T extends { name: string }>(columns: readonly T[]): Map<string, T | undefined> => {
    const found = new Map<string, T | undefined>();
    for (const column of isHandWritten ? columns : [])
      found.set(column.name.toLowerCase(), found.has(column.name.toLowerCase()) ? undefined : column);
    return found;
  };
  const [theirs, ours] = [uniquely(target.columns), uniquely(surveyed)];
  return (name) => exact.get(name) ?? (ours.get(name.toLowerCase()) && theirs.get(name.toLowerCase()));
}

/** The user's word beats the files', which beats the target's, which beats a guess. */
function decideColumn(
  entity: EntityName,
  column: SurveyedColumn & Pick<ColumnRule, 'marks'>,
  onTarget: ColumnSchema | undefined,
  { userTypes, declarations, appliesStructure }: TypeSources,
  notify: (remark: string) => void,
): [schema: ColumnSchema, isStated: boolean] | undefined {
  const declared = declarations.column(entity, column.name);
  const stated: (Partial<DeclaredColumn> | undefined)[] = [
    userTypes.find(entity, column),
    appliesStructure ? declared : undefined,
    column,
  ];
  const statements = [...stated, onTarget, declared];
  if (column.isLikelyTag && !column.type && statements.every((source) => !source || source === column)) {
    statements.push({ type: 'STRING', role: 'tag' });
  }
  const { evidence } = column;
  const role = statements.find((source) => source?.role)?.role;
  // The server keeps tags and attributes only as STRING.
  const knownType = role ? 'STRING' : statements.find((source) => source?.type)?.type;
  const type = knownType ?? evidence.type(column.marks);
  if (role && entity.kind === 'device')
    throw usage(`${column.field} is a ${role}, but ${entity.name} is a device`, 'Import it with --table.');
  if (!type) {
    notify('left out, for want of a value or a type');
    return undefined;
  }
  if (!knownType && evidence.looksLikeBase64) {
    throw damaged(
      `${column.field} of ${entity.name} is all base64, and its JSON file does not say whether it is a BLOB or text`,
      `Give --types ${column.field}=BLOB or ${column.field}=TEXT, or put the file back beside its backup's manifest.`,
    );
  }
  if (!knownType && type === 'TEXT' && evidence.hasOtherThanText) {
    const example = evidence.firstText === undefined ? '' : ` (${evidence.firstText})`;
    notify(
      `inferred to be TEXT, since no other type holds all the values${example}; --types names another, and --null-words what marks a gap`,
    );
  } else if (!knownType && evidence.mayBeBase64) {
    notify('inferred to be TEXT, though every value could also be the base64 of a BLOB; --types names either');
  } else if (!knownType) notify(`inferred to be ${type}`);
  if (evidence.hasMissingWords && (!isBytesType(type) || evidence.quotesTexts))
    notify('words such as null and n/a were read as no value');
  const name = onTarget?.name ?? column.name;
  const details = appliesStructure && declared?.type === type ? declared.details : undefined;
  return [{ name, type, ...(role && { role }), ...(details && { details }) }, stated.some((source) => source?.type)];
}
