import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const ROOM_BYTES = 48 << 20;
/** As the heap nears this size it gets less room, so that a million series still fit in 300 MB. */
const TIGHT_BYTES = 128 << 20;
const [LEAST_PERCENT, MOST_PERCENT] = [15, 400];
const EVERY_MS = 200;

/**
 * V8 collects everything once the heap, with the buffers made since, has grown by some part of itself. By default a large
 * heap may grow fourfold, and a small one is collected after every few blocks. This allows about the same room at any size.
 */
export function steadyHeapGrowth(): void {
  const adjust = (): void => {
    const used = getHeapStatistics().used_heap_size;
    const percent = Math.round((100 * Math.min(ROOM_BYTES, TIGHT_BYTES - used)) / used);
    setFlagsFromString(`--heap-growing-percent=${Math.max(LEAST_PERCENT, Math.min(MOST_PERCENT, percent))}`);
  };
  adjust();
  setInterval(adjust, EVERY_MS).unref();
}
