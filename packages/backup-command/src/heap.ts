import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const ROOM_BYTES = 48 << 20;
/** Past this size of the process the heap gets less room, so that a million series or two threads still fit in 300 MB. */
const TIGHT_BYTES = 230e6;
const TIGHT_ROOM_BYTES = 16 << 20;
const [LEAST_PERCENT, MOST_PERCENT] = [15, 400];
const EVERY_MS = 200;

/**
 * V8 collects everything once the heap, with the buffers made since, has grown by some part of itself. By default a large
 * heap may grow fourfold, and a small one is collected after every few blocks. This allows about the same room at any size.
 */
export function steadyHeapGrowth(): void {
  const adjust = (): void => {
    const room = process.memoryUsage.rss() > TIGHT_BYTES ? TIGHT_ROOM_BYTES : ROOM_BYTES;
    const percent = Math.round((100 * room) / getHeapStatistics().used_heap_size);
    setFlagsFromString(`--heap-growing-percent=${Math.max(LEAST_PERCENT, Math.min(MOST_PERCENT, percent))}`);
  };
  adjust();
  setInterval(adjust, EVERY_MS).unref();
}
