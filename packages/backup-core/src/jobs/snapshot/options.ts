import type { Server } from '../../iotdb/server.js';
import { ORDINARY_HINT } from '../../iotdb/pipe/scope.js';
import type { Endpoint } from '../../iotdb/wire/connection.js';
import { usage } from '../../util/errors.js';
import { type Checked, nameOf } from '../options/check.js';
import { EXPORT_OPTIONS, type ExportOptions } from '../options/options.js';
import type { Rig } from '../../iotdb/pipe/attempt.js';

type Options = Checked<ExportOptions>;
type Key = keyof typeof EXPORT_OPTIONS;

const FILTERS = [
  'exclude',
  'where',
  'ignoreFields',
  'whereTag',
  'content',
  'structure',
  'shard',
  'rename',
  'setTag',
] as const;
const LAYOUTS: readonly Key[] = [
  'numbered',
  'groups',
  'partitionSeconds',
  'partitionBy',
  'delimiter',
  'quote',
  'escape',
  'lineEnd',
  'timeFormat',
];
const DEFAULTS: Partial<Record<Key, unknown>> = {
  content: 'all',
  structure: true,
  numbered: true,
  onlyVisible: false,
  groups: 0,
  partitionSeconds: 0,
};
const ANY_ADDRESS = /^(?:0\.0\.0\.0|::)$/;

function flagGiven(options: Partial<Record<Key, unknown>>, keys: readonly Key[]): string | undefined {
  const isGiven = (value: unknown): boolean =>
    value !== undefined && value !== '' && !(Array.isArray(value) && value.length === 0);
  const key = keys.find((each) => isGiven(options[each]) && options[each] !== DEFAULTS[each]);
  return key && nameOf(EXPORT_OPTIONS, key);
}

export function refuseFilters(options: Pick<Options, (typeof FILTERS)[number]>): void {
  const flag = flagGiven(options, FILTERS);
  if (flag)
    throw usage(`${flag} does not work with a snapshot, which holds whole databases as they are`, ORDINARY_HINT);
}

export function checkSnapshotOptions(options: Options): void {
  refuseFilters(options);
  const flag =
    flagGiven(options, [...LAYOUTS, 'onlyVisible']) ??
    (/^(?:GZIP|SNAPPY|LZ4)$/.test(options.format ?? 'LZ4') ? undefined : `-c ${options.format}`);
  if (flag) throw usage(`${flag} does not work with a snapshot, which holds the server's own files`, ORDINARY_HINT);
  if (options.tls || options.tlsCa !== undefined) {
    throw usage(
      '--snapshot does not work with TLS: the server would send its files unencrypted',
      'Export without --snapshot, which reads everything through the encrypted connection.',
    );
  }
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
export async function addressesOf(options: Options, server: Server): Promise<Pick<Rig, 'listen' | 'advertise'>> {
  const own = await server.run(({ connection }) => Promise.resolve(connection.localAddress));
  const { host = own ?? '127.0.0.1', port = 0 } = parseAddress('--listen', options.listen);
  const advertised = parseAddress('--advertise', options.advertise);
  return { listen: { host, port }, advertise: { host: advertised.host ?? host, port: advertised.port ?? 0 } };
}
