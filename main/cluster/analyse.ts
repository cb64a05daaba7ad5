import { UserError } from '../support/errors';
import { Budget } from './budget';
import { type Checking, type Diagnostic, Report, placeOf, startOf } from './diagnostic';
import { checkGres } from './gres/check';
import { type NodeKind, readKinds } from './gres/kinds';
import { MAIN_FILES, PROLOG_FILE } from './layout';
import type { Cluster, ClusterNode, ConfigFiles, SiteSettings } from './model';
import { NEWEST_RELEASE } from './release';
import { readDocument } from './schema/document';
import { readSite } from './site';
import { checkAllocation } from './slurm/allocation';
import { checkConsistency } from './slurm/consistency';
import { readDownNodes } from './slurm/down-nodes';
import { type Nodes, readNodes } from './slurm/nodes';
import { readPartitions } from './slurm/partitions';
import { checkReadiness } from './slurm/readiness';
import { readScheduling } from './slurm/scheduling';
import { checkTres } from './slurm/tres';
import { checkScript } from './syntax/encoding';
import { Hostlists } from './syntax/hostlists';
import { checkVehca } from './vehca/check';

export interface ReadOptions {
  /** By default the site's, else the newest. */
  release?: string;
  /** Overrides slipway.yaml. */
  site?: SiteSettings;
}

export interface Analysis {
  cluster: Cluster;
  diagnostics: Diagnostic[];
  kinds: NodeKind[];
}

function listNodes({ byName }: Nodes, kinds: NodeKind[], states: Map<string, string>): ClusterNode[] {
  const kindOf = new Map<string, NodeKind>();
  for (const kind of kinds) for (const name of kind.names) kindOf.set(name, kind);
  return Array.from(byName, ([name, { shape, head }]) => {
    const { gres, devices, hostHcas } = kindOf.get(name)!;
    const source = { file: head.file, line: head.line };
    return { name, ...shape, source, state: states.get(name) ?? shape.state, gres, devices, hostHcas };
  });
}

/** Reads the files together as Slurm would. Whatever is wrong is a diagnostic; only exceeding the budget throws. */
export function analyse(files: ConfigFiles, options: ReadOptions = {}): Analysis {
  const report = new Report();
  const site = { ...readSite(files, report), ...options.site };
  const release = options.release ?? site.slurm ?? NEWEST_RELEASE;
  const checking: Checking = { files, release, report, budget: new Budget() };
  const hostlists = new Hostlists(checking);

  const slurm = readDocument(checking, 'slurm.conf', 'slurm');
  const cgroup = readDocument(checking, 'cgroup.conf', 'cgroup', slurm.settings);
  const scheduling = readScheduling(slurm.settings, cgroup.settings, release);
  const nodes = readNodes(checking, slurm, hostlists);
  const partitions = readPartitions(checking, slurm, nodes, hostlists);
  const states = readDownNodes(checking, slurm, nodes, hostlists);
  const [kinds, gresFiles] = readKinds(checking, nodes, hostlists);

  if (!slurm.present) {
    const at = startOf(Object.keys(files)[0] ?? 'slurm.conf');
    report.warning('no-slurm-conf', at, 'There is no slurm.conf here, so nothing was checked against the nodes.');
  }
  checkConsistency(checking, slurm, cgroup.settings, scheduling);
  checkTres(checking, slurm, scheduling);
  checkAllocation(checking, slurm, nodes, scheduling);
  checkGres(checking, slurm, kinds, gresFiles);
  checkVehca(checking, kinds);
  if (scheduling.taskProlog?.endsWith(PROLOG_FILE)) checkScript(checking, PROLOG_FILE, 'every task fails to start');
  checkReadiness(checking, { slurm, cgroup, scheduling, kinds });

  const name = slurm.settings.text('ClusterName')?.toLowerCase() ?? '';
  const cluster = { name, release, nodes: listNodes(nodes, kinds, states), partitions, scheduling, site };
  return { cluster, kinds, diagnostics: report.sorted([...new Set([...MAIN_FILES, ...Object.keys(files)])]) };
}

export function errorsOf({ diagnostics }: Analysis): Diagnostic[] {
  return diagnostics.filter(({ severity }) => severity === 'error');
}

export function requireNodes(analysis: Analysis): Cluster {
  if (analysis.cluster.nodes.length > 0) return analysis.cluster;
  const error = errorsOf(analysis).at(0);
  const cause = error ? `${placeOf(error)}: ${error.message}` : 'It needs a slurm.conf with a NodeName line.';
  throw new UserError(`The cluster's configuration defines no nodes. ${cause}`);
}

/** Refuses only files that give no node at all: `analyse` tells of other faults. */
export function clusterFromTexts(files: ConfigFiles, options?: ReadOptions): Cluster {
  return requireNodes(analyse(files, options));
}
