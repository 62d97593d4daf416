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

/** Makes the bytes of UTF-8 sort as UTF-16 does, in which U+E000 to U+FFFF come after the characters of two units. */
export const BYTE_RANKS: Uint8Array = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte < 0xee || byte > 0xf4) return byte;
  return byte < 0xf0 ? byte + 5 : byte - 2;
});
