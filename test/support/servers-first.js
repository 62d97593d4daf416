import { statSync } from 'node:fs';

const isUnit = ({ context }) => Number(context.config.displayName.name === 'unit');
const sizeOf = ({ path }) => statSync(path).size;

/** A small file can start a server and take minutes. Unit tests go last, so that no worker is idle while those end. */
export default class ServersFirst {
  sort(tests) {
    return tests.toSorted((one, other) => isUnit(one) - isUnit(other) || sizeOf(other) - sizeOf(one));
  }

  cacheResults() {}
}
