import type { Cluster, ClusterNode } from '../../cluster/model';
import type { Component } from '../plan';
import { admits, offersIn, type Fit } from './fit';
import { poolsFor, type Pool } from './pools';

/** Every node that Slurm might give a component. */
function candidatesOf(fit: Fit, pools: Pool[]): ClusterNode[] {
  const { offer } = fit.places[0];
  const { group } = fit.members[0];
  if (group.nodelist) return fit.places.map(({ node }) => node);
  const offers = poolsFor({ ...group, partition: offer.kind.partition.name }, pools)
    .flatMap((pool) => offersIn(pool, fit.members))
    .filter((other) => admits(other, fit, offer));
  return new Array<ClusterNode>().concat(...offers.map((other) => other.kind.nodes));
}

type Steering = Component['steering'];

/** An early component that nothing but their names would keep off the nodes that a later one needs. */
export interface Rivalry {
  fit: Fit;
  avoided: ClusterNode[];
}

/**
 * Whether an idle cluster gives out the `avoided` candidates last. Slurm takes the lowest weight first. Within one
 * weight and one unbroken run of nodes it starts from the front, or takes the smallest node that is enough alone.
 */
function comeLast(avoided: Set<ClusterNode>, candidates: ClusterNode[], cluster: Cluster, isFirst: boolean): boolean {
  const most = (key: 'weight' | 'cpus'): number =>
    candidates.reduce((largest, node) => (avoided.has(node) ? largest : Math.max(largest, node[key])), 0);
  const [weight, cpus] = [most('weight'), most('cpus')];
  if ([...avoided].every((node) => node.weight > weight)) return true;
  const wanted = new Set(candidates);
  const start = cluster.nodes.findIndex((node) => wanted.has(node));
  const run = cluster.nodes.slice(start, start + wanted.size);
  // An earlier component may break the run.
  return (
    isFirst &&
    run.every((node) => wanted.has(node) && node.weight === weight) &&
    run.slice(-avoided.size).every((node) => avoided.has(node) && node.cpus >= cpus)
  );
}

/** Describes the wanted nodes by what they are, and never by name. */
function steerAway(fit: Fit, avoided: ClusterNode[]): [Steering, (node: ClusterNode) => boolean] | undefined {
  const own = fit.places.map(({ node }) => node);
  const feature = own[0].features.find(
    (name) => own.every((node) => node.features.includes(name)) && !avoided.some((n) => n.features.includes(name)),
  );
  if (feature && !fit.members[0].group.constraint) return [{ feature }, (node) => node.features.includes(feature)];
  const coresPerSocket = own.reduce((least, node) => Math.min(least, node.coresPerSocket), Infinity);
  if (avoided.every((node) => node.coresPerSocket < coresPerSocket)) {
    return [{ coresPerSocket }, (node) => node.coresPerSocket >= coresPerSocket];
  }
  return undefined;
}

/**
 * Backfill picks nodes for one component after another and never goes back. If an early component may take a node that
 * a later one cannot do without, the job waits for ever on an idle cluster. The order cannot change, since ranks follow
 * it, so such a component is kept off those nodes.
 */
export function steeringOf(fits: Fit[], pools: Pool[], cluster: Cluster): Steering[] | Rivalry {
  if (fits.length === 1) return [undefined];
  const candidates = fits.map((fit) => candidatesOf(fit, pools));
  const avoided = fits.map((): ClusterNode[] => []);
  const steering: Steering[] = [];
  for (let later = fits.length - 1; later >= 0; later--) {
    const fit = fits[later];
    let open = candidates[later];
    if (avoided[later].length > 0) {
      const rivals = new Set(avoided[later]);
      const described = steerAway(fit, [...rivals]);
      if (!described && !comeLast(rivals, open, cluster, later === 0)) return { fit, avoided: [...rivals] };
      steering[later] = described?.[0];
      open = open.filter(described?.[1] ?? ((node) => !rivals.has(node)));
    }
    const earlier = fits.slice(0, later);
    if (earlier.reduce((sum, other) => sum + other.layout.nodes, fit.layout.nodes) <= open.length) continue;
    const wanted = new Set(open);
    const overlaps = earlier.map((_, index) => candidates[index].filter((node) => wanted.has(node)));
    const mayLose = overlaps.reduce((sum, nodes, index) => sum + Math.min(nodes.length, fits[index].layout.nodes), 0);
    if (open.length - mayLose >= fit.layout.nodes) continue;
    const drawn = new Set(fit.places.map(({ node }) => node));
    overlaps.forEach((nodes, index) => {
      avoided[index] = [...nodes.filter((node) => drawn.has(node)), ...avoided[index]!];
    });
  }
  return steering;
}
