import { posix } from 'node:path';
import { createPatch } from 'diff';
import { quote } from 'shlex';
import { encodeLike } from '../cluster/folder';
import type { ConfigFiles } from '../cluster/model';
import { UserError } from '../support/errors';
import { revisionOf } from '../support/files';
import { findSlurmConf, readRemoteFile } from './configuration';
import type { Host } from './host';

export interface Comparison {
  name: string;
  path: string;
  /** Empty when the host has this very text. */
  diff: string;
  /** Of the host's file; absent when there is none. */
  revision?: string;
}

export interface Installed {
  path: string;
  /** Absent for a new file. */
  backup?: string;
}

async function pathsOf(host: Host, dir: string | undefined, names: string[]): Promise<string[]> {
  const folder = dir ?? posix.dirname(await findSlurmConf(host));
  if (!posix.isAbsolute(folder)) throw new UserError(`"${folder}" is not an absolute path on ${host.name}.`);
  return names.map((name) => {
    const path = posix.resolve(folder, name);
    if (path.startsWith(posix.join(folder, '/'))) return path;
    throw new UserError(`${name} is outside ${folder} on ${host.name}. Copy that file yourself.`);
  });
}

export async function compareFiles(host: Host, files: ConfigFiles, dir?: string): Promise<Comparison[]> {
  const paths = await pathsOf(host, dir, Object.keys(files));
  const comparisons = Object.entries(files).map(async ([name, text], index) => {
    const path = paths[index];
    const bytes = await readRemoteFile(host, path);
    const diff = bytes?.toString() === text ? '' : createPatch(path, bytes?.toString() ?? '', text, host.name, 'new');
    return { name, path, diff, revision: bytes && revisionOf(bytes) };
  });
  return Promise.all(comparisons);
}

/**
 * Replaces files that are still as `compareFiles` saw them, each after a dated copy. All are checked and written
 * beside their place before the first is replaced. No daemon is told.
 */
export async function installFiles(
  host: Host,
  files: { name: string; text: string; revision?: string }[],
  dir?: string,
): Promise<Installed[]> {
  const names = files.map(({ name }) => name);
  const paths = await pathsOf(host, dir, names);
  const suffix = `.${new Date().toISOString().replaceAll(/[-:.]/g, '')}.bak`;
  const originals = await Promise.all(paths.map((path) => readRemoteFile(host, path)));
  const each = (step: (file: (typeof files)[number], original: Buffer) => string): string[] =>
    files.map(
      (file, index) =>
        `path=${quote(paths[index])}; file=$(readlink -m "$path")\n${step(file, originals[index] ?? Buffer.alloc(0))}`,
    );
  const script = [
    'set -e; umask 022; fresh=(); trap \'rm -f "${fresh[@]}"\' EXIT',
    ...each(
      ({ text, revision }, original) => `
      now=$([ ! -e "$file" ] || sha256sum <"$file")
      [ "\${now%% *}" = ${quote(revision ?? '')} ] || { echo "$path changed after it was compared." >&2; exit 1; }
      mkdir -p "\${file%/*}"; fresh+=("$file.slipway-new")
      [ ! -e "$file" ] || cp -p "$file" "$file.slipway-new"
      base64 -d >"$file.slipway-new" <<<${quote(encodeLike(original, text).toString('base64'))}
      [ -e "$file" ] || chmod ${text.startsWith('#!') ? 755 : 644} "$file.slipway-new"`,
    ),
    ...each(() => `[ ! -e "$file" ] || cp -p "$file" "$path${suffix}"`),
    ...each(() => 'mv -f "$file.slipway-new" "$file"'),
  ];
  host.expect(await host.attempt(script.join('\n')), 'copy the configuration');
  return files.map(({ revision }, index) => ({ path: paths[index], backup: revision && paths[index] + suffix }));
}
