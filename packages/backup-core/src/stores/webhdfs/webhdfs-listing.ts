import { unlessMissing, type FileStatus, type Operation, type WebHdfsClient } from './webhdfs-client.js';

interface Listing {
  readonly FileStatuses: { readonly FileStatus: readonly FileStatus[] };
}

interface Page {
  readonly DirectoryListing: { readonly partialListing: Listing; readonly remainingEntries: number };
}

/** What is directly in a folder, page by page. Nothing if it does not exist. */
export async function* listFolder(client: WebHdfsClient, path: string): AsyncGenerator<FileStatus> {
  const fetch = <T>(operation: Operation): Promise<T | undefined> =>
    client.link.call((signal) => unlessMissing(client.ask<T>(operation, signal)));

  let last: string | undefined;
  // The NameNode decodes `startAfter` twice, and HttpFS trims it, so either would skip files after some names.
  while (last === undefined || !/%[\da-f]{2}|^\s|\s$/i.test(last)) {
    const page: Page | undefined = await fetch<Page>({ op: 'LISTSTATUS_BATCH', path, query: { startAfter: last } });
    const entries = page?.DirectoryListing.partialListing.FileStatuses.FileStatus ?? [];
    yield* entries;
    if (!page?.DirectoryListing.remainingEntries) return;
    last = entries.at(-1)?.pathSuffix;
  }
  const done = sortKeyOf(last);
  const whole = await fetch<Listing>({ op: 'LISTSTATUS', path });
  yield* whole?.FileStatuses.FileStatus.filter((entry) => done.compare(sortKeyOf(entry.pathSuffix)) < 0) ?? [];
}

/** HDFS orders names as signed bytes. */
function sortKeyOf(name: string): Buffer {
  return Buffer.from(Buffer.from(name).map((byte) => byte ^ 0x80));
}
