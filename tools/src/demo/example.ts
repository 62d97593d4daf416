export const DATABASE: string = 'root.plant';

export const PUMPS: readonly string[] = [`${DATABASE}.pump1`, `${DATABASE}.pump2`];

const FIRST_TIME = Date.UTC(2024, 2, 1);
const MINUTES_A_DAY = 1440;

/** Inserts a reading for each minute of one day, counted from 1 March 2024. */
export function readingsOf(pump: string, day: number): string {
  const rows = Array.from({ length: MINUTES_A_DAY }, (_, minuteOfDay) => {
    const minute = day * MINUTES_A_DAY + minuteOfDay;
    const wave = Math.sin(minute / 200 + PUMPS.indexOf(pump));
    return `(${FIRST_TIME + minute * 60_000}, ${Math.round(1450 + 30 * wave)}, ${(12.5 + wave).toFixed(2)})`;
  });
  return `insert into ${pump}(time, rpm, flow) values ${rows.join()}`;
}

export function declarationsOf(pump: string): string[] {
  return [`create timeseries ${pump}.rpm INT32`, `create timeseries ${pump}.flow DOUBLE`];
}
