/** The tags of a device. */
export type DeviceKey = readonly (string | null)[];

/** The order in which the server scans devices: tag by tag, by UTF-16 unit, with null last. */
export function compareDevices(left: DeviceKey, right: DeviceKey): number {
  const at = left.findIndex((tag, index) => tag !== right[index]);
  if (at === -1) return 0;
  const [one, other] = [left[at], right[at]];
  return other === null || (one !== null && one < other) ? -1 : 1;
}

/** A key as a `Map` or `Set` can hold it. */
export function idOf(key: DeviceKey): string {
  return JSON.stringify(key);
}
