// Does to the compiled library what the compiler cannot.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CORE } from '../checkout.js';
import { writeOptionInterfaces } from './option-interfaces.js';
import { writeOwnTexts } from './own-texts.js';

/** The compiler leaves the output of a source that is gone, and it would be packed. */
function removeOrphans(): void {
  for (const name of readdirSync(join(CORE, 'dist'), { recursive: true, encoding: 'utf8' })) {
    if (existsSync(join(CORE, 'src', name.replace(/\.(d\.ts|js)$/, '.ts')))) continue;
    rmSync(join(CORE, 'dist', name), { recursive: true, force: true });
  }
}

removeOrphans();
writeOwnTexts();
writeOptionInterfaces();
