import { afterEach } from '@jest/globals';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

const RealDate = Date;
let aheadMs = 0;

class LaterDate extends RealDate {
  constructor(...given: unknown[]) {
    super(...((given.length > 0 ? given : [LaterDate.now()]) as [number]));
  }

  static override now() {
    return RealDate.now() + aheadMs;
  }
}

/** Puts the clock forward until the end of the test. It keeps running. */
export function letPass(ms: number) {
  aheadMs += ms;
  globalThis.Date = LaterDate as DateConstructor;
}

afterEach(() => {
  aheadMs = 0;
  globalThis.Date = RealDate;
});
