import type { ListenOptions, PipeTls } from '../../pipeline/whole-files.js';
import { usage } from '../../util/errors.js';
import type { Server } from '../server.js';
import type { Endpoint } from '../wire/connection.js';
import { checkCertificate } from './tls.js';

const ANY_ADDRESS = /^(?:0\.0\.0\.0|::)$/;

export interface PipeAddresses {
  /** Port 0 is any free one. */
  readonly listen: Endpoint;
  /** Port 0 is the one that is listened on. */
  readonly advertise: Endpoint;
  readonly tls: PipeTls | undefined;
}

export function checkAddresses(options: ListenOptions): void {
  const [listen, advertise] = [
    parseAddress('--listen', options.listen),
    parseAddress('--advertise', options.advertise),
  ];
  if (ANY_ADDRESS.test(advertise.host ?? '') || (ANY_ADDRESS.test(listen.host ?? '') && advertise.host === undefined))
    throw usage(
      'the server needs one address to send to',
      'Give --advertise the address of this machine as the server sees it.',
    );
}

/** `HOST:PORT`, `HOST` or `:PORT`. */
function parseAddress(flag: string, text: string = ''): Partial<Endpoint> {
  const match = /^(?:\[([\da-f:.]+)\]|([\w.-]+))?(?::(\d{1,5}))?$/i.exec(text) as (string | undefined)[] | null;
  if (!match || Number(match[3]) > 65_535 || /^\d+$/.test(match[2] ?? ''))
    throw usage(`${flag} is not an address`, 'Write HOST:PORT, HOST or :PORT.');
  return { host: match[1] ?? match[2], port: match[3] === undefined ? undefined : Number(match[3]) };
}

/** Unless told otherwise: a free port on the address by which the server is reached. */
export async function addressesOf(options: ListenOptions, server: Server): Promise<PipeAddresses> {
  const own = await server.run(({ connection }) => Promise.resolve(connection.localAddress));
  const { host = own ?? '127.0.0.1', port = 0 } = parseAddress('--listen', options.listen);
  const advertised = parseAddress('--advertise', options.advertise);
  const advertise = { host: advertised.host ?? host, port: advertised.port ?? 0 };
  if (options.tls) checkCertificate(options.tls, advertise.host);
  return { listen: { host, port }, advertise, tls: options.tls };
}
