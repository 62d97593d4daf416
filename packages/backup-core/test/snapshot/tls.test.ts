import { expect, test } from '@jest/globals';
import { inspect } from 'node:util';
import { withoutPassword } from '../../src/iotdb/pipe/tls.js';
import { ServerError } from '../../src/iotdb/status.js';

test.each([
  `Exception occurred: "create pipe p with sink ('sink.ssl.trust-store-pwd'='it''s hunter2')". executeStatement failed`,
  "Failed to create pipe p: {sink.ssl.trust-store-pwd=it's hunter2, sink=iotdb-thrift-ssl-sink}",
])("a refusal that quotes the trust store's password loses it: %s", (message) => {
  const error = withoutPassword(new ServerError([{ code: 305, message, part: 0 }]), "it's hunter2");
  expect(error).toMatchObject({ message: expect.stringContaining('******'), failures: [{ code: 305 }] });
  expect(inspect(error, { depth: null })).not.toContain('hunter2');
});
