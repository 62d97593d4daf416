import type { History } from '../pipeline/source.js';

/** The steps of a history, the earliest first. */
export function stepsOf(history: History): History[] {
  return history.before ? [...stepsOf(history.before), history] : [history];
}
