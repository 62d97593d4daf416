import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { WRAPPED_KEY_FILE } from '../../packages/backup-core/src/stores/age/markers.js';
import { openStore } from '../../packages/backup-core/src/stores/open-store.js';
import { readAll } from '../../packages/backup-core/src/stores/store.js';
import { ageCommands, tempFolder } from '../support/servers.js';
import { describeStore, digestOf, noise, textOf, writeFile } from './conformance.js';

const { age, keygen } = await ageCommands();
const LENGTHS = [0, 1, 65_535, 65_536, 65_537, 131_072, 1_000_000];
const PASSPHRASE = 'pässword with spaces';

function newKey() {
  const file = join(tempFolder(), 'key.txt');
  execFileSync(keygen, ['-o', file], { stdio: 'ignore' });
  const recipient = execFileSync(keygen, ['-y', file], { encoding: 'utf8' }).trim();
  return { file, recipient, identity: readFileSync(file, 'utf8') };
}

/** `age` takes a passphrase only from a terminal, which `script` gives it. */
async function ageTypingPassphrase(folder: string, args: string) {
  const command = `'${age}' ${args}`;
  const scriptArgs =
    process.platform === 'darwin' ? ['-q', '/dev/null', 'sh', '-c', command] : ['-qec', command, '/dev/null'];
  const terminal = spawn('script', scriptArgs, { cwd: folder });
  terminal.stdout.on(
    'data',
    (shown) => /passphrase.*: /.test(String(shown)) && terminal.stdin.write(`${PASSPHRASE}\n`),
  );
  expect((await once(terminal, 'exit'))[0]).toBe(0);
}

const [first, second] = [newKey(), newKey()];
/** Enough to make a header longer than the first look at it. */
const crowd = Array.from({ length: 12 }, () => newKey().recipient);

describeStore('an encrypted folder', () =>
  openStore(join(tempFolder(), 'backup'), { encryptTo: [first.recipient], identities: [first.identity] }),
);

test.each(LENGTHS)('the age command opens our file of %i bytes, for each recipient', async (length) => {
  const store = await openStore(tempFolder(), { encryptTo: [first.recipient, second.recipient] });
  await writeFile(store, 'file', noise(length), 40_000);
  for (const { file } of [first, second]) {
    expect(digestOf(execFileSync(age, ['-d', '-i', file, join(store.location, 'file')]))).toBe(digestOf(noise(length)));
  }
});

test.each(LENGTHS)("we open the age command's file of %i bytes", async (length) => {
  const store = await openStore(tempFolder(), { identities: [second.identity] });
  const input = noise(length);
  const recipients = [...crowd, second.recipient].flatMap((key) => ['-r', key]);
  execFileSync(age, [...recipients, '-o', join(store.location, 'file')], { input });
  expect(await store.size('file')).toBe(length);
  expect(digestOf(await readAll(store, 'file'))).toBe(digestOf(input));
  expect(digestOf(await readAll(store, 'file', { start: 65_000, end: 70_000 }))).toBe(
    digestOf(input.subarray(65_000, 70_000)),
  );
});

test('the age command opens a backup with its wrapped key and the passphrase', async () => {
  const store = await openStore(tempFolder(), { passphrase: PASSPHRASE });
  await store.put('file', Buffer.from('ours'));
  await ageTypingPassphrase(store.location, `-d -i ${WRAPPED_KEY_FILE} -o opened file`);
  expect(readFileSync(join(store.location, 'opened'), 'utf8')).toBe('ours');
});

test('we open a key that the age command has wrapped', async () => {
  const store = await openStore(tempFolder(), { passphrase: PASSPHRASE });
  await ageTypingPassphrase(store.location, `-p -o ${WRAPPED_KEY_FILE} '${first.file}'`);
  execFileSync(age, ['-r', first.recipient, '-o', join(store.location, 'file')], { input: 'theirs' });
  expect(await textOf(store, 'file')).toBe('theirs');
});
