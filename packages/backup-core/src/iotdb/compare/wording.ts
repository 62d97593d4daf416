import { describeSpan, describeTime } from '../../model/describe.js';
import type { Difference, DifferingPoints } from '../../model/difference.js';
import type { Precision } from '../../model/precision.js';

/** One line. */
export function describeDifference(difference: Difference, precision: Precision): string {
  const { name, tags = {}, missing, changed, extra, example, declarations = [] } = difference;
  const counted = (word: string, { points, ranges }: DifferingPoints): string => {
    const spans = ranges.map((range) => describeSpan(range, precision));
    return `${countedPoints(points)} ${word} (${spans.join(', ')})`;
  };
  const instance =
    example &&
    `, such as ${example.column} at ${describeTime(example.time, precision)}, which is ${example.value}, but the server has ${example.serverValue}`;
  const parts = [
    ...declarations,
    missing && counted('missing', missing),
    changed && counted('changed', changed) + (instance ?? ''),
    extra && counted('extra', extra),
  ];
  const labels = Object.entries(tags).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return `${name}${labels.length > 0 ? ` [${labels.join(', ')}]` : ''}: ${parts.filter(Boolean).join('; ')}`;
}

export function countedPoints(points: number): string {
  return `${points.toLocaleString('en-US')} point${points === 1 ? '' : 's'}`;
}

/** How a property of something differs, or nothing if it does not. */
export function unlike(what: string, own: string | undefined, other: string | undefined): string[] {
  return own === other ? [] : [`${what} is ${own ?? 'none'}, but the server has ${other ?? 'none'}`];
}

export function quoted(text: string | undefined): string | undefined {
  return text === undefined ? undefined : JSON.stringify(text);
}

export const NOT_ON_SERVER = 'it is not on the server';
