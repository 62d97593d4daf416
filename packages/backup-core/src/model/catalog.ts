/** All of a server's structure that is not a device or a series. Plain JSON. */
export interface Catalog {
  readonly databases?: readonly TreeDatabase[];
}

export interface TreeDatabase {
  /** The path, as `formatPath` spells it. */
  readonly name: string;
}

/** One catalog from those of a backup's shards. */
export function mergeCatalogs(catalogs: readonly Catalog[]): Catalog {
  const databases = new Map(catalogs.flatMap((each) => each.databases ?? []).map((each) => [each.name, each]));
  return databases.size > 0 ? { databases: [...databases.values()] } : {};
}
