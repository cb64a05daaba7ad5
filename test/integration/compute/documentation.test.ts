import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { bundle } from '../../../scripts/bundle';
import { outputOf } from '../../../scripts/process';
import { scratchFolder } from '../../support/cli';

test('the example in the documentation prints what it says', async () => {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync('docs/compute.md', 'utf8'));
  const folder = scratchFolder();
  writeFileSync(join(folder, 'example.ts'), example.replaceAll("'./main", `'${resolve('main')}`));
  await bundle({ 'example.mjs': join(folder, 'example.ts') }, folder, false);
  process.env.SLIPWAY_NATIVE_DIR ??= resolve('build/native');
  expect(outputOf(process.execPath, [join(folder, 'example.mjs')]).trim()).toBe(/log\(.*\/\/ (.*)/.exec(example)[1]);
});
