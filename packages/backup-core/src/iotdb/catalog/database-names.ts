import { refused } from '../../util/errors.js';
import { shellWord } from '../../util/shell-word.js';

const ALLOWED_CHARACTERS = /^[\w`.\-\u2E80-\u9FFF]+$/;
/** A tree's database counts with its `root.`. */
const LONGEST_NAME = 64;
/** One that the server creates by itself need only fit the name of a folder. */
export const LONGEST_AUTOMATIC_NAME = 255;

/** Refuses the name of a database that is to be created. A tree's is spelled by `formatPath`. */
export function checkDatabaseName(name: string, model: 'tree' | 'table', longest: number = LONGEST_NAME): void {
  const fault = faultOf(name, model, longest);
  if (fault === undefined) return;
  throw refused(
    `the database ${name} cannot be created, since ${fault}`,
    `Give it another name with --rename ${shellWord(model === 'tree' ? `${name}=root.NAME` : `"${name}"=NAME`)}.`,
  );
}

function faultOf(name: string, model: 'tree' | 'table', longest: number): string | undefined {
  if (!ALLOWED_CHARACTERS.test(name) || (model === 'table' && name.includes('.')))
    return 'its name may hold only English letters, Chinese characters, digits, _ and -';
  if (name.length > longest) return `its name is longer than ${longest} characters`;
  return model === 'tree' && name === 'root.root' ? 'the server keeps that name for itself' : undefined;
}
