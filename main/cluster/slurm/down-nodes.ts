import { type Checking, NO_SLURMCTLD } from '../diagnostic';
import { type Document, recordsOf } from '../schema/document';
import { type Hostlists, listed } from '../syntax/hostlists';
import { lastPair } from '../syntax/lexer';
import { type Nodes, undefinedNodes } from './nodes';

/** The states that DownNodes lines give, by node. */
export function readDownNodes(
  { report }: Checking,
  slurm: Document,
  nodes: Nodes,
  hostlists: Hostlists,
): Map<string, string> {
  const states = new Map<string, string>();
  for (const { pairs } of recordsOf(slurm, 'DownNodes')) {
    const head = pairs[0]!;
    const names = hostlists.expand(head.value, head, NO_SLURMCTLD) ?? [];
    const unknown = undefinedNodes(nodes, names);
    if (unknown.length > 0) {
      report.warning('undefined-node', head, `No NodeName line defines ${listed(unknown)}, so Slurm skips it here.`);
    }
    const state = lastPair(pairs, 'State')?.value.toUpperCase() ?? 'DOWN';
    for (const name of names) states.set(name, state);
  }
  return states;
}
