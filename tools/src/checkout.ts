import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CHECKOUT: string = fileURLToPath(new URL('../..', import.meta.url));

/** The folder of the command's launchers. */
export const BIN: string = join(CHECKOUT, 'packages', 'backup-command', 'bin');

/** The library's package. */
export const CORE: string = join(CHECKOUT, 'packages', 'backup-core');
