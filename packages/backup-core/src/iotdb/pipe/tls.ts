import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import type { SecureContext } from 'node:tls';
import type { PipeTls } from '../../pipeline/whole-files.js';
import { quoteText } from '../../sql/quoting.js';
import { usage } from '../../util/errors.js';
import { ServerError } from '../status.js';
import { contextOfPair } from '../wire/tls.js';

/** A pipe over TLS: checks of the listener's certificate, and care for the trust store's password. */

const HIDDEN = '******';

export function secureContextOf(tls: PipeTls): SecureContext {
  return contextOfPair(tls, '--listen-cert and --listen-key');
}

/** `host` is the listener's, as the server is told it. */
export function checkCertificate({ cert }: PipeTls, host: string): void {
  const certificate = new X509Certificate(cert);
  if (Date.parse(certificate.validTo) < Date.now())
    throw usage(`the certificate of --listen-cert expired on ${certificate.validTo}`, 'Give a new one.');
  if ((isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host)) !== undefined) return;
  const names = certificate.subjectAltName ?? certificate.subject.replaceAll('\n', ', ');
  throw usage(
    `the certificate of --listen-cert is for ${names}, but the server is to send to ${host}`,
    'Give --advertise an address that the certificate names, or use a certificate for this one.',
  );
}

/** Some refusals quote the statement, or list the pipe's attributes. */
export function withoutPassword(error: unknown, password: string): unknown {
  if (!(error instanceof ServerError)) return error;
  const hide = (text: string): string =>
    text.replaceAll(`=${quoteText(password)}`, `=${HIDDEN}`).replaceAll(`=${password}`, `=${HIDDEN}`);
  return new ServerError(error.failures.map((failure) => ({ ...failure, message: hide(failure.message) })));
}
