import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { contentsOf, differenceOf } from './contents.js';
import { load } from './load.js';
import { timesOf } from './sensors.js';
import { ours, type Trial } from './trial.js';
import { devicePath, range, TABLE } from './workloads.js';

export const LAST_ROUND = 'copy --follow, from asking for the last round';

const ROWS_OF_A_MINUTE = 60;
const CORRECTED_SHARE = 0.05;
const LATE_ROWS = 5;
const DELETED_ROWS = 100;

/** The source changes, so this is the last job of its workload. */
export async function followJob(trial: Trial): Promise<void> {
  const { lab, workload } = trial;
  const { host, port, user, password } = lab.target.login;
  const to = ['--to-host', host, '--to-port', String(port), '--to-user', user, '--to-password', password];
  const flags = [...lab.source.flags, ...to, ...workload.selection, '--follow', '--every', '1h'];
  let askedMs = NaN;
  let endedMs = NaN;
  const steer = async (child: ChildProcessWithoutNullStreams): Promise<void> => {
    child.on('exit', () => (endedMs = performance.now()));
    const lines = createInterface({ input: child.stdout });
    await new Promise((resolve) =>
      lines.on('line', (line) => line.startsWith('Round 2') && resolve(line)).on('close', resolve),
    );
    await writeForAMinute(trial);
    askedMs = performance.now();
    child.stdin.end('\n');
  };
  await trial.measure({
    name: LAST_ROUND,
    runs: 1,
    command: ours('iotdb-backup', 'copy', ...flags),
    prepare: () => lab.target.erase(),
    steer,
    secondsOf: () => (endedMs - askedMs) / 1000,
    check: async () =>
      differenceOf(await contentsOf(lab.target.server, workload), await contentsOf(lab.source.server, workload)),
  });
}

/** New rows on every device. Some devices also get other values for a few old rows, and lose others. */
async function writeForAMinute({ lab: { source }, workload }: Trial): Promise<void> {
  const { rows, database, dialect } = workload;
  await load(source, workload, rows, ROWS_OF_A_MINUTE);
  const some = { ...workload, devices: Math.ceil(workload.devices * CORRECTED_SHARE) };
  await load(source, some, Math.floor(rows / 3), Math.min(rows, LATE_ROWS));
  const [first, last] = timesOf(
    Int32Array.from([0, DELETED_ROWS], (row) => Math.floor(rows / 2) + row),
    workload,
  );
  const times = `time >= ${first} and time < ${last}`;
  for (const device of range(some.devices)) {
    const inTable = `${database}.${TABLE} where machine = 'd${device}' and`;
    await source.server.execute(
      `delete from ${dialect === 'tree' ? `${devicePath(workload, device)}.* where` : inTable} ${times}`,
      dialect,
    );
  }
}
