import type { ColumnSchema } from '../model/entity.js';
import { Matches } from './matches.js';

/** The names of `--ignore-fields`: what they leave out, and which of them have left out nothing. */
export class IgnoredFields {
  private readonly matches: Matches = new Matches();
  /** Those that name a table's column, or a series, if letter case is set aside. */
  private readonly looseMatches: Record<'table' | 'tree', Set<string>> = { table: new Set(), tree: new Set() };

  constructor(readonly names: readonly string[]) {}

  /** By its name or its alias. */
  hasSeries({ name, details }: ColumnSchema): boolean {
    for (const field of this.names) if (field.toLowerCase() === name.toLowerCase()) this.looseMatches.tree.add(field);
    return this.matches.mark(this.names, (field) => field === name || field === details?.alias);
  }

  /** Of a table, whose columns are in lower case. */
  hasColumn(name: string): boolean {
    const naming = this.names.filter((field) => field.toLowerCase() === name);
    if (naming.length === 0) return false;
    this.matches.mark(naming, (field) => field === name);
    for (const field of naming) this.looseMatches.table.add(field);
    return true;
  }

  /** A series without the tags and attributes of these names. */
  withoutLabels(column: ColumnSchema): ColumnSchema {
    const { details } = column;
    if (!details?.tags && !details?.attributes) return column;
    const { tags = {}, attributes = {} } = details;
    const isLabel = (field: string): boolean => Object.hasOwn(tags, field) || Object.hasOwn(attributes, field);
    if (!this.matches.mark(this.names, isLabel)) return column;
    const rest = (labels: Readonly<Record<string, string>>): Record<string, string> | undefined => {
      const pairs = Object.entries(labels).filter(([key]) => !this.names.includes(key));
      return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
    };
    return { ...column, details: { ...details, tags: rest(tags), attributes: rest(attributes) } };
  }

  /** Counts a name as having left something out. */
  note(name: string): void {
    this.matches.mark(this.names, (field) => field === name);
  }

  /** Those that have left nothing out so far, or that miss a series by their letter case alone. */
  idle(): string[] {
    const { table, tree } = this.looseMatches;
    return this.matches.unused(this.names).filter((field) => !table.has(field) || tree.has(field));
  }
}
