import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Host, disconnectAll } from '../../main/remote/host';
import { upload } from '../../main/remote/upload';
import { scratchFolder } from '../support/cli';
import { startSshd } from '../support/loopback-sshd';

test('a file that several send at once is whole whenever one of them has finished', async () => {
  const dir = scratchFolder();
  const sshd = await startSshd(dir);
  onTestFinished(() => (disconnectAll(), sshd.daemon.stop()));
  const { signal } = new AbortController();
  const host = new Host(sshd.host, { sshConfig: sshd.sshConfig, signal, ask: async () => undefined });
  const content = randomBytes(4 * 1024 ** 2);
  writeFileSync(join(dir, 'data'), content);

  for (let round = 0; round < 8; round++) {
    const to = join(dir, `copy-${round}`);
    const senders = [0, 1, 2, 3, 4].map(async (sender) => {
      await sleep(sender * round * 4);
      await upload(host, join(dir, 'data'), to);
      return readFileSync(to).equals(content);
    });
    expect(await Promise.all(senders)).not.toContain(false);
  }
});
