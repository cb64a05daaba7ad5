import { isDeepStrictEqual } from 'node:util';
import { type Analysis, analyse } from '../../cluster/analyse';
import type { Diagnostic } from '../../cluster/diagnostic';
import { type NodeKind, recordOf } from '../../cluster/gres/kinds';
import { compressHostlist, formatRanges } from '../../cluster/hostlist';
import type { ClusterNode, ConfigFiles, Device, Location, Partition, SiteSettings } from '../../cluster/model';

export interface PartitionView extends Omit<Partition, 'nodes'> {
  /** Positions in `names`. */
  members: Uint32Array;
}

/** What the window draws. It has one node in full, so that it stays small for any cluster. */
export interface Inspection {
  name: string;
  release: string;
  site: SiteSettings;
  diagnostics: Diagnostic[];
  names: string[];
  /** For each node, 0 without devices, 1 with GPUs and 2 with Vector Engines. */
  equipment: Uint8Array;
  partitions: PartitionView[];
  node?: ClusterNode;
  /** The hostlist of the nodes that the files describe in the same lines as `node`. */
  alike?: string;
  /** The cores of each of its devices, as gres.conf would have them. */
  nearCores: string[];
  /** The line of each of its devices that gres.conf lists. */
  deviceLines: (Location | undefined)[];
}

export interface Selection {
  node?: string;
  /** A line that the cursor is on, whose first node is shown unless it describes `node`. */
  at?: Location;
}

let latest: { files: ConfigFiles; release?: string; analysis: Analysis } | undefined;

/** Moving the cursor, or selecting a node, asks about the same texts again. */
export function analyseDraft(files: ConfigFiles, release?: string): Analysis {
  if (latest && latest.release === release && isDeepStrictEqual(latest.files, files)) return latest.analysis;
  latest = { files, release, analysis: analyse(files, { release }) };
  return latest.analysis;
}

function selectedName({ kinds }: Analysis, { node, at }: Selection): string | undefined {
  const isAt = (place: Location): boolean => place.file === at?.file && place.line === at.line;
  const pointed = kinds.filter(
    ({ line, records }) => isAt(line.head) || records.some(({ statement }) => isAt(statement)),
  );
  const candidates = pointed.length > 0 ? pointed : kinds;
  if (node !== undefined && candidates.some(({ names }) => names.includes(node))) return node;
  return (candidates.find(({ devices }) => devices.length > 0) ?? candidates.at(0))?.names[0];
}

function lineOf(kind: NodeKind, device: Device): Location | undefined {
  const statement = recordOf(kind, device)?.statement;
  return statement && { file: statement.file, line: statement.line };
}

export function inspectionOf(analysis: Analysis, selection: Selection): Inspection {
  const { cluster, diagnostics, kinds } = analysis;
  const names = cluster.nodes.map(({ name }) => name);
  const positions = new Map(names.map((name, position) => [name, position]));
  const partitions = cluster.partitions.map(({ nodes, ...partition }) => ({
    ...partition,
    members: Uint32Array.from(nodes, (name) => positions.get(name)!),
  }));
  const equipment = Uint8Array.from(cluster.nodes, ({ devices }) =>
    devices.some(({ kind }) => kind === 've') ? 2 : Number(devices.some(({ kind }) => kind === 'gpu')),
  );
  const selected = selectedName(analysis, selection);
  const kind = kinds.find((candidate) => selected !== undefined && candidate.names.includes(selected));
  const node = kind && cluster.nodes[positions.get(selected!)!];
  const { name, release, site } = cluster;
  return {
    name,
    release,
    site,
    diagnostics,
    names,
    equipment,
    partitions,
    node,
    nearCores: node?.devices.map(({ cores }) => formatRanges(cores)) ?? [],
    deviceLines: kind?.devices.map((device) => lineOf(kind, device)) ?? [],
    alike: kind && compressHostlist(kind.names),
  };
}
