import { NO_LOAD, combine, largestPassing, loadOf, plus, roomFor, type Load, type Member, type Offer } from './demand';

/** How many ranks of each member are on each node of a component. */
export interface Layout {
  /** By member, then by node. */
  counts: number[][];
  nodes: number;
  /** The most that any node carries, which is what the component asks of each. */
  peak: Load;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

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

/** Spreads `ranks` as evenly as each node's room allows. What is left over goes where there is most room. */
function fillLevel(ranks: number, rooms: number[]): number[] | undefined {
  if (sum(rooms) < ranks) return undefined;
  const level = largestPassing(ranks, (height) => sum(rooms.map((room) => Math.min(room, height))) <= ranks);
  const counts = rooms.map((room) => Math.min(room, level));
  const roomiest = [...rooms.keys()].sort((a, b) => rooms[b] - rooms[a]);
  for (const node of roomiest.slice(0, ranks - sum(counts))) counts[node]++;
  return counts;
}

/** Ranks with devices go first, so that others cannot take the cores they need; then the widest. */
export function packingOrder(members: Member[], offer: Offer): number[] {
  const loads = members.map((member) => loadOf(member, offer, 1));
  return [...members.keys()].sort((a, b) => loads[b].devices - loads[a].devices || loads[b].cores - loads[a].cores);
}

function pack(members: Member[], offer: Offer, nodes: number): Layout | undefined {
  const counts: number[][] = [];
  let loads = new Array<Load>(nodes).fill(NO_LOAD);
  for (const index of packingOrder(members, offer)) {
    const member = members[index];
    // Room is counted past the member's own size, so that a few ranks go to the emptiest nodes.
    const unbounded = { ...member, ranks: Math.max(member.ranks, offer.kind.cores) };
    const roomBeside = new Map([...new Set(loads)].map((load) => [load, roomFor(unbounded, offer, load)]));
    const own = fillLevel(
      member.ranks,
      loads.map((load) => roomBeside.get(load)!),
    );
    if (!own) return undefined;
    counts[index] = own;
    const distinct = new Map<string, Load>();
    loads = loads.map((load, node) => {
      const next = plus(load, loadOf(member, offer, own[node]));
      const key = `${next.cores} ${next.devices} ${next.memoryMiB}`;
      return distinct.get(key) ?? distinct.set(key, next).get(key)!;
    });
  }
  return { counts, nodes, peak: loads.reduce((a, b) => combine(a, b, Math.max)) };
}

/** All members on the same nodes, as few as the packing finds. */
export function layOutTogether(members: Member[], offer: Offer, limits: [number, number]): Layout | undefined {
  const alone = members.map((member) => Math.ceil(member.ranks / roomFor(member, offer)));
  const [least, most] = [Math.max(limits[0], ...alone), limits[1]];
  if (least > most) return undefined;
  const enough = Math.max(least, Math.min(most, sum(alone)));
  const spare = largestPassing(enough - least, (fewer) => pack(members, offer, enough - fewer) !== undefined);
  return pack(members, offer, enough - spare);
}
