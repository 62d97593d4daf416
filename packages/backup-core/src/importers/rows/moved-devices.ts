import { type BackupError, usage } from '../../util/errors.js';

/** `--device` may move the rows of one device. Those of several could no longer be told apart. */

export function mergeRefusal(devices: string): BackupError {
  return usage(`--device would merge the rows of ${devices}`, 'Leave it out; --rename moves devices.');
}

/** The `onMoved` of one job. */
export function refusingMerges(): (device: string) => void {
  let first: string | undefined;
  return (device) => {
    first ??= device;
    if (device !== first) throw mergeRefusal(`${first} and ${device}`);
  };
}
