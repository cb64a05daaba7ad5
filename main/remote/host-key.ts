import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { hasCode } from '../support/errors';
import { type KnownKey, fingerprint, judgeKey, keyType, knownHostsLine, knownKeys } from './known-hosts';
import type { SshSettings } from './ssh-settings';
import { type Ask, LoginError } from './transport';

async function readIfPresent(file: string): Promise<string> {
  return readFile(file, 'utf8').catch((error: unknown) => {
    if (hasCode(error, 'ENOENT')) return '';
    throw error;
  });
}

export async function readKnownKeys(settings: SshSettings): Promise<(KnownKey & { file: string })[]> {
  const perFile = settings.knownHostsFiles.map(async (file) =>
    knownKeys(await readIfPresent(file), settings.keyName).map((entry) => ({ ...entry, file })),
  );
  return (await Promise.all(perFile)).flat();
}

/** Returns only when the key is trusted. A key that the user accepts is added to known_hosts. */
export async function verifyHostKey(settings: SshSettings, key: Buffer, ask: Ask): Promise<void> {
  const { alias, keyName, unknownKeys } = settings;
  const verdict = judgeKey(await readKnownKeys(settings), key);
  const shown = `${keyType(key)} ${fingerprint(key)}`;
  if (verdict.trust === 'known') return;
  if (verdict.trust === 'revoked') {
    const { file, line } = verdict.entry;
    throw new LoginError(`The host key of ${alias} (${shown}) is revoked at ${file}:${line}. Tell the site's staff.`);
  }
  if (verdict.trust === 'changed') {
    const { file, line } = verdict.entry;
    throw new LoginError(
      `The host key of ${alias} has changed: it is now ${shown}, which differs from ${file}:${line}. ` +
        'Someone may be intercepting the connection. If the site confirms the new key, remove that line.',
    );
  }
  const question = {
    kind: 'confirm' as const,
    title: `Trust the host key of ${alias}?`,
    detail: `${keyName} is not in known_hosts. Compare its fingerprint with the one that the site publishes:\n${shown}`,
  };
  if (unknownKeys === 'refuse' || (unknownKeys === 'ask' && (await ask(question)) !== 'yes')) {
    throw new LoginError(
      `The host key of ${alias} (${shown}) is unknown and was not accepted. ` +
        'Connect once from a terminal or the window and confirm it, or add it to known_hosts.',
    );
  }
  const file = settings.knownHostsFiles.at(0);
  if (file === undefined || settings.raw.get('userknownhostsfile') === 'none') return;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const separator = /[^\n]$/.test(await readIfPresent(file)) ? '\n' : '';
  await appendFile(file, separator + knownHostsLine(keyName, key, settings.hashKnownHosts), { mode: 0o600 });
}
