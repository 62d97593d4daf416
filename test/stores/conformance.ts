import { describe, test } from '@jest/globals';
import { storeConformance } from '../../packages/backup-core/src/stores/conformance.js';
import type { Store } from '../../packages/backup-core/src/stores/store.js';

export { digestOf, namesIn, noise, textOf, writeFile } from '../../packages/backup-core/src/stores/conformance.js';

export const MIB = 1024 * 1024;

/** Runs the suite that the package ships. */
export function describeStore(title: string, newStore: () => Store | Promise<Store>) {
  describe(`${title} as a store`, () => {
    for (const { name, run } of storeConformance(newStore)) test(name, run);
  });
}
