import { posix } from 'node:path';
import { usage } from '../../util/errors.js';
import { readAll, type Store } from '../store.js';
import { MOST_HEADER_BYTES, MOST_RECIPIENTS, type Recipient, type Stanza } from './header.js';
import { WRAPPED_KEY_FILE } from './markers.js';
import { decryptWithPassphrase, encryptWithPassphrase } from './passphrase.js';
import { type Identity, newIdentityFile, parseIdentities, parseRecipient } from './x25519.js';

export interface Keys {
  /** Public keys (`age1…`), each of which can read what is written. */
  readonly encryptTo?: readonly string[] | undefined;
  readonly passphrase?: string | undefined;
  /** The contents of identity files. Files are written to these keys only if no other key is given. */
  readonly identities?: readonly string[] | undefined;
}

/**
 * The keys of a store and of those that `at` gives, each named by its path from the first.
 * A subfolder uses the wrapped key of the backup around it, so files can move between the two; a sibling has its own.
 */
export class Keyring {
  private recipients: readonly Recipient[];
  private identities: readonly Identity[];
  /** A job that was given only an identity may have been given the one that a passphrase wraps there. */
  keepsKeyInFolder: boolean;
  private widened: Keyring | undefined;
  private readonly passphrase: string | undefined;
  /** By folder. scrypt is slow on purpose, so each wrapped key is made or opened once. */
  private readonly unwrapped: Map<string, Promise<Identity>> = new Map();

  constructor(
    private readonly origin: Store,
    readonly given: Keys,
  ) {
    const { encryptTo = [], identities = [], passphrase } = given;
    if (passphrase === '') throw usage('the passphrase is empty', 'Choose one, or encrypt to a public key.');
    this.passphrase = passphrase;
    this.keepsKeyInFolder = passphrase !== undefined || encryptTo.length === 0;
    this.identities = identities.flatMap((file, index) => parseIdentities(file, `identity file ${index + 1}`));
    this.recipients =
      encryptTo.length > 0 || passphrase !== undefined
        ? encryptTo.map((text, index) => parseRecipient(text, index + 1))
        : this.identities.map((identity) => identity.recipient);
    if (this.recipients.length > MOST_RECIPIENTS) throw usage(`there are more than ${MOST_RECIPIENTS} recipients`);
  }

  /** These keys and one more that never leaves this process, so that it can read what it writes. */
  readingBack(): Keyring {
    if (this.passphrase !== undefined) return this;
    if (!this.widened) {
      this.widened = new Keyring(this.origin, { identities: [newIdentityFile()] });
      this.widened.keepsKeyInFolder = this.keepsKeyInFolder;
      this.widened.recipients = [...this.recipients, ...this.widened.recipients];
      this.widened.identities = [...this.widened.identities, ...this.identities];
    }
    return this.widened;
  }

  /** Keys that write for every identity here and for the passphrase. An age file does not tell its other recipients. */
  get readers(): Keys {
    const { identities, passphrase } = this;
    return { encryptTo: identities.map(({ publicKey }) => publicKey), passphrase };
  }

  get hasIdentity(): boolean {
    return this.identities.length > 0;
  }

  /** Why nothing in a folder opens. */
  get complaint(): string {
    if (this.hasIdentity) return 'none of the identities given opens it';
    if (this.passphrase === undefined) return 'a public key cannot open it';
    return `the passphrase opens no ${WRAPPED_KEY_FILE} that belongs to it`;
  }

  async recipientsAt(folder: string): Promise<readonly Recipient[]> {
    const { passphrase } = this;
    if (passphrase === undefined) return this.recipients;
    const home = folder.split('/', 1)[0] === '..' ? folder : '.';
    const identity =
      (await this.identityAt(folder)) ??
      (await once(this.unwrapped, home, () => this.createIdentity(home, passphrase)));
    return [...this.recipients, identity.recipient];
  }

  /** The key of a file in `folder`, if any of ours unwraps it. */
  async fileKeyAt(folder: string, stanzas: readonly Stanza[]): Promise<Buffer | undefined> {
    for (const identity of this.identities) {
      const fileKey = identity.unwrap(stanzas);
      if (fileKey) return fileKey;
    }
    return (await this.identityAt(folder))?.unwrap(stanzas);
  }

  /** The identity that the passphrase wraps in this folder, or in the nearest one around it. */
  private async identityAt(folder: string): Promise<Identity | undefined> {
    const { passphrase } = this;
    if (passphrase === undefined) return undefined;
    const known = this.unwrapped.get(folder);
    if (known) return known;
    if ((await this.origin.at(folder).size(WRAPPED_KEY_FILE)) !== undefined) {
      return once(this.unwrapped, folder, () => this.openIdentity(folder, passphrase));
    }
    const isOutermost = folder === '.' || posix.basename(folder) === '..';
    const outer = isOutermost ? undefined : await this.identityAt(posix.dirname(folder));
    if (outer) this.unwrapped.set(folder, Promise.resolve(outer));
    return outer;
  }

  private async openIdentity(folder: string, passphrase: string): Promise<Identity> {
    const store = this.origin.at(folder);
    const place = `${store.location}/${WRAPPED_KEY_FILE}`;
    const file = await readAll(store, WRAPPED_KEY_FILE, { start: 0, end: MOST_HEADER_BYTES });
    return parseIdentities(await decryptWithPassphrase(file, passphrase, place), place)[0];
  }

  /** Of several jobs that start one backup together, all end up with the first one's key. */
  private async createIdentity(folder: string, passphrase: string): Promise<Identity> {
    const file = newIdentityFile();
    const isFirst = await this.origin
      .at(folder)
      .putIfAbsent(WRAPPED_KEY_FILE, await encryptWithPassphrase(file, passphrase));
    return isFirst ? parseIdentities(file, WRAPPED_KEY_FILE)[0] : this.openIdentity(folder, passphrase);
  }
}

function once<T>(results: Map<string, T>, key: string, make: () => T): T {
  const result = results.get(key) ?? make();
  results.set(key, result);
  return result;
}
