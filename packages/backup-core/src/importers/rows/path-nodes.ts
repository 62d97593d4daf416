/** In backticks, as from 1.0 on; in quotes, as in 0.13; or bare, whatever it holds. */
const NODE = /(?:`((?:[^`]|``)+)`|"((?:[^"\\]|\\.)+)"|'((?:[^'\\]|\\.)+)'|([^.]+))(?:\.(?!$)|$)/y;
const LONGEST_PATH = 1 << 16;

/** The nodes of a path as any version prints it, without quotes; undefined if it is not a path below `root`. */
export function parseNodes(path: string): string[] | undefined {
  if (!/^root\./i.test(path) || path.length > LONGEST_PATH) return undefined;
  const nodes = ['root'];
  for (NODE.lastIndex = 'root.'.length; ;) {
    const match = NODE.exec(path) as (string | undefined)[] | null;
    if (!match) return undefined;
    nodes.push(match[1]?.replaceAll('``', '`') ?? match[2] ?? match[3] ?? match[4] ?? '');
    if (NODE.lastIndex === path.length) return nodes;
  }
}
