import { scratch } from './scratch.js';

/**
 * Guesses each value from a level that climbs by `step` a row and moves by 1/2^`smoothing` of each miss. With no
 * smoothing that is delta coding; with some, the level averages noise away instead of doubling it.
 * All arithmetic wraps at 32 bits, so any values come back.
 */
export interface Predictor {
  readonly step: number;
  readonly smoothing: number;
}

export interface Trial extends Predictor {
  /** The mean width of a miss, on a sample. */
  readonly width: number;
}

export const MOST_SMOOTHING = 5;

const SLOPE_SAMPLES = 5;
const SLOPE_SPAN = 32;

/** The misses, folded so that 0, -1, 1, -2 become 0, 1, 2, 3. The level starts so that the first is 0. */
export function missesOf(values: Int32Array, step: number, smoothing: number, misses: Int32Array): void {
  const fraction = (1 << smoothing) - 1;
  let level = values[0];
  let carried = 0;
  for (let at = 0; at < values.length; at++) {
    const miss = (values[at] - level) | 0;
    misses[at] = (miss << 1) ^ (miss >> 31);
    carried = ((carried & fraction) + miss) | 0;
    level = (level + step + (carried >> smoothing)) | 0;
  }
}

/** Turns misses back into values, in place. */
export function undoMisses(values: Int32Array, first: number, step: number, smoothing: number): void {
  const fraction = (1 << smoothing) - 1;
  let level = first | 0;
  let carried = 0;
  for (let at = 0; at < values.length; at++) {
    const miss = (values[at] >>> 1) ^ ((values[at] << 31) >> 31);
    values[at] = level + miss;
    carried = ((carried & fraction) + miss) | 0;
    level = (level + step + (carried >> smoothing)) | 0;
  }
}

/** A stretch from the middle, short enough that trials on it cost less than encoding the whole. */
export function sampleOf(values: Int32Array): Int32Array {
  const length = Math.min(values.length, Math.max(24, Math.min(384, values.length >> 3)));
  const start = (values.length - length) >> 1;
  return values.subarray(start, start + length);
}

/** Smooths more for as long as that helps on the sample. */
export function choosePredictor(values: Int32Array, sample: Int32Array): Trial {
  const step = steadyStep(values);
  const misses = scratch(sample.length);
  let smoothing = -1;
  let width = Infinity;
  while (smoothing < MOST_SMOOTHING) {
    missesOf(sample, step, smoothing + 1, misses);
    const next = meanWidth(misses);
    if (next >= width) break;
    width = next;
    smoothing++;
  }
  return { step, smoothing, width };
}

/** The mean width of the changes from one difference to the next. */
export function curvatureWidth(sample: Int32Array): number {
  let widths = 0;
  for (let at = 2; at < sample.length; at++) {
    const miss = (sample[at] - 2 * sample[at - 1] + sample[at - 2]) | 0;
    widths += 32 - Math.clz32((miss << 1) ^ (miss >> 31));
  }
  return widths / (sample.length - 2);
}

function meanWidth(numbers: Int32Array): number {
  let widths = 0;
  for (let at = 1; at < numbers.length; at++) widths += 32 - Math.clz32(numbers[at]);
  return widths / (numbers.length - 1);
}

/** The gentlest of a few slopes, which a gap in the rows cannot inflate; 0 unless they all go one way. */
function steadyStep(values: Int32Array): number {
  const stride = ((values.length - 1) / SLOPE_SAMPLES) | 0;
  const span = Math.min(stride, SLOPE_SPAN);
  if (span === 0) return 0;
  let least = Infinity;
  let most = -Infinity;
  for (let at = 0; at < SLOPE_SAMPLES * stride; at += stride) {
    const rise = (values[at + span] - values[at]) | 0;
    least = Math.min(least, rise);
    most = Math.max(most, rise);
  }
  return Math.round((Math.max(least, 0) + Math.min(most, 0)) / span) | 0;
}
