export const PRECISIONS = ['ms', 'us', 'ns'] as const;

/** The unit of a server's timestamps. */
export type Precision = (typeof PRECISIONS)[number];

export const NANOS_PER_TICK: Readonly<Record<Precision, bigint>> = { ms: 1_000_000n, us: 1_000n, ns: 1n };

export const MIN_TIME = -(2n ** 63n);
export const MAX_TIME = 2n ** 63n - 1n;

export function ticksPerSecond(precision: Precision): bigint {
  return 1_000_000_000n / NANOS_PER_TICK[precision];
}

/** Rounds down, where bigint division rounds toward zero. The divisor is positive. */
export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  return dividend >= 0n ? dividend / divisor : -((divisor - 1n - dividend) / divisor);
}

/** The same instant in another unit, or undefined if that unit cannot hold it. */
export function convertTime(time: bigint, from: Precision, to: Precision): bigint | undefined {
  const nanos = time * NANOS_PER_TICK[from];
  const converted = nanos / NANOS_PER_TICK[to];
  return nanos % NANOS_PER_TICK[to] === 0n && converted >= MIN_TIME && converted <= MAX_TIME ? converted : undefined;
}
