import { MAX_TIME, MIN_TIME, type Precision } from '../model/precision.js';
import type { TimeRange } from '../model/time-set.js';

/** The server takes other times only in a tablet, not in SQL or in a TsFile, suspecting a mistaken unit. */
export const LOADABLE_TIMES: Readonly<Record<Precision, TimeRange>> = {
  ms: { first: -(10n ** 13n), last: 10n ** 13n },
  us: { first: -(10n ** 13n), last: 10n ** 16n },
  ns: { first: MIN_TIME, last: MAX_TIME },
};
