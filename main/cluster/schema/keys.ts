import { NO_SLURMD } from '../diagnostic';
import { atLeast } from '../release';
import { KEY_TABLE } from './key-table';

/** A kind of line: the top level of a file, or what follows NodeName=, PartitionName= and their like. */
export type Scope = keyof typeof KEY_TABLE;
export type FileScope = 'slurm' | 'gres' | 'cgroup';
export type ValueType = 'string' | 'repeated' | 'boolean' | 'float' | 'uint16' | 'uint32' | 'uint64';

/** A name that only some releases know. */
export interface Dated {
  name: string;
  added?: string;
  defunct?: string;
  removed?: string;
}

export interface Key extends Dated {
  type: ValueType;
}

/** Reads a list in the notation of the key table. */
export function parseDated(list: string): Dated[] {
  return (list.match(/\S+/g) ?? []).map((word) => {
    const [, name, added, defunct, removed] = /^(.+?)(?:\+([\d.]{5}))?(?:~([\d.]{5}))?(?:-([\d.]{5}))?$/.exec(word)!;
    return { name: name!, added, defunct, removed };
  });
}

export function existsIn({ added, removed }: Dated, release: string): boolean {
  return (added === undefined || atLeast(release, added)) && (removed === undefined || !atLeast(release, removed));
}

function indexKeys(lists: Record<string, string>): Map<string, Key> {
  const keys = Object.entries(lists).flatMap(([type, list]) =>
    parseDated(list).map((dated): Key => ({ ...dated, type: type as ValueType })),
  );
  return new Map(keys.flatMap((key) => [key.name, key.name.toLowerCase()].map((spelling) => [spelling, key])));
}

const KEYS = new Map(Object.entries(KEY_TABLE).map(([scope, lists]) => [scope, indexKeys(lists)]));

/** The key of any release, in any case. */
export function findKey(scope: Scope, name: string): Key | undefined {
  const keys = KEYS.get(scope)!;
  return keys.get(name) ?? keys.get(name.toLowerCase());
}

export function keysIn(scope: Scope, release: string): Key[] {
  return [...new Set(KEYS.get(scope)!.values())].filter((key) => existsIn(key, release));
}

/** The keys that open a line of further pairs. Any other key has its line to itself. */
export const LINE_SCOPES: Record<FileScope, Partial<Record<string, Scope>>> = {
  slurm: {
    NodeName: 'node',
    PartitionName: 'partition',
    NodeSet: 'nodeSet',
    DownNodes: 'downNodes',
    FrontendName: 'frontend',
    PowerAction: 'powerAction',
  },
  gres: { NodeName: 'device', Name: 'device' },
  cgroup: {},
};

/** What follows when Slurm cannot parse a file. */
export const REFUSAL: Record<FileScope, string> = {
  slurm: 'slurmctld and slurmd will not start',
  gres: NO_SLURMD,
  cgroup: NO_SLURMD,
};
