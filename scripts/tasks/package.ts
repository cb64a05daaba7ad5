import { build as electronBuilder } from 'electron-builder';
import { cpSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { electronRuntime } from '../../main/cli/electron-runtime';
import manifest from '../../package.json';
import { linuxPackages } from '../linux-packages';
import { outputOf } from '../process';
import build from './build';

const STAGE = 'dist/app';

function stage(): void {
  for (const path of [...manifest.files, 'LICENSE'].filter(existsSync))
    cpSync(path, join(STAGE, path), { recursive: true });
  const { name, productName, version, description, license, type, main } = manifest;
  writeFileSync(
    join(STAGE, 'package.json'),
    JSON.stringify({ name, productName, version, description, license, type, main }),
  );
}

/** On Linux, the runtime that is already here, so that packaging works offline. */
function localRuntime(): { electronDist: string; electronVersion: string | undefined } {
  const binary = electronRuntime();
  const electronVersion = outputOf('env', ['ELECTRON_RUN_AS_NODE=1', binary, '-p', 'process.versions.electron']);
  return { electronDist: dirname(binary), electronVersion: electronVersion?.trim() };
}

/** Makes this platform's packages in dist/. */
export default async function packageApplication(): Promise<void> {
  const linux = process.platform === 'linux';
  await build(['native', 'cli', 'app', ...(linux ? ['kit'] : [])]);
  rmSync('dist', { recursive: true, force: true });
  stage();
  await electronBuilder({ publish: 'never', config: linux ? localRuntime() : {} });
  rmSync(STAGE, { recursive: true });
  if (!linux) return;
  const [unpacked] = readdirSync('dist').filter((name) => name.endsWith('-unpacked'));
  linuxPackages(join('dist', unpacked));
}
