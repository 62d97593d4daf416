import type { FileShortcut, Read, Slice, TableAccess } from './source.js';
import type { FileThrottle } from './whole-files.js';

export function shortcutOf(slice: Slice): FileShortcut | undefined {
  const { shortcut } = slice;
  return shortcut?.standsFor === slice.read ? shortcut : undefined;
}

export function tableAccessOf(slice: Slice): TableAccess | undefined {
  const { tableAccess } = slice;
  return tableAccess?.standsFor === slice.read ? tableAccess : undefined;
}

/** For a step that leaves every row as it is: wraps both ways of reading a slice, and so keeps its short cuts. */
export function wrapReads(slice: Slice, wrap: (read: Read) => Read, throttle?: FileThrottle): Slice {
  const read = wrap((request) => slice.read(request));
  const shortcut = shortcutOf(slice);
  const access = tableAccessOf(slice);
  const wrapped = { ...slice, read, tableAccess: access && { ...access, standsFor: read } };
  if (!shortcut) return wrapped;
  const both: FileThrottle = async (moved, signal) => {
    await shortcut.throttle?.(moved, signal);
    await throttle?.(moved, signal);
  };
  return {
    ...wrapped,
    shortcut: { ...shortcut, standsFor: read, readRest: wrap(shortcut.readRest), throttle: both },
  };
}
