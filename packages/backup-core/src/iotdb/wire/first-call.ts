import { BackupError, hasCode, withPlace } from '../../util/errors.js';
import { BINARY_PROTOCOL } from './binary-protocol.js';
import { COMPACT_PROTOCOL } from './compact-protocol.js';
import { addressOf, Connection, type Endpoint, LinkError, SilenceError } from './connection.js';
import { ProtocolError, type Received } from './thrift.js';
import type { TlsSettings } from './tls.js';

/** By address, for all jobs of this process. A server logs an error for each call in the wrong protocol. */
const compactServers = new Set<string>();

/**
 * Connects in the protocol that the server speaks, and asks for its properties, which needs no login.
 * A server cannot be asked for its protocol: it hangs up on the other one.
 */
export async function connectAndAsk(
  endpoint: Endpoint,
  tls: TlsSettings | undefined,
  signal: AbortSignal,
): Promise<{ connection: Connection; answer: Received | undefined }> {
  const address = addressOf(endpoint);
  const protocols = [BINARY_PROTOCOL, COMPACT_PROTOCOL];
  if (compactServers.has(address)) protocols.reverse();
  let hangUp: unknown;
  for (const protocol of protocols) {
    const connection = await Connection.open(endpoint, tls, signal, protocol);
    try {
      const answer = await connection.call('getProperties', {});
      if (protocol === COMPACT_PROTOCOL) compactServers.add(address);
      else compactServers.delete(address);
      return { connection, answer };
    } catch (error) {
      connection.close();
      if (hasCode(error, 'REFUSED')) throw internalPort(address, error);
      if (error instanceof ProtocolError) throw withPlace(address, error);
      if (!(error instanceof LinkError) || error instanceof SilenceError) throw error;
      hangUp ??= error;
    }
  }
  throw hangUp;
}

/** A cluster's own ports speak Thrift too, but have none of a client's calls. */
function internalPort(address: string, cause: unknown): BackupError {
  return new BackupError(
    'CONNECTION',
    `${address} is not a port for clients; it may be a ConfigNode's, or an internal one`,
    {
      hint: 'Give the RPC port of a DataNode (dn_rpc_port, 6667 by default).',
      cause,
    },
  );
}
