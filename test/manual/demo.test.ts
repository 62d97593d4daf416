import { expect, test } from '@jest/globals';
import { Terminal } from '../../tools/src/demo/terminal.js';
import { tour } from '../../tools/src/demo/tour.js';
import { erase, lines, open } from '../support/iotdb.js';
import { source, tempFolder } from '../support/servers.js';

test('the demo loses two days of a pump, finds them with diff, and brings them back', async () => {
  const server = await open(source);
  await erase(server);
  const printed: string[] = [];
  await tour(server, new Terminal(tempFolder(), source.password, (text) => printed.push(text)));
  expect(printed.join('\n')).toMatch(/has 1440 readings[^]*rpm: 1,440 points added .*; 2,880 points removed/);
  expect(await lines(server, 'select count(*) from root.plant.pump1')).toEqual(['4320|4320']);
  await erase(server);
});
