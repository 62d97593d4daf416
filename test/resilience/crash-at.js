// Preloaded into the command: signals the process just before it opens, renames or deletes a file that CRASH_AT matches.
import fs from 'node:fs';

const pattern = new RegExp(process.env.CRASH_AT);
let passes = Number(process.env.CRASH_PASSES ?? 0);

for (const [name, verb] of Object.entries({ openSync: 'create', renameSync: 'rename', rmSync: 'delete' })) {
  const original = fs[name];
  fs[name] = (file, ...rest) => {
    const counts = verb !== 'create' || rest[0] === 'w';
    if (counts && pattern.test(`${verb} ${file}`) && passes-- === 0)
      process.kill(process.pid, process.env.CRASH_SIGNAL);
    return original(file, ...rest);
  };
}
