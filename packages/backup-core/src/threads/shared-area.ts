/** Enough for the usual batch. Only the pages that are written to take memory. */
const AREA_BYTES = 5 << 20;
const ALIGNMENT = 8;

/** Memory through which one operation at a time gets and gives its rows. A message would copy them twice. */
export interface SharedArea {
  readonly memory: SharedArrayBuffer;
  used: number;
}

type ViewClass = new (buffer: SharedArrayBuffer, byteOffset: number, length: number) => Uint8Array;

export function createArea(): SharedArea {
  return { memory: new SharedArrayBuffer(AREA_BYTES), used: 0 };
}

/** A copy of any typed array, which holds until the area is used again. Undefined if there is no room for it. */
export function placeIn(area: SharedArea, view: Uint8Array): Uint8Array | undefined {
  if (area.used + view.byteLength > AREA_BYTES) return undefined;
  const viewClass = (Buffer.isBuffer(view) ? Uint8Array : view.constructor) as ViewClass;
  const copy = new viewClass(area.memory, area.used, view.length);
  copy.set(view);
  area.used += Math.ceil(view.byteLength / ALIGNMENT) * ALIGNMENT;
  return copy;
}
