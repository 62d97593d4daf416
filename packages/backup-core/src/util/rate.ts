import { usage } from './errors.js';
import { pause } from './retry.js';

const POWERS = ['', 'k', 'm', 'g'];
/** Time lost to a slow moment is made up for this long at most, which bounds a burst. */
const CREDIT_MS = 500;

export interface Rate {
  readonly unit: 'points' | 'bytes';
  readonly perSecond: number;
}

/** `50000` and `50k` are points a second; `20MB` and `20MiB` are bytes. */
export function parseRate(text: string | number): Rate {
  const match = /^(\d+(?:\.\d+)?) ?([kmg]?)(i?b)?(?:\/s)?$/i.exec(String(text).trim().toLowerCase());
  const [, amount = '0', prefix = '', bytes] = (match ?? []) as (string | undefined)[];
  const perSecond = Number(amount) * (bytes === 'ib' ? 1024 : 1000) ** POWERS.indexOf(prefix);
  if (!(perSecond >= 1))
    throw usage(`--max-rate ${text} is not a rate`, 'Give points a second, such as 500000, or bytes, such as 20MB.');
  return { unit: bytes ? 'bytes' : 'points', perSecond };
}

/** Makes all its callers together keep to a rate. */
export class RateLimit {
  /** The most to spend at once, for an even flow. */
  readonly portion: number;
  private paidUntilMs: number | undefined;

  constructor(private readonly perSecond: number) {
    this.portion = perSecond / 10;
  }

  async spend(amount: number, signal?: AbortSignal): Promise<void> {
    const now = performance.now();
    this.paidUntilMs = Math.max(this.paidUntilMs ?? now, now - CREDIT_MS) + (amount * 1000) / this.perSecond;
    if (this.paidUntilMs > now) await pause(this.paidUntilMs - now, signal);
  }
}
