import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { ChangedOnDiskError, readBytes, writeAtomic } from '../support/files';
import { analyse } from './analyse';
import { type Folder, isInside } from './folder';
import { kindOf } from './gres/kinds';
import { PER_NODE_FILES, SITE_FILE, ownersOf } from './layout';
import type { ConfigFiles } from './model';

/** The files that belong on the cluster, or on one node: for each name there, the name here. */
export function deployedNames(files: ConfigFiles, node?: string): Map<string, string> {
  const names = Object.keys(files).filter((name) => isInside(name) && name !== SITE_FILE);
  if (node === undefined) return new Map(names.map((name) => [name, name]));
  const kind = kindOf(analyse(files).kinds, node);
  const common = names.filter((name) => !PER_NODE_FILES.some((base) => ownersOf(name, base)));
  const pairs = [
    ...common.map((name) => [name, name]),
    ['gres.conf', kind.gresFile.file],
    ['vehca.conf', kind.vehcaFile],
  ];
  return new Map(pairs.filter(([, from]) => from in files) as [string, string][]);
}

/** Copies the bytes. Unless `overwrite` is set, nothing is written when a file there has other content. */
export async function exportFolder(
  { dir, files }: Folder,
  to: string,
  { node, overwrite }: { node?: string; overwrite?: boolean },
): Promise<string[]> {
  const copies = new Map<string, { bytes: Buffer; mode: number }>();
  for (const [name, from] of deployedNames(files, node)) {
    const [bytes, target] = [await readBytes(join(dir, from)), join(to, name)];
    if (!overwrite && existsSync(target) && !bytes.equals(await readBytes(target))) {
      throw new ChangedOnDiskError(`${target} already exists with other content, so nothing was written.`);
    }
    copies.set(name, { bytes, mode: (await stat(join(dir, from))).mode });
  }
  for (const [name, { bytes, mode }] of copies) await writeAtomic(join(to, name), bytes, mode);
  return [...copies.keys()];
}
