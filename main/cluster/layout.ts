import { type Checking, startOf } from './diagnostic';
import { type Nodes, undefinedNodes } from './slurm/nodes';
import { type Hostlists, listed } from './syntax/hostlists';

export const MAIN_FILES = ['slurm.conf', 'gres.conf', 'cgroup.conf', 'vehca.conf'];
export const PROLOG_FILE = 'taskprolog.sh';
export const SITE_FILE = 'slipway.yaml';

/** Files that differ by node are kept as nodes/HOSTLIST/gres.conf and nodes/HOSTLIST/vehca.conf. */
export const NODES_FOLDER = 'nodes';
export const PER_NODE_FILES = ['gres.conf', 'vehca.conf'];

/** The hostlist that a file is for, if it is a node's own copy of `name`. */
export function ownersOf(file: string, name: string): string | undefined {
  const [folder, hostlist, base, ...deeper] = file.split('/');
  return folder === NODES_FOLDER && base === name && deeper.length === 0 ? hostlist : undefined;
}

/** For each node that has its own copy of a file, that copy. */
export function ownFiles(checking: Checking, name: string, nodes: Nodes, hostlists: Hostlists): Map<string, string> {
  const { files, report } = checking;
  const own = new Map<string, string>();
  for (const file of Object.keys(files)) {
    const hostlist = ownersOf(file, name);
    if (hostlist === undefined) continue;
    const names = hostlists.expand(hostlist, startOf(file), 'the file belongs to no node') ?? [];
    const unknown = undefinedNodes(nodes, names);
    if (unknown.length > 0) {
      report.warning('undefined-node', startOf(file), `The folder names ${listed(unknown)}, which is not a node.`);
    }
    const taken = names.find((node) => own.has(node));
    if (taken !== undefined) {
      report.warning('duplicate-node', startOf(file), `${taken} also has ${own.get(taken)}. This file is used.`);
    }
    for (const node of names) own.set(node, file);
  }
  return own;
}
