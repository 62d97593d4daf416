// Adds to the compiled library what the compiler cannot make.
import { writeOptionInterfaces } from './option-interfaces.js';
import { writeOwnTexts } from './own-texts.js';

writeOwnTexts();
await writeOptionInterfaces();
