import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { machine } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { type KitManifest, napiHeaders, nativeSourcesHash, standaloneNode } from '../main/remote/kit-contents';
import { UserError } from '../main/support/errors';
import { installFromCondaForge } from './conda';
import { outputOf, run } from './process';
import { whenStale } from './stamp';

/** That of RHEL 8, which many clusters run. */
const GLIBC = '2.28';
const KIT = 'build/kit';
const TOOLCHAIN = resolve('build/kit-toolchain');

function installToolchain(): void {
  if (existsSync(join(TOOLCHAIN, 'bin', 'patchelf'))) return;
  const platform = machine() === 'x86_64' ? 'linux-64' : `linux-${machine()}`;
  const packages = [`gxx_impl_${platform}=13`, `sysroot_${platform}=${GLIBC}`, 'patchelf'];
  installFromCondaForge(TOOLCHAIN, packages, `The kit is built with conda-forge's compiler for glibc ${GLIBC}.`);
}

function tool(name: string): string {
  return join(TOOLCHAIN, 'bin', `${machine()}-conda-linux-gnu-${name}`);
}

function requireOldGlibc(binary: string): void {
  const headers = outputOf(tool('objdump'), ['--private-headers', binary]) ?? '';
  const needed = [...headers.matchAll(/GLIBC_([\d.]+)/g)].map(([, version]) => version);
  const newest = needed.sort(new Intl.Collator('en', { numeric: true }).compare).at(-1);
  if (newest === undefined || newest.localeCompare(GLIBC, 'en', { numeric: true }) > 0) {
    throw new UserError(`${binary} needs glibc ${newest}, so it would not load on clusters with ${GLIBC}.`);
  }
}

function buildModules(): void {
  const folder = resolve(KIT, 'native');
  const env = {
    SLIPWAY_MODULES: 'cpu,cuda',
    ...process.env,
    SLIPWAY_NATIVE_DIR: folder,
    CXX: tool('g++'),
    CUDAHOSTCXX: tool('g++'),
  };
  run('cmake', ['-S', '.', '-B', 'build/kit-objects', '--log-level=WARNING'], { env });
  run('cmake', ['--build', 'build/kit-objects', '--parallel', '2'], { env });
  for (const module of readdirSync(folder).map((name) => join(folder, name))) {
    run(tool('strip'), ['--strip-unneeded', module]);
    run(join(TOOLCHAIN, 'bin', 'patchelf'), ['--remove-rpath', module]);
    requireOldGlibc(module);
  }
}

function copyNode(): void {
  const node = standaloneNode();
  if (!node) throw new UserError('This Node needs shared libraries. Build the kit with a Node from nodejs.org.');
  requireOldGlibc(node);
  copyFileSync(node, join(KIT, 'node'));
  const licences = ['LICENSE', 'share/doc/nodejs/copyright'].map((name) => join(dirname(node), '..', name));
  for (const licence of licences.filter(existsSync)) copyFileSync(licence, join(KIT, 'node.LICENSE'));
}

/** What remote runs take to hosts whose C library is older than this machine's, or that have no Node. */
export async function buildKit(): Promise<void> {
  if (process.platform !== 'linux') throw new UserError(`Build the kit on Linux, and copy its ${KIT} folder here.`);
  const sources = await nativeSourcesHash();
  await whenStale(
    KIT,
    { inputs: ['CMakeLists.txt', 'scripts/kit.ts'], settings: [sources, process.version] },
    async () => {
      rmSync(KIT, { recursive: true, force: true });
      const headers = await napiHeaders();
      installToolchain();
      buildModules();
      copyNode();
      mkdirSync(join(KIT, 'include'));
      for (const [, header] of headers) copyFileSync(header, join(KIT, 'include', basename(header)));
      writeFileSync(join(KIT, 'kit.json'), JSON.stringify({ machine: machine(), sources } satisfies KitManifest));
    },
  );
}
