import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { analyse, errorsOf, requireNodes } from '../cluster/analyse';
import { assignCores, assignHcas } from '../cluster/assign';
import { deployedNames, exportFolder } from '../cluster/deploy';
import { changedFiles, fixAll } from '../cluster/fix';
import { openFolder, saveFiles } from '../cluster/folder';
import { clusterName } from '../cluster/generate/spec';
import { TEMPLATES } from '../cluster/generate/templates';
import { checkPresent } from '../cluster/gres/check-present';
import { type NodeKind, kindOf } from '../cluster/gres/kinds';
import { SITE_FILE } from '../cluster/layout';
import { VECTOR_ENGINE_TYPES } from '../cluster/model';
import { NEWEST_RELEASE, RELEASES, parseRelease } from '../cluster/release';
import { formatSite } from '../cluster/site';
import { listClusters } from '../cluster/workspace';
import { applyEdits } from '../cluster/syntax/edit';
import { UserError } from '../support/errors';
import { filesFrom, hostConfiguration, readProlog, source } from './clusters/create';
import { analyseDraft, inspectionOf } from './clusters/inspect';
import { operation } from './operation';

export type { Diagnostic, Fix, Severity } from '../cluster/diagnostic';
export type { Folder } from '../cluster/folder';
export type { NodeGroup } from '../cluster/generate/spec';
export type { Cluster, ClusterNode, ConfigFiles, Device, Partition, SiteSettings } from '../cluster/model';
export type { Term, Vocabulary } from '../cluster/schema/vocabulary';
export type { Source } from './clusters/create';
export type { Inspection, PartitionView } from './clusters/inspect';

const dir = z.string().min(1);
const files = z.record(z.string(), z.string());
const release = z.string().optional();
const host = z.string().min(1);
const offset = z.number().int().min(0);

const chosen = (version?: string): { release?: string } => ({
  release: version === undefined ? undefined : parseRelease(version),
});

/** The clusters of the workspace. */
export const list = operation(z.object({}), (_, { workspace }) => listClusters(workspace));

export const show = operation(z.object({ dir, release }), async (input) => {
  const options = chosen(input.release);
  const analysis = analyse((await openFolder(input.dir)).files, options);
  return { ...requireNodes(analysis), errors: errorsOf(analysis) };
});

/** Device files are looked for too when this machine is one of the nodes: by its name, or because `node` says so. */
export const check = operation(
  z.object({ dir, release, host: host.optional(), node: z.string().optional() }),
  async (input, context) => {
    const asked = chosen(input.release).release;
    const folder = await openFolder(input.dir);
    const running = input.host === undefined ? undefined : (await hostConfiguration(input.host, context)).release;
    const { cluster, diagnostics, kinds } = analyse(folder.files, { release: asked ?? running });
    const node = input.node ?? hostname().split('.')[0];
    const isOwnKind = ({ names, gres }: NodeKind): boolean => gres.length > 0 && names.includes(node);
    const kind = input.node === undefined ? kinds.find(isOwnKind) : kindOf(kinds, node);
    if (kind) diagnostics.push(...checkPresent(kind, node, existsSync));
    return { release: cluster.release, nodes: cluster.nodes.length, diagnostics };
  },
);

/** The safe fixes as a unified diff. */
export const fix = operation(z.object({ dir, release, write: z.boolean().optional() }), async (input) => {
  const options = chosen(input.release);
  const folder = await openFolder(input.dir);
  const { files: mended, fixed, remaining } = fixAll(folder.files, options);
  const changed = changedFiles(folder.files, mended);
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  const patches = Object.entries(changed).map(([name, text]) =>
    createTwoFilesPatch(`a/${name}`, `b/${name}`, folder.files[name] ?? '', text, undefined, undefined, {
      context: 3,
      headerOptions: FILE_HEADERS_ONLY,
    }),
  );
  if (input.write) await saveFiles({ ...folder, files: changed });
  return { diff: patches.join(''), fixed, remaining, written: input.write ? Object.keys(changed) : [] };
});

export const open = operation(z.object({ dir }), (input) => openFolder(input.dir));

/** Writes `files` unless one changed on disk since its revision, or `overwrite` says to anyway. */
export const save = operation(
  z.object({ dir, files, revisions: z.record(z.string(), z.string()), overwrite: z.boolean().optional() }),
  (input) => saveFiles(input, input.overwrite),
);

