import { expect, test } from '@jest/globals';
import { once } from 'node:events';
import { connect } from 'node:net';
import { startValkey } from '../support/servers.js';

test('Valkey answers as soon as it is started', async () => {
  const { host, port } = await startValkey();
  const socket = connect(port, host).end('PING\r\n');
  expect(String(await once(socket, 'data'))).toBe('+PONG\r\n');
});
