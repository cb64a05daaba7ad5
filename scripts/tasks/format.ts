import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../process';

function nativeSources(): string[] {
  return ['native', 'test']
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
    .filter((path) => /\.(c|cc|cpp|h|cu|cuh|comp|glsl)$/.test(path));
}

/** Rewrites every source file, or with `--check` fails if any would change. */
export default function format(words: string[]): void {
  const check = words.includes('--check');
  run('prettier', [check ? '--check' : '--write', '--log-level=warn', '--cache', '.']);
  run('clang-format', [...(check ? ['--dry-run', '--Werror'] : ['-i']), ...nativeSources()]);
}
