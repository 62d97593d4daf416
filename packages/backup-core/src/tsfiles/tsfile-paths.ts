/** As a DataNode keeps a file: `DIRECTORY/sequence/DATABASE/REGION/PARTITION/NAME`, or the same under `unsequence`. */
const WHOLE_PATH = /^(?<directory>.*)\/(?<un>un)?sequence\/(?<folder>(?<database>[^/]+)\/\d+\/-?\d+\/)[^/]+$/s;
/** The same with some of the folders left out. */
const SHORT_PATH = /^(?<directory>.*)\/(?<un>un)?sequence\/(?<folder>(?:[^/]+\/){0,2})[^/]+$/s;
/** `TIME-VERSION-N-N.tsfile`, where the last two count compactions. */
const NAME = /\/(\d+)-(\d+)-\d+-\d+\.tsfile$/;

interface ServerPath {
  readonly directory: string;
  readonly isSequence: boolean;
  /** Versions are counted for each partition of each region. */
  readonly folder: string;
  readonly database: string | undefined;
  readonly name: { readonly time: bigint; readonly version: bigint } | undefined;
}

function parse(path: string): ServerPath | undefined {
  const groups: Partial<Record<string, string>> | undefined = (WHOLE_PATH.exec(path) ?? SHORT_PATH.exec(path))?.groups;
  if (!groups) return undefined;
  const { directory = '', folder = '', database, un } = groups;
  const numbers = NAME.exec(path);
  const name = numbers ? { time: BigInt(numbers[1]), version: BigInt(numbers[2]) } : undefined;
  return { directory, isSequence: un === undefined, folder, database, name };
}

/**
 * What the paths of a folder's TsFiles tell. A server lets any unsequence file overwrite any sequence file, and among
 * files of one kind the higher version, and then the later time. So a name without its folder settles nothing.
 */
export class TsFilePaths {
  private readonly paths: Map<string, ServerPath> = new Map();
  /** One DataNode may spread its files over several directories. Replicas and copies repeat the same versions. */
  private readonly isOneNode: boolean = true;

  /** `names` are those of the files below `location`. */
  constructor(location: string, names: readonly string[]) {
    const directories = new Map<string, string>();
    for (const name of names) {
      const path = parse(`${location.replaceAll('\\', '/')}/${name}`);
      if (!path) continue;
      this.paths.set(name, path);
      const key = `${path.folder}${path.name?.version ?? ''}`;
      if ((directories.get(key) ?? path.directory) !== path.directory) this.isOneNode = false;
      directories.set(key, path.directory);
    }
  }

  databaseOf(name: string): string | undefined {
    return this.paths.get(name)?.database;
  }

  /** An order in which each file comes after all that it overrides. */
  compare(left: string, right: string): number {
    const [one, other] = [this.paths.get(left), this.paths.get(right)];
    return (
      Number(one?.isSequence === false) - Number(other?.isSequence === false) ||
      Number((one?.name?.version ?? 0n) - (other?.name?.version ?? 0n)) ||
      Number((one?.name?.time ?? 0n) - (other?.name?.time ?? 0n))
    );
  }

  /** Whether the points of one file are known to be newer than those of another. */
  overrides(later: string, before: string): boolean {
    const [one, other] = [this.paths.get(later), this.paths.get(before)];
    if (!one || !other || one.folder !== other.folder) return false;
    if (one.directory !== other.directory) {
      // A node's sequence files do not overlap, so two that do are from two nodes after all.
      if (!this.isOneNode || one.database === undefined || one.isSequence) return false;
    }
    if (one.isSequence !== other.isSequence) return other.isSequence;
    return one.name !== undefined && other.name !== undefined && this.compare(later, before) > 0;
  }
}
