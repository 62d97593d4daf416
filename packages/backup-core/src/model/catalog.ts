/** All of a server's structure that is not a device or a series. Plain JSON. */
export interface Catalog {
  readonly databases?: readonly TreeDatabase[];
}

export interface TreeDatabase {
  /** The path, as `formatPath` spells it. */
  readonly name: string;
}
