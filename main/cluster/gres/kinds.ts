import { UserError } from '../../support/errors';
import { didYouMean } from '../../support/suggest';
import type { Checking } from '../diagnostic';
import { ownFiles, ownersOf } from '../layout';
import type { Device, Gres } from '../model';
import { type Document, readDocument } from '../schema/document';
import { type NodeLine, type Nodes, undefinedNodes } from '../slurm/nodes';
import { type Hostlists, listed } from '../syntax/hostlists';
import { type GresRecord, readRecords } from './records';

export interface GresFile {
  file: string;
  document: Document;
  records: GresRecord[];
}

/** Nodes of which every file says the same, so that they are checked once and share their devices. */
export interface NodeKind {
  line: NodeLine;
  names: string[];
  gresFile: GresFile;
  /** The lines of gres.conf that apply, in order. */
  records: GresRecord[];
  vehcaFile: string;
  /** These are filled in by the checks. */
  gres: Gres[];
  devices: Device[];
  hostHcas: string[];
}

export function kindOf(kinds: NodeKind[], node: string): NodeKind {
  const kind = kinds.find(({ names }) => names.includes(node));
  if (kind) return kind;
  const known = kinds.flatMap(({ names }) => names);
  throw new UserError(`The cluster has no node "${node}".${didYouMean(node, known)}`);
}

/** Undefined for a device that is detected or only counted. */
export function recordOf({ records }: NodeKind, device: Device): GresRecord | undefined {
  return records.find(({ name, files }) => name === device.name && files.includes(device.file!));
}

/** Lines of gres.conf that some nodes have in common: those of `rest`, then `record`. */
interface Chain {
  record: GresRecord;
  rest: Chain | undefined;
  /** All of them in order, once they have been listed. */
  records?: GresRecord[];
}

/** Each line splits the sets of nodes that it touches, so nodes with the same lines end with the same chain. */
function chainsOf({ report }: Checking, { records }: GresFile, nodes: Nodes): Map<string, Chain> {
  const chains = new Map<string, Chain>();
  const extended = new Map<Chain | undefined, Chain>();
  for (const record of records) {
    if (!record.nodes) continue;
    const unknown = undefinedNodes(nodes, record.nodes);
    if (unknown.length > 0) {
      const message = `slurm.conf does not define ${listed(unknown)}, so the line does nothing there.`;
      report.warning('undefined-node', record.statement.head!, message);
    }
    for (const name of record.nodes) {
      const rest = chains.get(name);
      if (rest?.record === record) continue;
      let chain = record.nodes.length > 1 ? extended.get(rest) : undefined;
      if (chain?.record !== record) chain = { record, rest };
      if (record.nodes.length > 1) extended.set(rest, chain);
      chains.set(name, chain);
    }
  }
  return chains;
}

function recordsIn(chain: Chain | undefined, unnamed: GresRecord[]): GresRecord[] {
  if (!chain) return unnamed;
  if (chain.records) return chain.records;
  const named: GresRecord[] = [];
  for (let link: Chain | undefined = chain; link; link = link.rest) named.push(link.record);
  return (chain.records = unnamed.concat(named.reverse()));
}

export function readKinds(checking: Checking, nodes: Nodes, hostlists: Hostlists): [NodeKind[], GresFile[]] {
  const names = ['gres.conf', ...Object.keys(checking.files).filter((file) => ownersOf(file, 'gres.conf'))];
  const sources = new Map(
    names.map((file) => {
      const document = readDocument(checking, file, 'gres');
      const gresFile = { file, document, records: readRecords(checking, document, hostlists) };
      const unnamed = gresFile.records.filter((record) => !record.nodes);
      return [file, { gresFile, unnamed, chains: chainsOf(checking, gresFile, nodes) }];
    }),
  );
  const ownGres = ownFiles(checking, 'gres.conf', nodes, hostlists);
  const ownVehca = ownFiles(checking, 'vehca.conf', nodes, hostlists);

  const kinds: NodeKind[] = [];
  // For each chain, the kinds of the node line that last had it.
  const recent = new Map<Chain | GresFile, NodeKind[]>();
  for (const line of nodes.lines) {
    for (const name of line.names) {
      const { gresFile, unnamed, chains } = sources.get(ownGres.get(name) ?? 'gres.conf')!;
      const vehcaFile = ownVehca.get(name) ?? 'vehca.conf';
      const chain = chains.get(name);
      const known = recent.get(chain ?? gresFile);
      const alike = known?.[0].line === line ? known : [];
      const kind = alike.find((other) => other.vehcaFile === vehcaFile);
      if (kind?.names.push(name)) continue;
      const records = recordsIn(chain, unnamed);
      checking.budget.spend(records.length + alike.length);
      kinds.push({ line, names: [name], gresFile, records, vehcaFile, gres: [], devices: [], hostHcas: [] });
      if (line.names.length > 1) recent.set(chain ?? gresFile, [...alike, kinds.at(-1)!]);
    }
  }
  return [kinds, [...sources.values()].map(({ gresFile }) => gresFile)];
}
