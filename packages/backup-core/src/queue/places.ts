import path from 'node:path';
import type { ConnectionOptions } from '../jobs/options/options.js';
import { endpointsOf } from '../jobs/resources.js';
import type { AnyJobOptions } from '../jobs/shardable.js';
import { realLocationOf } from '../stores/locations.js';
import type { Store } from '../stores/store.js';
import { usage } from '../util/errors.js';
import { fingerprint } from '../util/fingerprint.js';
import type { Places } from './messages.js';

/** Names servers and folders so that two machines can compare them. */

const URL_PARTS = /^([a-z][a-z\d+.-]+:\/\/)([^/]*)(.*)$/is;

export function serverNodesOf(connection: ConnectionOptions): string[] {
  return endpointsOf(connection).map(({ host, port }) => `${host.toLowerCase()}:${port}`);
}

/** An absolute path, or a URL with no user and no `..` in it. */
export function locationOf(place: string | Store): string {
  const location = typeof place === 'string' ? place : place.location;
  const url = URL_PARTS.exec(location);
  if (!url) return path.resolve(location);
  if (/:.*@/s.test(url[2])) throw usage('the URL of a folder holds a password', 'Credentials do not go in the URL.');
  return url[1].toLowerCase() + url[2].replace(/^.*@/s, '') + path.posix.resolve('/', url[3]);
}

export function endpointPrint(url: string | undefined): string {
  return fingerprint(url?.replace(/\/+$/, '') ?? null);
}

export function placesOf(options: AnyJobOptions): Places {
  const { host, port, toHost, toPort, repo, folder = repo, since, status, errorOutput, s3Endpoint } = options;
  const nodes = (server: ConnectionOptions): string[] | undefined =>
    (server.host ?? server.port) === undefined ? undefined : serverNodesOf(server);
  const located = (place: string | Store | undefined): string | undefined =>
    place === undefined ? undefined : locationOf(place);
  return {
    server: nodes({ host, port }),
    target: nodes({ host: toHost, port: toPort }),
    folder: located(folder),
    since: located(since),
    status: located(status),
    errorOutput: located(errorOutput),
    s3Endpoint: s3Endpoint === undefined ? undefined : endpointPrint(s3Endpoint),
  };
}

/** The way down from `root` to `place`. Undefined if it is not inside, also by way of a symbolic link. */
export function pathInside(root: string | Store, place: string): string | undefined {
  const [outer, inner] = [root, place].map(locationOf).map(realLocationOf);
  const [from, to] = [outer, inner].map((each) => `${each.replaceAll(path.sep, '/').replace(/\/$/, '')}/`);
  return to.startsWith(from) ? to.slice(from.length, -1) || '.' : undefined;
}
