import { roleNamed } from '../rows/layout.js';
import type { DeclaredColumn, EntityName } from '../rows/rows.js';
import { isDataType } from '../../model/data-type.js';
import { someOf, usage } from '../../util/errors.js';
import { seriesPath } from '../../model/path.js';

type UserType = Pick<DeclaredColumn, 'type' | 'role'>;

/** What `--types a=INT64,id=TAG,model=STRING ATTRIBUTE` says. */
export class UserTypes {
  private readonly byName: ReadonlyMap<string, UserType>;
  private readonly byLowerCase: ReadonlyMap<string, string>;
  private readonly unused: Set<string>;

  constructor(text: string = '') {
    this.byName = new Map(text === '' ? [] : text.split(/(?<==[\w\s:]+),/).map(parseEntry));
    this.unused = new Set(this.byName.keys());
    this.byLowerCase = new Map(Array.from(this.unused, (name) => [name.toLowerCase(), name]));
  }

  /** By the series' path, by what the file calls the column, or by its name alone; failing those, in another case. */
  find(entity: EntityName, { name, field }: { name: string; field: string }): UserType | undefined {
    if (this.byName.size === 0) return undefined;
    const names = [entity.kind === 'device' ? seriesPath(entity.name, name) : `${entity.name}.${name}`, field, name];
    const given = names.find((each) => this.byName.has(each)) ?? this.byLowerCase.get(field.toLowerCase());
    if (given === undefined) return undefined;
    this.unused.delete(given);
    return this.byName.get(given);
  }

  /** Before it is known where the column goes. */
  ofField(field: string): UserType | undefined {
    return this.byName.get(field) ?? this.byName.get(this.byLowerCase.get(field.toLowerCase()) ?? field);
  }

  /** A misspelt name would otherwise leave its column to be guessed. */
  checkAllUsed(): void {
    const unused = [...this.unused].filter((name) => !/^time(?:stamp)?$/i.test(name));
    if (unused.length > 0)
      throw usage(`--types names ${someOf(unused)}, which no file has as a column`, 'Check the spelling.');
  }
}

function parseEntry(entry: string): [string, UserType] {
  const at = entry.lastIndexOf('=');
  const words = entry
    .slice(at + 1)
    .trim()
    .toUpperCase()
    .split(/[\s:]+/);
  const type = words.find(isDataType);
  const category = words.find((word) => ['TAG', 'ATTRIBUTE', 'FIELD'].includes(word));
  const role = roleNamed(category);
  if (at < 1 || words.length !== Number(!!type) + Number(!!category) || (role && type && type !== 'STRING')) {
    throw usage(`${entry} in --types is not a column and its type`, 'Write it like --types n=INT64,id=TAG.');
  }
  return [entry.slice(0, at).trim(), { type: role ? 'STRING' : type, role }];
}
