import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { quote } from 'shlex';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bundle } from '../../scripts/bundle';
import { SLIPWAY, scratchFolder } from '../support/cli';
import { execute } from '../support/loopback';
import { type LoopbackCluster, startLoopbackCluster } from '../support/loopback-cluster';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];
const read = (page) => readFileSync(page, 'utf8');

/** A block with no language, or with "…" in it, only sketches something. */
const examplesOf = (page) =>
  [...read(page).matchAll(/^```(\w*)\n(.*?)^```/gms)]
    .map(([, language, text]) => ({ language, text }))
    .filter(({ language, text }) => language && !text.includes('…'));

/** What a page's commands print. */
const PRINTED = {
  'docs/barriers.md': [/3 dispatches and 1 barrier under the levelled/, /^total +\[2\] +8 26$/m],
  'docs/clusters.md': [/0 errors, 0 warnings/],
  'docs/jobs.md': [
    /^ +6 +writer +\S+ +\S+ +32$/m,
    /7 ranks on 2 nodes/,
    /processes: 6.*gres_type: h100.*cores_per_process: 32/s,
  ],
  'docs/training.md': [
    /in 20 steps/,
    // With 1, 2, 4 and 8 partitions, the losses agree to 1e-4.
    /(^ +[1248] +\S+ +(0\.0e\+0|\d\.\de-([5-9]|\d\d)) .*\n){4}/m,
    /^ +1 .*\n +2 .*\n +4 .*\n +8 .*\n +16 /m,
  ],
};

let cluster: LoopbackCluster;
beforeAll(async () => {
  cluster = await startLoopbackCluster();
  writeFileSync(cluster.sshConfig, read(cluster.sshConfig).replace(`Host ${cluster.host}`, 'Host mycluster'));
});
afterAll(() => cluster.stop());

/** Runs a block in `cwd` as a reader would, and gives what it printed. */
const RUNNERS = {
  async yaml(text, cwd, page) {
    const [, name] = /^# (\S+\.yaml)\n/.exec(text) ?? [];
    expect(read(page), "A YAML example begins with its file's name, which a command uses").toMatch(
      new RegExp(`^slipway .* ${name}`, 'm'),
    );
    writeFileSync(join(cwd, name), text);
    return '';
  },
  async sh(text, cwd) {
    const command = [process.execPath, SLIPWAY, '--workspace', cwd, '--ssh-config', cluster.sshConfig].map(quote);
    // npm's scripts are what started this test.
    const script = `slipway() { ${command.join(' ')} "$@"; }; npm() { :; }\n${text}`;
    return (await execute('bash', ['-ec', script], { cwd })).stdout;
  },
  /** A comment after `console.log` says what it prints. */
  async ts(text, cwd) {
    writeFileSync(join(cwd, 'example.ts'), text.replaceAll("'./main", `'${resolve('main')}`));
    await bundle({ 'example.mjs': join(cwd, 'example.ts') }, join(cwd, 'out'), false);
    const env = { SLIPWAY_NATIVE_DIR: resolve('build/native'), ...process.env };
    const { stdout } = await execute(process.execPath, ['out/example.mjs'], { cwd, env });
    expect(stdout.trim().split('\n')).toEqual([...text.matchAll(/log\(.*\/\/ (.*)/g)].map(([, said]) => said));
    return stdout;
  },
};

test.for(PAGES.filter((page) => examplesOf(page).length > 0 || PRINTED[page]))(
  'the examples of %s work',
  async (page) => {
    const cwd = scratchFolder();
    await RUNNERS.sh('slipway examples', cwd);
    let printed = '';
    for (const { language, text } of examplesOf(page)) printed += await RUNNERS[language](text, cwd, page);
    for (const pattern of PRINTED[page] ?? []) expect(printed).toMatch(pattern);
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
