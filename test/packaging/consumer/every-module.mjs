// Most of the library's dependencies load only when they are used, so a missing one would show late.
import { readdirSync } from 'node:fs';

const dist = new URL('.', import.meta.resolve('@tool/backup-core'));
const modules = readdirSync(dist, { recursive: true }).filter((name) => name.endsWith('.js'));
for (const name of modules) await import(new URL(name, dist));
console.log(modules.length);
