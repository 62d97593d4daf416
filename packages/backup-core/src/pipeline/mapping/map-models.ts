import type { Observable } from 'rxjs';
import type { Mapping } from '../../selection/mapping.js';
import { usage } from '../../util/errors.js';
import type { Warn } from '../../util/warnings.js';
import { fromSource } from '../from-source.js';
import type { Slice, Source } from '../source.js';
import type { Stage } from '../stages.js';

/**
 * Makes tables of devices, and devices of tables. One entity may need rows of any slice, so the stage takes all the
 * slices first, as a sink would, and is then the source of new ones.
 */
export function mapModels(mappings: readonly Mapping[], allowUnmatched: boolean): Stage {
  return (given) =>
    fromSource(async (signal, warn): Promise<Source> => {
      const held = new HeldSource();
      try {
        const slices = await held.take(given, signal, warn);
        const { mapSource } = await import('./mapped-source.js');
        const source = await mapSource(slices, { mappings, allowUnmatched, signal, warn });
        return { ...source, finish: async () => slices[0].control?.finish(), close: () => held.release() };
      } catch (error) {
        await held.release();
        throw error;
      }
    });
}

/** Keeps a source open, and passes its warnings on, after it has given all its slices. */
class HeldSource {
  private close: (() => Promise<void>) | undefined;

  take(given: Observable<Slice>, signal: AbortSignal, warn: Warn): Promise<Slice[]> {
    const slices: Slice[] = [];
    return new Promise((resolve, reject) => {
      const subscription = given.subscribe({
        next: (slice) => {
          if (slices.push(slice) > 1) return;
          this.close = slice.control?.keepOpen(signal);
          slice.origin.warnings?.subscribe(({ code, message }) => warn(code, message));
        },
        error: reject,
        complete: () => (slices.length > 0 ? resolve(slices) : reject(noSlice())),
      });
      signal.addEventListener('abort', () => {
        subscription.unsubscribe();
        reject(signal.reason as Error);
      });
    });
  }

  async release(): Promise<void> {
    await this.close?.();
  }
}

function noSlice(): Error {
  return usage('no slice reached the rename stage', 'A filter must let at least one through.');
}
