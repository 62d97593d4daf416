import type { DeviceKey } from '../model/device-order.js';
import { tableName } from '../model/entity.js';
import { formatPath, splitPath, type WrittenNode } from '../model/path.js';
import { usage } from '../util/errors.js';
import { isTreePath, splitTableName } from './pattern.js';

/** `from=to`, where either side may hold a quoted `=`. */
const RULE = /^((?:`[^`]*`|"[^"]*"|[^=`"])+)=(.+)$/s;
const PLACEHOLDER = /^\{([^{}?*]+)(\??)\}$/;

/** A node of a rule's path: its very text, or the name of the TAG that stands for it. */
interface RuleNode {
  readonly text: string;
  readonly isTag: boolean;
  /** A path may end before it, and its TAG is then null. */
  readonly isOptional: boolean;
}

/** The two sides of a `--rename` rule. Both are empty if it has none. */
export function sidesOf(rule: string): [from: string, to: string] {
  const [, from = '', to = ''] = RULE.exec(rule) ?? [];
  return [from, to];
}

/** Whether a rule leads from one model to the other. */
export function isMapping(rule: string): boolean {
  const [from, to] = sidesOf(rule);
  return isTreePath(from) !== isTreePath(to);
}

export function mapsToTable(rule: string): boolean {
  return isMapping(rule) && isTreePath(rule);
}

/** A rule that makes a table of some devices, or devices of a table. */
export class Mapping {
  readonly isToTable: boolean;
  readonly database: string;
  readonly table: string;
  /** Of the table, as `tableName` spells it. */
  readonly name: string;
  /** In the order of the path. */
  readonly tags: readonly string[];
  /** The path above the first TAG. */
  readonly prefix: string;
  /** Whether every node below the prefix is a TAG. */
  readonly endsInTags: boolean;
  private readonly nodes: readonly RuleNode[];
  private readonly prefixLength: number;

  constructor(readonly rule: string) {
    const sides = sidesOf(rule);
    this.isToTable = isTreePath(sides[0]);
    const [path, table] = this.isToTable ? sides : sides.toReversed();
    const [written, names] = [splitPath(path.trim()), splitTableName(table)];
    this.nodes = [{ text: 'root', quoted: false }, ...written.slice(1)].map(nodeOf);
    const isWild = ({ text, quoted }: WrittenNode): boolean => !quoted && /[*{}]/.test(text);
    if (names.length !== 2 || [...names, ...written.filter((_, at) => !this.nodes[at].isTag)].some(isWild))
      throw usage(
        `--rename ${rule} is not a rule`,
        'Between tree and table, write root.farm.{site}.{turbine}=db.table or the reverse, without wildcards.',
      );
    [this.database, this.table] = names.map(({ text }) => text);
    this.name = tableName(this.database, this.table);
    this.tags = this.nodes.filter(({ isTag }) => isTag).map(({ text }) => text);
    this.prefixLength = this.tags.length > 0 ? this.nodes.findIndex(({ isTag }) => isTag) : this.nodes.length;
    this.prefix = formatPath(this.nodes.slice(0, this.prefixLength).map(({ text }) => text));
    this.endsInTags = this.prefixLength + this.tags.length === this.nodes.length;
    if (new Set(this.tags).size < this.tags.length) throw usage(`--rename ${rule} names one TAG twice`);
    if (this.nodes.some((node, at) => !node.isOptional && this.nodes[at - 1]?.isOptional))
      throw usage(`--rename ${rule} goes on after a node that may be missing`, 'Only the last nodes can have a ?.');
  }

  /** Of two rules that take one device, the one that first spells out a node has the lower rank. */
  get rank(): string {
    return this.nodes.map(({ isTag, isOptional }) => Number(isTag) + Number(isOptional)).join('');
  }

  /** Equal for two rules that take the same devices. */
  get shape(): string {
    return JSON.stringify(this.nodes.map(({ text, isTag, isOptional }) => (isTag ? isOptional : text)));
  }

  /** Whether a path lies at or below the prefix, and has the nodes that the rule spells out, as far as it goes. */
  reaches(path: readonly string[]): boolean {
    const agrees = ({ text, isTag }: RuleNode, at: number): boolean => isTag || at >= path.length || path[at] === text;
    return path.length >= this.prefixLength && this.nodes.every(agrees);
  }

  /** The tags of the device at a path. Undefined if the rule does not take it. */
  keyOf(path: readonly string[]): DeviceKey | undefined {
    const { nodes } = this;
    if (!this.reaches(path) || path.length > nodes.length || nodes.at(path.length)?.isOptional === false)
      return undefined;
    return nodes.flatMap(({ isTag }, at) => (isTag ? [path.at(at) ?? null] : []));
  }

  /** The nodes of the device with these tags. Undefined if one is null where the path cannot end. */
  pathOf(key: DeviceKey): string[] | undefined {
    const path = this.nodes.map(({ text, isTag }) => (isTag ? key[this.tags.indexOf(text)] : text));
    while (path.at(-1) === null && this.nodes[path.length - 1].isOptional) path.pop();
    return path.every((node) => node !== null) ? path : undefined;
  }
}

function nodeOf({ text, quoted }: WrittenNode): RuleNode {
  const match = quoted ? null : PLACEHOLDER.exec(text);
  if (!match) return { text, isTag: false, isOptional: false };
  return { text: match[1].toLowerCase(), isTag: true, isOptional: match[2] === '?' };
}

/** The rules among these that lead from one model to the other, the most specific first. */
export function mappingsOf(rules: readonly string[] = []): Mapping[] {
  const mappings = rules.filter(isMapping).map((rule) => new Mapping(rule));
  for (const [at, one] of mappings.entries()) {
    const rival = mappings
      .slice(0, at)
      .filter(({ isToTable }) => isToTable === one.isToTable)
      .find(({ name, shape }) => name === one.name || (one.isToTable && shape === one.shape));
    if (rival)
      throw usage(
        `--rename ${rival.rule} and ${one.rule} are two rules for ${rival.name === one.name ? one.name : 'the same devices'}`,
        'Give each table one rule, with a {tag} where its paths differ.',
      );
  }
  return mappings.sort((left, right) => left.rank.localeCompare(right.rank));
}
