import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { scratchFolder, slipway } from '../../support/cli';

it.each(['shallow-water', 'partitions'])('runs the examples of docs/%s.md in order', async (page) => {
  const commands = readFileSync(`docs/${page}.md`, 'utf8').match(/^slipway .*/gm);
  const cwd = scratchFolder();
  expect(commands.length).toBeGreaterThan(1);
  for (const command of commands) {
    const { status, stderr } = await slipway(command.split(' ').slice(1), { cwd });
    expect(status, `${command}\n${stderr}`).toBe(0);
  }
});
