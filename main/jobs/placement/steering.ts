import { compressHostlist } from '../../cluster/hostlist';
import type { ClusterNode } from '../../cluster/model';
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

/** Describes the wanted nodes by what they are if it can, and names the others only if it must. */
function steerAway(fit: Fit, avoided: ClusterNode[]): [Component['steering'], (node: ClusterNode) => boolean] {
  const own = fit.places.map(({ node }) => node);
  const feature = own[0].features.find(
    (name) => own.every((node) => node.features.includes(name)) && !avoided.some((n) => n.features.includes(name)),
  );
  if (feature && !fit.members[0].group.constraint) return [{ feature }, (node) => node.features.includes(feature)];
  const coresPerSocket = own.reduce((least, node) => Math.min(least, node.coresPerSocket), Infinity);
  if (avoided.every((node) => node.coresPerSocket < coresPerSocket)) {
    return [{ coresPerSocket }, (node) => node.coresPerSocket >= coresPerSocket];
  }
  const excluded = new Set(avoided);
  return [{ exclude: compressHostlist(avoided.map((node) => node.name)) }, (node) => !excluded.has(node)];
}

/**
 * Backfill picks nodes for one component after another and never goes back. If an early component may take a node that
 * a later one cannot do without, the job waits for ever on an idle cluster. The order cannot change, since ranks follow
 * it, so such a component is kept off those nodes.
 */
export function steeringOf(fits: Fit[], pools: Pool[]): Component['steering'][] {
  if (fits.length === 1) return [undefined];
  const candidates = fits.map((fit) => candidatesOf(fit, pools));
  const avoided = fits.map((): ClusterNode[] => []);
  const steering: Component['steering'][] = [];
  for (let later = fits.length - 1; later >= 0; later--) {
    const fit = fits[later];
    let open = candidates[later];
    if (avoided[later].length > 0) {
      const [options, keeps] = steerAway(fit, avoided[later]);
      steering[later] = options;
      open = open.filter(keeps);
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
