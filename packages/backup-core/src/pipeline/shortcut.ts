import type { FileShortcut, Read, Slice } from './source.js';
import type { FileThrottle } from './whole-files.js';

export function shortcutOf(slice: Slice): FileShortcut | undefined {
  const { shortcut } = slice;
  return shortcut?.standsFor === slice.read ? shortcut : undefined;
}

/** For a step that leaves every row as it is: wraps both ways of reading a slice, and so keeps its short cut. */
export function wrapReads(slice: Slice, wrap: (read: Read) => Read, throttle?: FileThrottle): Slice {
  const read = wrap((request) => slice.read(request));
  const shortcut = shortcutOf(slice);
  if (!shortcut) return { ...slice, read };
  const both: FileThrottle = async (moved, signal) => {
    await shortcut.throttle?.(moved, signal);
    await throttle?.(moved, signal);
  };
  return {
    ...slice,
    read,
    shortcut: { ...shortcut, standsFor: read, readRest: wrap(shortcut.readRest), throttle: both },
  };
}
