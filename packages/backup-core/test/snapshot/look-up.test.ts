import { expect, test } from '@jest/globals';
import { lookUp, pointsOf, tsFileOf } from '../formats/tsfile/support.js';
import { ramp, range } from '../support/memory.js';

test('any device is found by name in an index of several levels, and one that is not there is not', async () => {
  const names = [
    'root.a',
    'root.a.`1`',
    'root.a.`x.y`.z',
    'root.a.b.c.d',
    'root.a.温度',
    ...range(700).map((at) => `root.a.g.d${at}`),
  ];
  const devices = names.map((name, at) => ramp(name, [at]));
  const bytes = await tsFileOf(devices);
  const absent = ['root.a.g.a', 'root.a.g.d35x', 'root.a.g.z', 'root.a.other'].map((name) => ramp(name, []).entity);
  for (const step of [1, 7, 255]) {
    const wanted = devices.filter((_, at) => at % step === 0);
    const found = await lookUp(bytes, 'root.a', [...absent, ...wanted.map(({ entity }) => entity)]);
    expect(pointsOf(found)).toEqual(pointsOf(wanted));
  }
});
