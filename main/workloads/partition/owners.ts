import { countBy, sequence } from '../../compute/indices';
import { UserError } from '../../support/errors';
import { balancedOwners } from './balanced';
import type { NodeKind, NodeSet, SphereGraphs } from './graphs';
import { MAX_PARTS, type Method } from './methods';

/** The part of every node. One rule serves all three graphs, so nothing is reshuffled between them. */
export interface Owners extends Record<NodeKind, Int32Array> {
  parts: number;
}

export function assignOwners(graphs: SphereGraphs, parts: number, method: Method): Owners {
  const { grid, mesh } = graphs.nodes;
  const most = Math.min(MAX_PARTS, grid.count, mesh.count);
  if (!Number.isInteger(parts) || parts < 1 || parts > most) {
    throw new UserError(
      `${grid.count} grid nodes and ${mesh.count} mesh nodes cannot be cut into ${parts} parts. Choose 1 to ${most}.`,
    );
  }
  if (method === 'balanced') return { parts, ...balancedOwners(graphs, parts) };
  const rule = method === 'id' ? byId : byLatLon;
  const owners = { parts, grid: rule(grid, parts), mesh: rule(mesh, parts) };
  requireNoEmptyPart(owners, `The ${method} method`, 'Use fewer parts, or the balanced method.');
  return owners;
}

export function requireNoEmptyPart(owners: Owners, source: string, remedy: string): void {
  for (const kind of ['mesh', 'grid'] as const) {
    const empty = countBy(owners[kind], owners.parts).indexOf(0);
    if (empty >= 0) throw new UserError(`${source} leaves part ${empty} of ${owners.parts} no ${kind} node. ${remedy}`);
  }
}

function byId({ count }: NodeSet, parts: number): Int32Array {
  const block = Math.ceil(count / parts);
  return sequence(count).map((node) => Math.floor(node / block));
}

/** PhysicsNeMo's boxes, with its rule that a node on an outer edge of the map, and so in no box, goes to part 0. */
function byLatLon({ count, latLon }: NodeSet, parts: number): Int32Array {
  let bands = Math.ceil(Math.sqrt(parts));
  while (parts % bands !== 0) bands++;
  const sectors = parts / bands;
  return sequence(count).map((node) => {
    const band = interval(latLon[2 * node], 90, bands);
    const sector = interval(latLon[2 * node + 1], 180, sectors);
    if (band >= bands - 1 && sector >= sectors - 1) return parts - 1;
    return band < bands && sector < sectors ? band * sectors + sector : 0;
  });
}

/** Which of `count` half-open intervals of [−limit, limit) holds a float32 value; `count` when it is past them. */
function interval(value: number, limit: number, count: number): number {
  let index = Math.max(0, Math.floor(((value + limit) * count) / (2 * limit)) - 1);
  while (index < count && value >= Math.fround(-limit + (2 * limit * (index + 1)) / count)) index++;
  return index;
}
