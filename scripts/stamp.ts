import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

function fingerprint(inputs: string[], settings: unknown): string {
  const hash = createHash('sha256').update(JSON.stringify([settings]));
  for (const input of inputs.filter(existsSync)) {
    const names = statSync(input).isDirectory() ? readdirSync(input, { recursive: true, encoding: 'utf8' }) : [''];
    for (const path of names.sort().map((name) => join(input, name))) {
      const { size, mtimeMs } = statSync(path);
      hash.update(`${path} ${size} ${mtimeMs}\n`);
    }
  }
  return hash.digest('hex');
}

/** Runs `make` unless the folder `output` was made from these very inputs and settings. */
export async function whenStale(
  output: string,
  { inputs, settings }: { inputs: string[]; settings?: unknown },
  make: () => unknown,
): Promise<void> {
  const stamp = join(output, '.stamp');
  const current = fingerprint(inputs, settings);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === current) return;
  console.error(`Building ${output}`);
  await make();
  writeFileSync(stamp, current);
}
