import type { ClusterNode } from '../../cluster/model';
import { bundleOf, holds, offersOf, roomFor, threadsOf, type Member, type Offer } from './demand';
import { layOutApart, layOutTogether, type Layout } from './layout';
import { nodeCount, poolsFor, withNodes, type Pool } from './pools';

/** A component before its cores and devices are handed out. */
export interface Fit {
  members: Member[];
  layout: Layout;
  /** The offer on each of its nodes. */
  places: { node: ClusterNode; offer: Offer }[];
}

export interface Search {
  pools: Pool[];
  oversubscribed: boolean;
  /** Whether a group may be split over unlike nodes, a component for each kind. */
  maySplit: boolean;
}

const modelOf = (offer: Offer): string | null | undefined => offer.devices[0]?.type;
/** A MIG instance, such as 1g.10gb, is a part of a GPU, so it is taken only where no whole one will do. */
const isSlice = (offer: Offer): boolean => /\dg\.\d+gb/i.test(modelOf(offer) ?? '');
const idleDevices = (offer: Offer): number => offer.kind.nodes[0].devices.length - offer.devices.length;

export function offersIn(pool: Pool, members: Member[], oversubscribed = false): Offer[] {
  return pool.kinds.flatMap((kind) => offersOf(kind, members, oversubscribed));
}

/** Whether Slurm could give a component these nodes. */
export function admits(offer: Offer, fit: Pick<Fit, 'layout'>, model: Offer): boolean {
  return modelOf(offer) === modelOf(model) && holds(offer, fit.layout.peak);
}

/** Whether shares of a node come to the same on both. */
function alike(members: Member[], a: Offer, b: Offer): boolean {
  const sizes = (offer: Offer): string =>
    JSON.stringify(members.map(({ group }) => [threadsOf(group, offer.kind), bundleOf(group, offer)]));
  return members.every(({ group }) => !group.share) || sizes(a) === sizes(b);
}

/** The best component in one pool: it leaves other people's devices alone if it can, and then takes fewest nodes. */
function fitInPool(members: Member[], pool: Pool, search: Search, apart: boolean): Fit | undefined {
  const offers = offersIn(pool, members, search.oversubscribed).sort(
    (a, b) => Math.sign(idleDevices(a)) - Math.sign(idleDevices(b)) || a.kind.nodes[0].weight - b.kind.nodes[0].weight,
  );
  const { minNodes = 1, maxNodes = Infinity } = pool.partition;
  const limits: [number, number] = [minNodes, Math.min(maxNodes, nodeCount(pool.kinds))];
  const layOut = apart || members.length === 1 ? layOutApart : layOutTogether;
  const tried = new Set<string>();
  let best: { fit: Fit; cost: number } | undefined;
  for (const anchor of offers) {
    const rooms = members.map((member) => [roomFor(member, anchor), threadsOf(member.group, anchor.kind)]);
    const key = JSON.stringify([rooms, modelOf(anchor), anchor.kind.cores, anchor.devices.length]);
    if (tried.has(key)) continue;
    tried.add(key);
    const layout = layOut(members, anchor, limits);
    if (!layout) continue;
    const places = offers
      .filter((offer) => admits(offer, { layout }, anchor) && alike(members, offer, anchor))
      .flatMap((offer) => offer.kind.nodes.slice(0, layout.nodes).map((node) => ({ node, offer })))
      .slice(0, layout.nodes);
    if (places.length < layout.nodes) continue;
    const drawbacks = Number(places.some(({ offer }) => idleDevices(offer) > 0)) + 2 * Number(isSlice(anchor));
    const cost = layout.nodes + drawbacks * limits[1];
    if (!best || cost < best.cost) best = { fit: { members, layout, places }, cost };
  }
  return best?.fit;
}

/** One component for all `members`, in the first partition that holds it. */
export function fitTogether(members: Member[], search: Search, apart: boolean): Fit | undefined {
  for (const pool of members.reduce((pools, { group }) => poolsFor(group, pools), search.pools)) {
    const fit = fitInPool(members, pool, search, apart);
    if (fit) return fit;
  }
  return undefined;
}

function without(pools: Pool[], fits: Fit[]): Pool[] {
  const taken = new Set(fits.flatMap((fit) => fit.places.map(({ node }) => node)));
  return pools.map((pool) => withNodes(pool, (node) => !taken.has(node)));
}

/** Fills the roomiest kind of node, and so on until the rest fits in one component. */
function splitInPool(member: Member, pool: Pool, search: Search): Fit[] | undefined {
  const fits: Fit[] = [];
  for (let rest = member; ;) {
    const whole = fitInPool([rest], pool, search, true);
    if (whole) return [...fits, whole];
    const offers = offersIn(pool, [rest]).map((offer) => ({ offer, room: roomFor(rest, offer) }));
    const [roomiest] = offers.sort((a, b) => b.room - a.room || b.offer.kind.cores - a.offer.kind.cores);
    if (!roomiest?.room) return undefined;
    const peers = offers.filter(
      ({ offer, room }) =>
        room === roomiest.room && modelOf(offer) === modelOf(roomiest.offer) && alike([rest], offer, roomiest.offer),
    );
    const kinds = peers.map(({ offer }) => offer.kind);
    const ranks = roomiest.room * nodeCount(kinds);
    const part = ranks < rest.ranks && fitInPool([{ ...rest, ranks }], { ...pool, kinds }, search, true);
    if (!part) return undefined;
    fits.push(part);
    pool = without([pool], [part])[0];
    rest = { ...rest, ranks: rest.ranks - ranks };
  }
}

/** The components of one group. */
export function fitMember(member: Member, search: Search): Fit[] | undefined {
  const whole = fitTogether([member], search, true);
  if (whole || !search.maySplit) return whole && [whole];
  for (const pool of poolsFor(member.group, search.pools)) {
    const fits = splitInPool(member, pool, search);
    const nodes = fits?.reduce((sum, fit) => sum + fit.layout.nodes, 0) ?? 0;
    if (fits && nodes <= (pool.partition.maxNodes ?? Infinity)) return fits;
  }
  return undefined;
}

/** How many nodes could hold a rank, in the partition that has most. */
function choiceOf(member: Member, search: Search): number {
  const counts = poolsFor(member.group, search.pools).map((pool) => {
    const offers = offersIn(pool, [member]).filter((offer) => roomFor(member, offer) > 0);
    return nodeCount(offers.map(({ kind }) => kind));
  });
  return Math.max(0, ...counts);
}

/** Components on distinct nodes for every member, in the members' order. */
export function fitSeparately(members: Member[], search: Search): Fit[] | undefined {
  if (members.length === 1) return fitMember(members[0], search);
  const choices = new Map(members.map((member) => [member, choiceOf(member, search)]));
  // The member with least choice picks first. When one finds nothing left, it moves to the front.
  const order = members.toSorted((a, b) => choices.get(a)! - choices.get(b)!);
  for (let attempts = Math.min(members.length, 8); attempts > 0; attempts--) {
    const fits: Fit[] = [];
    let { pools } = search;
    const stuck = order.findIndex((member) => {
      const own = fitMember(member, { ...search, pools });
      if (!own) return true;
      fits.push(...own);
      pools = without(pools, own);
      return false;
    });
    if (stuck < 0) return fits.sort((a, b) => a.members[0].index - b.members[0].index);
    if (stuck === 0) break;
    order.unshift(...order.splice(stuck, 1));
  }
  return undefined;
}
