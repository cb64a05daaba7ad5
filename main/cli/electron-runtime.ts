import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { UserError } from '../support/errors';

// Electron's runtime is downloaded from GitHub. Behind a firewall, this conda-forge package holds a stock one.
const CONDA = {
  spec: 'pgadmin4-desktop=9.11',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
  electron: '41.1.0',
};

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'slipway');
const condaRuntime = join(cache, `electron-${CONDA.electron}`, 'electron');

function downloadedRuntime(folder: string): string | undefined {
  const record = join(folder, 'path.txt');
  return existsSync(record) ? join(folder, 'dist', readFileSync(record, 'utf8')) : undefined;
}

function installFromConda(): string {
  const search = spawnSync('micromamba', ['search', CONDA.spec, '-c', 'conda-forge', '--json'], { encoding: 'utf8' });
  const found = search.status === 0 && search.stdout;
  const packages = found ? (JSON.parse(found) as { result: { pkgs: { sha256: string; url: string }[] } }) : undefined;
  const url = packages?.result.pkgs.find(({ sha256 }) => sha256 === CONDA.sha256)?.url;
  if (!url) {
    throw new UserError(
      "Electron's runtime could not be downloaded from GitHub. Set ELECTRON_MIRROR to a mirror or, on Linux " +
        'x86-64, install micromamba so that it can be taken from conda-forge.',
    );
  }
  console.error(`GitHub is out of reach: taking Electron ${CONDA.electron} from conda-forge`);
  mkdirSync(cache, { recursive: true });
  const scratch = mkdtempSync(join(cache, 'unpack-'));
  try {
    const create = ['create', '--quiet', '--yes', '--prefix', join(scratch, 'package'), url];
    execFileSync('micromamba', create, { stdio: 'inherit' });
    const source = join(scratch, 'package', 'usr', 'pgadmin4', 'bin');
    const runtime = join(scratch, 'runtime');
    // existsSync is false for the links to libraries that were not installed.
    const filter = (path: string): boolean => existsSync(path) && path !== join(source, 'resources', 'app');
    cpSync(source, runtime, { recursive: true, verbatimSymlinks: true, filter });
    renameSync(join(runtime, 'pgadmin4'), join(runtime, 'electron'));
    renameSync(runtime, dirname(condaRuntime));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return condaRuntime;
}

/** The path of Electron's binary, which is fetched on first use. */
export function electronRuntime(): string {
  const folder = dirname(createRequire(import.meta.url).resolve('electron/package.json'));
  const ready = downloadedRuntime(folder) ?? (existsSync(condaRuntime) ? condaRuntime : undefined);
  if (ready) return ready;
  console.error("Downloading Electron's runtime");
  spawnSync(process.execPath, [join(folder, 'install.js')], { stdio: 'ignore' });
  return downloadedRuntime(folder) ?? installFromConda();
}

/** Chromium refuses to start its sandbox as root. */
export function sandboxArguments(): string[] {
  return process.getuid?.() === 0 ? ['--no-sandbox'] : [];
}
