import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { machine } from 'node:os';
import { dirname, join } from 'node:path';
import { glob } from 'tinyglobby';
import { sha256 } from '../support/files';
import { locate } from '../support/locations';

/** From a path in the kit to the file on this machine. */
export type KitFiles = Map<string, string>;

/** What `npm run build -- kit` writes beside the portable modules. */
export interface KitManifest {
  machine: string;
  /** The hash of the native sources that they were built from. */
  sources: string;
}

export interface Kit {
  files: KitFiles;
  hash: string;
  /** The architecture of its binaries; absent when it has none for Linux. */
  machine?: string;
  /** A Node for hosts that have none. */
  node?: string;
}

async function filesIn(dir: string, pattern: string, prefix: string): Promise<[string, string][]> {
  const names = await glob(pattern, { cwd: dir });
  return names.sort().map((name) => [`${prefix}/${name}`, join(dir, name)]);
}

async function hashOf(files: Iterable<[string, string]>): Promise<string> {
  const hash = createHash('sha256');
  for (const [name, path] of files) hash.update(`${name} ${await sha256(path)}\n`);
  return hash.digest('hex').slice(0, 24);
}

function nativeSources(): Promise<[string, string][]> {
  return filesIn(locate('nativeSources'), '**', 'native');
}

export async function nativeSourcesHash(): Promise<string> {
  return hashOf(await nativeSources());
}

/** The Node-API headers, which a checkout has among its packages and an installation in its kit. */
export async function napiHeaders(): Promise<[string, string][]> {
  const require = createRequire(import.meta.url);
  const packageDir = (name: string): string => dirname(require.resolve(`${name}/package.json`));
  const dirs = existsSync(locate('kit', 'include'))
    ? [locate('kit', 'include')]
    : [join(packageDir('node-api-headers'), 'include'), packageDir('node-addon-api')];
  return (await Promise.all(dirs.map((dir) => filesIn(dir, '*.h', 'include')))).flat();
}

/** The running Node, if it is one file that works on another Linux machine. A distribution's own Node is not. */
export function standaloneNode(): string | undefined {
  const shared = Object.entries(process.config.variables).some(
    ([key, value]) => /^node_shared/.test(key) && value === true,
  );
  return process.platform === 'linux' && !process.versions.electron && !shared ? process.execPath : undefined;
}

async function portableManifest(): Promise<KitManifest | undefined> {
  if (!existsSync(locate('kit', 'kit.json'))) return undefined;
  const manifest = JSON.parse(await readFile(locate('kit', 'kit.json'), 'utf8')) as KitManifest;
  return manifest.sources === (await nativeSourcesHash()) ? manifest : undefined;
}

/**
 * The layout is that of an installation, so the worker finds its modules as it does here. Portable modules are
 * preferred to this machine's own, which need a C library at least as new as this one.
 */
export async function gatherKit(): Promise<Kit> {
  const portable = await portableManifest();
  const ownModules = process.platform === 'linux' ? [locate('native')] : [];
  const moduleDirs = portable ? [locate('kit', 'native')] : ownModules;
  const parts = await Promise.all([
    filesIn(dirname(locate('worker')), '**/*.{mjs,js}', 'out/worker'),
    ...moduleDirs.map((dir) => filesIn(dir, 'slipway-{cpu,cuda,vulkan}.node', 'build/native')),
    nativeSources(),
    napiHeaders(),
  ]);
  const files = new Map(parts.flat());
  return {
    files,
    hash: await hashOf(files),
    machine: portable?.machine ?? (ownModules.length > 0 ? machine() : undefined),
    node: existsSync(locate('kit', 'node')) ? locate('kit', 'node') : standaloneNode(),
  };
}
