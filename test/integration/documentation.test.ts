import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { scratchFolder, slipway } from '../support/cli';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];
const read = (page) => readFileSync(page, 'utf8');

test.for(['README.md', 'docs/command-line.md', 'docs/barriers.md', 'docs/solver.md'])(
  'the commands of %s work',
  async (page) => {
    const cwd = scratchFolder();
    const env = { SLIPWAY_WORKSPACE: cwd };
    await slipway(['examples'], { env });
    for (const [, text, name] of read(page).matchAll(/```yaml\n(# (\S+)\n[^`]*)```/g))
      writeFileSync(join(cwd, name), text);
    const commands = [...read(page).matchAll(/^slipway ([^#\n]*)/gm)].filter(([line]) => !line.includes('--on '));
    expect(commands.length).toBeGreaterThan(2);
    for (const [line, words] of commands) {
      const { status, stderr } = await slipway(split(words), { cwd, env });
      expect(status, `${line}\n${stderr}`).toBe(0);
    }
    if (page !== 'docs/barriers.md') return;
    const result = (await slipway(['graph', 'views.yaml', '--json'], { cwd })).json();
    expect(result).toMatchObject({ dispatches: 3, barriers: 1, tensors: { total: [8, 26] } });
  },
);

test('every link between pages leads to a file, and to a heading in it', () => {
  const anchors = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(target) && (!anchor || anchors(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
