import type { ListenOptions, PipeTls } from '../pipeline/whole-files.js';
import { usage } from '../util/errors.js';
import { nameOf } from './options/check.js';
import { LISTENING } from './options/groups.js';
import type { ListeningOptions } from './options/options.js';
import { readText, secretOf } from './resources.js';

/** From options to the way in which a snapshot is received. */

/** A flag about receiving that was given, if any. A password does not count, since the environment may always hold it. */
export function listeningFlagIn(options: ListeningOptions): string | undefined {
  const keys = ['listen', 'advertise', 'listenCert', 'listenKey', 'trustStore'] as const;
  const given = keys.find((key) => options[key] !== undefined);
  return given && nameOf(LISTENING, given);
}

/** Reads the files that the options name, and makes the checks that need no server. Undefined without `snapshot`. */
export async function listenOptionsOf(
  options: ListeningOptions & { readonly snapshot?: boolean },
): Promise<ListenOptions | undefined> {
  if (!options.snapshot) {
    const flag = listeningFlagIn(options);
    if (flag) throw usage(`${flag} is for --snapshot`);
    return undefined;
  }
  const listening = { listen: options.listen, advertise: options.advertise, tls: await pipeTlsOf(options) };
  (await import('../iotdb/pipe/addresses.js')).checkAddresses(listening);
  if (listening.tls) (await import('../iotdb/pipe/tls.js')).secureContextOf(listening.tls);
  return listening;
}

async function pipeTlsOf(options: ListeningOptions): Promise<PipeTls | undefined> {
  const { listenCert, listenKey, trustStore } = options;
  if ((listenCert ?? listenKey ?? trustStore) === undefined) return undefined;
  if (listenCert === undefined || listenKey === undefined || trustStore === undefined)
    throw usage('--listen-cert, --listen-key and --trust-store go together', 'Give all three for a snapshot over TLS.');
  const trustStorePassword = await secretOf(options.trustStorePassword, options.trustStorePasswordFile);
  if (!trustStorePassword) {
    throw usage(
      'no password was given for the trust store',
      'Give --trust-store-password-file, or set IOTDB_TRUST_STORE_PASSWORD.',
    );
  }
  return { cert: await readText(listenCert), key: await readText(listenKey), trustStore, trustStorePassword };
}
