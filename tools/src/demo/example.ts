export const DATABASES: readonly string[] = ['root.ln.company1', 'root.ln.company2'];

const FIRST_TIME = 1_651_036_025_229;

/** Each device's series, and its rows: one a millisecond. */
const DEVICES = {
  'root.ln.company1.diggingMachine.d1': {
    series: { position: 'TEXT', weight: 'DOUBLE' },
    rows: ["'north pit', 12.5", "'ramp, level 2', 13.25", "'crusher', 0.1"],
  },
  'root.ln.company1.diggingMachine.d2': {
    series: { position: 'TEXT', weight: 'DOUBLE' },
    rows: ["'south pit', 8.75", "'', null", "'workshop', 9.125"],
  },
  'root.ln.company2.taxiFleet.team1': {
    series: { mileage: 'INT64', oilConsumption: 'DOUBLE' },
    rows: ['120400, 7.2', '120415, 6.9', '9007199254740993, 7.05'],
  },
};

export const DEVICE_PATHS: readonly string[] = Object.keys(DEVICES);

/** Only each device's last row is later. */
export const LATE: string = `time > ${FIRST_TIME + 1}`;

export function* exampleStatements(): Generator<string> {
  for (const database of DATABASES) yield `create database ${database}`;
  for (const [device, { series, rows }] of Object.entries(DEVICES)) {
    for (const [name, type] of Object.entries(series)) yield `create timeseries ${device}.${name} ${type}`;
    const values = rows.map((row, index) => `(${FIRST_TIME + index}, ${row})`);
    yield `insert into ${device}(time, ${Object.keys(series).join()}) values ${values.join()}`;
  }
}