/** Checks texts that are being edited, and describes the cluster and one node of it for drawing. */
export const inspect = operation(
  z.object({
    files,
    release,
    node: z.string().optional(),
    at: z.object({ file: z.string(), line: offset }).optional(),
  }),
  (input) => inspectionOf(analyseDraft(input.files, chosen(input.release).release), input),
);

/** The texts after the edits of one fix or, with none given, after every safe fix. */
export const mend = operation(
  z.object({
    files,
    release,
    edits: z.array(z.object({ file: z.string(), from: offset, to: offset, insert: z.string() })).optional(),
  }),
  (input) => (input.edits ? applyEdits(input.files, input.edits) : fixAll(input.files, chosen(input.release)).files),
);

/** The texts after giving cores or HCAs to a device, by its position in the node, or HCAs to the host. */
export const assign = operation(
  z.object({
    files,
    release,
    node: z.string(),
    device: offset.optional(),
    /** As ids, or as gres.conf has them. */
    cores: z.union([z.array(offset), z.string()]).optional(),
    hcas: z.array(z.string().regex(/^[\w.-]+(:\d+)?$/, 'An HCA is DEVICE:PORT, as in mlx5_0:1')).optional(),
  }),
  (input) => {
    const { kinds } = analyseDraft(input.files, chosen(input.release).release);
    const kind = kindOf(kinds, input.node);
    const device = input.device === undefined ? undefined : kind.devices.at(input.device);
    if (!device && (input.device !== undefined || input.cores !== undefined)) {
      throw new UserError(`Choose one of the ${kind.devices.length} devices of ${input.node}, counted from 0.`);
    }
    if (input.hcas && device && device.kind !== 've')
      throw new UserError('Only Vector Engines have HCAs in vehca.conf.');
    const assigned = input.cores === undefined ? input.files : assignCores(input.files, kind, device!, input.cores);
    return input.hcas ? assignHcas(assigned, kind, device, input.hcas) : assigned;
  },
);

/** The releases that can be checked for, and the templates of new clusters. */
export const catalogue = operation(z.object({}), () => ({
  releases: RELEASES,
  templates: TEMPLATES,
  vectorEngineTypes: VECTOR_ENGINE_TYPES,
}));

/** The task prolog that gives Vector Engine jobs their variables. */
export const prolog = operation(z.object({}), readProlog);

/** The keys of a release, for completion and hover help. */
export const vocabulary = operation(z.object({ release }), async (input) => {
  const { vocabularyOf } = await import('../cluster/schema/vocabulary');
  return vocabularyOf(chosen(input.release).release ?? NEWEST_RELEASE);
});

/** The Slurm release that an SSH host runs. */
export const hostRelease = operation(z.object({ host }), async (input, context) => {
  return (await hostConfiguration(input.host, context)).release;
});

/** Writes a new cluster into `dir`, by default in the workspace. No existing file is touched. */
export const create = operation(
  z.object({ source, name: clusterName, dir: dir.optional(), release }),
  async (input, context) => {
    const options = chosen(input.release);
    const { files: written, site } = await filesFrom(input.source, input.name, context);
    const created = { ...written, [SITE_FILE]: formatSite({ ...site, slurm: options.release ?? site.slurm }) };
    const target = resolve(input.dir ?? join(context.workspace, 'clusters', input.name));
    await saveFiles({ dir: target, files: created, revisions: {} });
    return { dir: target, files: Object.keys(created) };
  },
);

/** Copies what belongs on the cluster to another folder. With `node`, its own files replace the common ones. */
export const exportTo = operation(
  z.object({ dir, to: dir, node: z.string().optional(), overwrite: z.boolean().optional() }),
  async (input) => {
    const to = resolve(input.to);
    return { dir: to, files: await exportFolder(await openFolder(input.dir), to, input) };
  },
);

/** What copying the saved files to a host would change. `hosts.install` takes the changes as they are returned. */
export const compare = operation(
  z.object({ dir, host, hostDir: dir.optional(), node: z.string().optional() }),
  async (input, context) => {
    const folder = await openFolder(input.dir);
    const texts = Object.fromEntries(
      [...deployedNames(folder.files, input.node)].map(([name, from]) => [name, folder.files[from]]),
    );
    const { release: running } = await hostConfiguration(input.host, context);
    const hosts = await import('./hosts');
    const compared = await hosts.compare.run({ host: input.host, dir: input.hostDir, files: texts }, context);
    return {
      release: running,
      errors: errorsOf(analyse(folder.files, { release: running })),
      changes: compared.filter(({ diff }) => diff !== '').map((change) => ({ ...change, text: texts[change.name] })),
    };
  },
);
