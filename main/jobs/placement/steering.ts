import type { Cluster, ClusterNode } from '../../cluster/model';
import type { Component } from '../plan';
import { playBackfill } from './backfill';
import { admits, offersIn, type Fit } from './fit';
import { poolsFor, type Pool } from './pools';

type Steering = Component['steering'];

/** An early component that nothing but their names would keep off the nodes that a later one needs. */
export interface Rivalry {
  fit: Fit;
  avoided: ClusterNode[];
}

const nodesOf = (fit: Fit): ClusterNode[] => fit.places.map(({ node }) => node);

/** Every node that Slurm might give each component. Those with the same candidates share one array. */
function candidatesOf(fits: Fit[], pools: Pool[]): ClusterNode[][] {
  const known = new Map<string, ClusterNode[]>();
  return fits.map((fit) => {
    const { offer } = fit.places[0];
    const { group } = fit.members[0];
    if (group.nodelist) return nodesOf(fit);
    const partition = offer.kind.partition.name;
    const kinds = poolsFor({ ...group, partition }, pools)
      .flatMap((pool) => offersIn(pool, fit.members))
      .flatMap((other) => (admits(other, fit, offer) ? [other.kind.nodes] : []));
    const key = JSON.stringify([partition, group.exclude, kinds.map(([first]) => first.name)]);
    return known.get(key) ?? known.set(key, kinds.flat()).get(key)!;
  });
}

/** Describes the wanted nodes by what they are, and never by name. */
function steerAway(fit: Fit, avoided: ClusterNode[]): [Steering, (node: ClusterNode) => boolean] | undefined {
  const own = nodesOf(fit);
  const feature = own[0].features.find(
    (name) => own.every((node) => node.features.includes(name)) && !avoided.some((n) => n.features.includes(name)),
  );
  if (feature && !fit.members[0].group.constraint) return [{ feature }, (node) => node.features.includes(feature)];
  const coresPerSocket = own.reduce((least, node) => Math.min(least, node.coresPerSocket), Infinity);
  if (!avoided.every((node) => node.coresPerSocket < coresPerSocket)) return undefined;
  return [{ coresPerSocket }, (node) => node.coresPerSocket >= coresPerSocket];
}

/** How many of `wanted` the `earlier` components could take at worst. */
function mostLost(wanted: ClusterNode[], earlier: Fit[], candidates: ClusterNode[][]): number {
  const set = new Set(wanted);
  const distinct = new Set(candidates.slice(0, earlier.length));
  const overlaps = new Map([...distinct].map((nodes) => [nodes, nodes.filter((node) => set.has(node)).length]));
  return earlier.reduce((sum, fit, index) => sum + Math.min(overlaps.get(candidates[index])!, fit.layout.nodes), 0);
}

/** The component that was given more of what the first unserved one needs than it was drawn with. */
function rivalOf(fits: Fit[], given: ClusterNode[][], candidates: ClusterNode[][]): Rivalry {
  const needed = new Set(candidates[given.length]);
  const taking = (nodes: ClusterNode[]): number => nodes.filter((node) => needed.has(node)).length;
  const index = given.findIndex((nodes, at) => taking(nodes) > taking(nodesOf(fits[at])));
  const own = new Set(nodesOf(fits[index]));
  return { fit: fits[index], avoided: candidates[index].filter((node) => needed.has(node) && !own.has(node)) };
}

/**
 * Backfill picks nodes for one component after another and never goes back. If an early component takes a node that a
 * later one cannot do without, the job waits for ever on an idle cluster. The order cannot change, since ranks follow
 * it, so such a component is kept off those nodes where they can be described. Else Slurm's own choice must serve.
 */
export function steeringOf(fits: Fit[], pools: Pool[], cluster: Cluster): Steering[] | Rivalry {
  if (fits.length === 1) return [undefined];
  const candidates = candidatesOf(fits, pools);
  const steering: Steering[] = [];
  let atRisk: ClusterNode[] = [];
  let isLeftToSlurm = false;
  for (let index = fits.length - 1; index >= 0; index--) {
    const fit = fits[index];
    const own = new Set(atRisk.length > 0 ? candidates[index] : []);
    const avoided = atRisk.filter((node) => own.has(node));
    const described = avoided.length > 0 ? steerAway(fit, avoided) : undefined;
    if (described) [steering[index], candidates[index]] = [described[0], candidates[index].filter(described[1])];
    else if (avoided.length > 0) isLeftToSlurm = true;
    const earlier = fits.slice(0, index);
    const spare = candidates[index].length - fit.layout.nodes;
    const isSafe =
      earlier.reduce((sum, other) => sum + other.layout.nodes, 0) <= spare ||
      mostLost(candidates[index], earlier, candidates) <= spare;
    if (!isSafe) atRisk = atRisk.concat(nodesOf(fit));
  }
  if (!isLeftToSlurm) return steering;
  const claims = fits.map((fit, index) => ({ candidates: candidates[index], count: fit.layout.nodes }));
  const given = playBackfill(claims, cluster);
  return given.length === fits.length ? steering : rivalOf(fits, given, candidates);
}
