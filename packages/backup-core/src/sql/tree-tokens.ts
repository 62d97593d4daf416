import { formatPath, parsePath } from '../model/path.js';

const NAME = '`(?:[^`]|``)*`';
const TEXT = `'(?:[^']|'')*'|"(?:[^"]|"")*"`;
const NODE = String.raw`${NAME}|(?:[\w\u2E80-\u9FFF*:]|\$\{\d+\})+`;
const TOKEN = new RegExp(String.raw`(root(?:\.(?:${NODE}))*(?![\w\u2E80-\u9FFF]))|${TEXT}|\.?(?:${NODE})`, 'gi');

/** Tree SQL with each whole path in it replaced. What stands in quotes is no path. */
export function replacePaths(sql: string, replace: (path: string) => string): string {
  return sql.replace(TOKEN, (token, path?: string) => (path === undefined ? token : replace(`root${path.slice(4)}`)));
}

/** For each path in tree SQL, its part before any wildcard or placeholder. */
export function pathsIn(sql: string): string[] {
  const paths: string[] = [];
  const fixedPart = new RegExp(String.raw`^root(?:\.(?:${NAME}|[^.*:$\`]+)(?=\.|$))*`);
  replacePaths(sql, (path) => {
    paths.push(formatPath(parsePath(fixedPart.exec(path)?.[0] ?? 'root')));
    return path;
  });
  return paths;
}

/** Tree SQL with each quoted name or text cut down to an underscore, so that only its own words are left. */
export function withoutQuotes(sql: string): string {
  return sql.replace(new RegExp(`${NAME}|${TEXT}`, 'g'), ' _ ');
}
