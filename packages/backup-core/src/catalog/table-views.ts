import { shellWord } from '../util/shell-word.js';
import { definedName, type TableDefinition } from './catalog.js';

/** Tells where the rows of a view lie, and how to get them. */
export function describeView(definition: TableDefinition): string {
  const { columns, view } = definition;
  const tags = columns.filter(({ category }) => category === 'TAG').map(({ name }) => `{${name}?}`);
  const rule = `${[view?.path, ...tags].join('.')}=DATABASE.TABLE`;
  return (
    `${definedName(definition)} is a view, whose rows lie in the tree: take them with -i ${shellWord(`${view?.path}.**`)}, ` +
    `and add --rename ${shellWord(rule)} to get them as a table`
  );
}
