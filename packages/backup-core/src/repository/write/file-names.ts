import { createHash } from 'node:crypto';
import type { Entity } from '../../model/entity.js';
import { parsePath } from '../../model/path.js';

/** `number`: 1, 2, 3. `last`: a device's last node, and more of its path where names would clash. `path`: all of it. */
export type Naming = 'number' | 'last' | 'path';

/** All the stems that a job may give: the numbers up to this one, or these names. A hash and a part's number may follow. */
export type Stems = number | readonly string[];

/** Leaves room under the usual limit of 255 bytes for a hash, a part's number and an extension. */
const LONGEST_STEM_BYTES = 200;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/i;

const percent = (text: string): string => Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');

/** A name that is only text on any system: no separator, dot, wildcard or leading dash. */
export function escapeName(name: string): string {
  return WINDOWS_DEVICE.test(name) ? percent(name[0]) + name.slice(1) : name.replace(/^-|[^\p{L}\p{N}_-]/gu, percent);
}

/** Many disks tell neither letter case nor Unicode forms apart. */
const fold = (stem: string): string => stem.normalize('NFKD').toUpperCase().toLowerCase();

function nodesOf(entity: Entity): string[] {
  return (entity.kind === 'device' ? parsePath(entity.name) : [entity.database, entity.table]).map(escapeName);
}

export function stemTest(stems: Stems): (stem: string) => boolean {
  if (typeof stems === 'number') return (stem) => Number(/^([1-9]\d*)(?:~\d+)?$/.exec(stem)?.[1]) <= stems;
  const known = new Set(stems);
  return (stem) => known.has(stem.replace(/(?:~[\da-f]{12})?(?:~\d+)?$/, ''));
}

/** Gives each entity the name of its file, without the extension. */
export class FileNamer {
  /** By folded path: how many of its last nodes tell it from the others. */
  private readonly depths: Map<string, number> = new Map();
  /** Folded paths that more than one entity has. */
  private readonly twins: Set<string> = new Set();
  private readonly taken: Set<string> = new Set();
  private count: number = 0;

  private constructor(private readonly naming: Naming) {}

  static async of(naming: Naming, entities: AsyncIterable<Entity> | Iterable<Entity>): Promise<FileNamer> {
    const namer = new FileNamer(naming);
    const paths = new Set<string>();
    for await (const entity of entities) {
      namer.count++;
      if (naming === 'number' || entity.kind === 'roster') continue;
      const path = fold(nodesOf(entity).join('.'));
      (paths.has(path) ? namer.twins : paths).add(path);
    }
    for (let depth = 1, open = naming === 'last' ? [...paths] : []; open.length > 0; depth++) {
      const endings = open.map((path) => path.split('.').slice(-depth).join('.'));
      const counts = new Map<string, number>();
      for (const ending of endings) counts.set(ending, (counts.get(ending) ?? 0) + 1);
      for (const path of open) namer.depths.set(path, depth);
      open = open.filter((_, index) => counts.get(endings[index]) !== 1);
    }
    return namer;
  }

  /** Notes a name that an earlier run gave. */
  reserve(stem: string): void {
    if (this.naming !== 'number') this.taken.add(fold(stem));
  }

  /** `entities` are those that the namer was made of. */
  async allStems(entities: () => AsyncIterable<Entity> | Iterable<Entity>): Promise<Stems> {
    if (this.naming === 'number') return this.count;
    const stems: string[] = [];
    for await (const entity of entities()) stems.push(shortened(this.wholeStem(nodesOf(entity), entity)));
    return stems;
  }

  stem(entity: Entity, number: number): string {
    if (this.naming === 'number') return String(number);
    const nodes = nodesOf(entity);
    const path = fold(nodes.join('.'));
    const whole = this.wholeStem(nodes, entity);
    let stem = shortened(whole);
    if (stem !== whole || this.twins.has(path) || this.taken.has(fold(stem))) {
      stem += `~${createHash('sha256').update(`${entity.kind} ${entity.name}`).digest('hex').slice(0, 12)}`;
    }
    this.reserve(stem);
    return stem;
  }

  private wholeStem(nodes: readonly string[], { kind }: Entity): string {
    const depth = this.depths.get(fold(nodes.join('.'))) ?? nodes.length;
    return nodes.slice(-depth).join('.') + (kind === 'roster' ? '~devices' : '');
  }
}

function shortened(stem: string): string {
  return Buffer.from(stem)
    .toString('utf8', 0, LONGEST_STEM_BYTES)
    .replace(/\uFFFD+$/, '');
}
