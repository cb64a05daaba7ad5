import { expect, test } from 'vitest';
import { selectFiles } from '../../../main/runs/selection';

const ORDINARY = ['results/x.mtx', 'work/console.log', 'work/.hidden', 'work/a b'];
const NOT_ON_WINDOWS = ['work/12:00', 'work/a?', 'work/a\\b', 'work/NUL', 'work/aux.dat/x', 'work/end.', 'work/end '];
const TWINS = ['results/T.dat', 'results/t.dat', 'work/Out', 'work/out/field'];
const ACCENTS = ['work/caf\u00e9', 'work/cafe\u0301'];

function select(paths: string[], platform: NodeJS.Platform, size = 1) {
  const files = new Map(paths.map((path) => [path, { size, modified: 0 }]));
  const { wanted, remarks } = selectFiles(files, { dir: '/run', host: 'site' }, platform);
  return { paths: wanted.map(([path]) => path), remarks };
}

test.for([
  ['linux', [...ORDINARY, ...NOT_ON_WINDOWS, ...TWINS, ...ACCENTS], []],
  ['darwin', [...ORDINARY, ...NOT_ON_WINDOWS], ['only in case (results/T.dat and 5 others) stay in /run']],
  ['win32', [...ORDINARY, ...ACCENTS], ['not allow (work/12:00 and 6 others)', '(results/T.dat and 3 others)']],
] as const)('%s fetches the files that it can keep apart, and names the rest', ([platform, paths, remarks]) => {
  expect(select([...ORDINARY, ...NOT_ON_WINDOWS, ...TWINS, ...ACCENTS], platform)).toEqual({
    paths,
    remarks: remarks.map((words) => expect.stringContaining(words)),
  });
});

test('a large working folder stays on the host, and large results do not', () => {
  expect(select(ORDINARY, 'linux', 1024 ** 3)).toEqual({
    paths: ['results/x.mtx'],
    remarks: ['The 3.0 GiB that it wrote in /run/work stay on site.'],
  });
});
