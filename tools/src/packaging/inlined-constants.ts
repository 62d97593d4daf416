import { readFile } from 'node:fs/promises';
import type { Plugin } from 'esbuild';

const NAMESPACE = 'constants';
/** A constant at the top of a module whose value is worked out from numbers and names in capitals. */
const DECLARATION = /^(export )?const ([A-Z][A-Z\d_]*) = ((?:[-+*/<>|() ]|\d[\w.]*|[A-Z][A-Z\d_]*)+);$/gm;

/**
 * In a bundle, a module's constants become variables, which a hot loop must load and check each time. esbuild writes
 * their values in their place only if the module imports nothing, so this moves its numbers to a module that does not.
 */
export const inlinedConstants: Plugin = {
  name: 'inlined-constants',
  setup(bundler) {
    const modules = new Map<string, string>();
    bundler.onResolve({ filter: /^constants:/ }, ({ importer }) => ({ path: importer, namespace: NAMESPACE }));
    bundler.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({ contents: modules.get(path) }));
    bundler.onLoad({ filter: /backup-core.dist.*\.js$/ }, async ({ path }) => {
      const moved = new Map<string, string>();
      const move = (line: string, exported: string | undefined, name: string, value: string): string => {
        if (!(value.match(/\b[A-Z]\w*/g) ?? []).every((used) => moved.has(used))) return line;
        moved.set(name, `export const ${name} = ${value};`);
        return `import { ${name} } from 'constants:';${exported ? ` export { ${name} };` : ''}`;
      };
      const contents = (await readFile(path, 'utf8')).replace(DECLARATION, move);
      modules.set(path, [...moved.values()].join('\n'));
      return { contents };
    });
  },
};
