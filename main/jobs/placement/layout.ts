import { sum } from '../../support/collections';
import { NO_LOAD, combine, largestPassing, loadOf, plus, roomFor, type Load, type Member, type Offer } from './demand';

/** How many ranks of each member are on each node of a component. */
export interface Layout {
  /** By member, then by node. */
  counts: number[][];
  nodes: number;
  /** The most that any node carries, which is what the component asks of each. */
  peak: Load;
}

/** Slurm's block distribution: as even as can be, with the larger counts first. */
function evenCounts(ranks: number, nodes: number): number[] {
  return Array.from({ length: nodes }, (_, node) => Math.floor(ranks / nodes) + Number(node < ranks % nodes));
}

/** Each member on nodes of its own, as few as hold it. */
export function layOutApart(members: Member[], offer: Offer, limits: [number, number]): Layout | undefined {
  const spans = members.map((member) => Math.ceil(member.ranks / roomFor(member, offer)));
  spans[0] += Math.max(0, limits[0] - sum(spans));
  const nodes = sum(spans);
  if (nodes > limits[1] || spans[0] > members[0].ranks) return undefined;
  const counts = members.map((member, index) => {
    const own = evenCounts(member.ranks, spans[index]);
    const first = sum(spans.slice(0, index));
    return Array.from({ length: nodes }, (_, node) => own[node - first] ?? 0);
  });
  const loads = members.map((member, index) => loadOf(member, offer, Math.ceil(member.ranks / spans[index])));
  return { counts, nodes, peak: loads.reduce((a, b) => combine(a, b, Math.max)) };
}

/** Neighbouring nodes with the same load. */
interface Stretch {
  nodes: number;
  load: Load;
}

type Filled = Stretch & { ranks: number };

/**
 * Spreads a member's ranks as evenly as each node's room allows. What is left over goes where there is most room.
 * Returns the stretches, divided where they differ, with the ranks on each of their nodes.
 */
function fillLevel(member: Member, offer: Offer, stretches: Stretch[]): Filled[] | undefined {
  // Room is counted past the member's own size, so that a few ranks go to the emptiest nodes.
  const unbounded = { ...member, ranks: Math.max(member.ranks, offer.kind.cores) };
  const rooms = stretches.map(({ load }) => roomFor(unbounded, offer, load));
  const upTo = (height: number): number => sum(rooms.map((room, at) => Math.min(room, height) * stretches[at].nodes));
  if (upTo(Infinity) < member.ranks) return undefined;
  const level = largestPassing(member.ranks, (height) => upTo(height) <= member.ranks);
  const raised: number[] = [];
  let rest = member.ranks - upTo(level);
  for (const at of [...rooms.keys()].sort((a, b) => rooms[b] - rooms[a])) {
    rest -= raised[at] = Math.min(rest, stretches[at].nodes);
  }
  return stretches.flatMap(({ nodes, load }, at) => {
    const ranks = Math.min(rooms[at], level);
    return [
      { nodes: raised[at], ranks: ranks + 1 },
      { nodes: nodes - raised[at], ranks },
    ]
      .filter((part) => part.nodes > 0)
      .map((part) => ({ ...part, load: plus(load, loadOf(member, offer, part.ranks)) }));
  });
}

/** Ranks with devices go first, so that others cannot take the cores they need; then the widest. */
export function packingOrder(members: Member[], offer: Offer): number[] {
  const loads = members.map((member) => loadOf(member, offer, 1));
  return [...members.keys()].sort((a, b) => loads[b].devices - loads[a].devices || loads[b].cores - loads[a].cores);
}

/** By member, its ranks on each stretch, whose loads include the members packed before it. */
function pack(members: Member[], offer: Offer, nodes: number): Map<number, Filled[]> | undefined {
  const packed = new Map<number, Filled[]>();
  let stretches: Stretch[] = [{ nodes, load: NO_LOAD }];
  for (const index of packingOrder(members, offer)) {
    const filled = fillLevel(members[index], offer, stretches);
    if (!filled) return undefined;
    packed.set(index, (stretches = filled));
  }
  return packed;
}

/** All members on the same nodes, as few as the packing finds. */
export function layOutTogether(members: Member[], offer: Offer, limits: [number, number]): Layout | undefined {
  const alone = members.map((member) => Math.ceil(member.ranks / roomFor(member, offer)));
  const [least, most] = [Math.max(limits[0], ...alone), limits[1]];
  if (least > most) return undefined;
  const enough = Math.max(least, Math.min(most, sum(alone)));
  if (!pack(members, offer, enough)) return undefined;
  const spare = largestPassing(enough - least, (fewer) => pack(members, offer, enough - fewer) !== undefined);
  const packed = pack(members, offer, enough - spare)!;
  const countsOf = (filled: Filled[]): number[] =>
    new Array<number>().concat(...filled.map(({ nodes, ranks }) => new Array<number>(nodes).fill(ranks)));
  return {
    counts: members.map((_, index) => countsOf(packed.get(index)!)),
    nodes: enough - spare,
    peak: [...packed.values()].at(-1)!.reduce((most, { load }) => combine(most, load, Math.max), NO_LOAD),
  };
}
