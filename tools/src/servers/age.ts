import { condaProgram } from './conda.js';

/** The paths of the reference implementation's two commands. */
export async function ageCommands(): Promise<{ age: string; keygen: string }> {
  return { age: await condaProgram('age', 'age'), keygen: await condaProgram('age-keygen', 'age') };
}
