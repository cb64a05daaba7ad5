// The entry of every npm script. It is JavaScript because it runs before any package is installed.
import { spawnSync } from 'node:child_process';
import { lstatSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @param {string} path */
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// A linked node_modules belongs to another checkout, which keeps it up to date.
const linked = lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink();
if (!linked && modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  console.error('Installing npm packages');
  const npm = spawnSync('npm install --ignore-scripts --include=dev --no-save --loglevel=error', {
    shell: true,
    stdio: 'inherit',
  });
  if (npm.status !== 0) process.exit(1);
}

const { register } = await import('tsx/esm/api');
register();
const { describeError } = await import('../main/support/errors.ts');
const [task, ...words] = process.argv.slice(2);
try {
  const { default: run } = await import(`./tasks/${task}.ts`);
  await run(words);
} catch (error) {
  console.error(describeError(error));
  process.exitCode = 1;
}
