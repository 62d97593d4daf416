import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import {
  checkServerIdentity,
  type ConnectionOptions,
  createSecureContext,
  type PeerCertificate,
  type SecureContext,
} from 'node:tls';
import { BackupError, type ErrorCode, messageOf, systemCodeOf, usage } from '../../util/errors.js';
import { shellWord } from '../../util/shell-word.js';

/** TLS with a server: what we show and expect, and why a handshake failed. It is loaded only when it is used. */

/** Both in PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface TlsSettings {
  /** PEM certificates to trust in place of Node's own. */
  readonly ca?: string | undefined;
  /** What the server's certificate must name, in place of its host. */
  readonly name?: string | undefined;
  /** Is shown to a server that asks for a certificate. */
  readonly client?: KeyPair | undefined;
}

const FOR_TARGET = 'For the target of a copy, such flags begin with --to-tls.';
/** Java ends a handshake that announces any other kind of name. */
const HOST_NAME = /^[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/i;
/** The alerts by which a peer turns down our certificate, or the lack of one. */
const NOT_ACCEPTED = /ALERT_(?:\w*CERTIFICATE|UNKNOWN_CA|ACCESS_DENIED)/;

/** `what` names the pair in a refusal. */
export function contextOfPair({ cert, key }: KeyPair, what: string): SecureContext {
  try {
    const context = createSecureContext({ cert, key });
    // OpenSSL compares the two only if they are of one algorithm.
    if (new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) return context;
    throw new Error('the key is not that of the certificate');
  } catch (error) {
    throw usage(
      `${what} cannot be used: ${messageOf(error)}`,
      'Give a certificate and its private key, both in PEM, and the key without a passphrase.',
    );
  }
}

export function socketOptionsOf(host: string, { ca, name = host, client }: TlsSettings): ConnectionOptions {
  return {
    ca,
    ...client,
    servername: HOST_NAME.test(name) && !isIP(name) ? name : undefined,
    // Node never takes an address, or words with spaces, for a common name. Often `keytool` was given no other.
    checkServerIdentity: (_, certificate) =>
      name !== host && commonNameOf(certificate) === name ? undefined : checkServerIdentity(name, certificate),
  };
}

/** Undefined if the fault is not one of TLS. None of these passes by itself. */
export function explainTlsFault(address: string, { client }: TlsSettings, cause: unknown): BackupError | undefined {
  const code = systemCodeOf(cause) ?? '';
  const fault = (errorCode: ErrorCode, message: string, hint: string): BackupError =>
    new BackupError(errorCode, message, { hint: `${hint} ${FOR_TARGET}`, cause });
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    const { host, cert } = cause as { host: string; cert: PeerCertificate };
    const names = namesOf(cert);
    return fault(
      'CONNECTION',
      `the certificate of ${address} is for ${names.join(', ') || 'no name'}, not for ${host}`,
      `If that is the right server, give --tls-name ${shellWord(names.at(0) ?? 'NAME')}.`,
    );
  }
  if (NOT_ACCEPTED.test(code)) {
    return client
      ? fault(
          'ACCESS',
          `${address} refuses the client certificate`,
          "Give --tls-cert one that has not expired, and that the server's trust store holds or has the issuer of.",
        )
      : fault('ACCESS', `${address} demands a client certificate`, 'Give --tls-cert and --tls-key.');
  }
  if (!/CERT|SIGNATURE|ERR_SSL|ERR_TLS/.test(code)) return undefined;
  return fault(
    'CONNECTION',
    `TLS with ${address} failed: ${messageOf(cause).split('\n')[0]}`,
    "Check that the server uses TLS, and give its certificate's issuer with --tls-ca.",
  );
}

function commonNameOf({ subject }: Partial<PeerCertificate>): string | undefined {
  return [subject?.CN].flat().at(0);
}

function namesOf(certificate: PeerCertificate): string[] {
  const listed = [...(certificate.subjectaltname ?? '').matchAll(/(?:DNS|IP Address):([^,]+)/g)];
  return listed.length > 0 ? listed.map(([, name]) => name) : [commonNameOf(certificate) ?? []].flat();
}
