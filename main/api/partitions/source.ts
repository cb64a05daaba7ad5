import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { UsageError } from '../../support/errors';
import { buildGraphs } from '../../workloads/partition/build-graphs';
import { readGraphs } from '../../workloads/partition/graph-file';
import { type NodeKind, type SphereGraphs } from '../../workloads/partition/graphs';
import { METHODS } from '../../workloads/partition/methods';
import { readOwners } from '../../workloads/partition/owner-file';
import { type Owners, assignOwners } from '../../workloads/partition/owners';
import { voronoiCells } from '../../workloads/partition/picture';
import { gridSize, parseGrid } from '../../workloads/swe/grid-size';

/** Graphs that are built or read from a file, and owners from a method or a file. Paths are absolute. */
export const source = z.object({
  grid: gridSize.optional(),
  level: z.int().optional(),
  graph: z.string().optional(),
  parts: z.int().positive().optional(),
  method: z.enum(METHODS).optional(),
  owners: z.string().optional(),
});
export type PartitionSource = z.output<typeof source>;

/** Graphs with what has been worked out from them. */
class LoadedGraphs {
  private readonly cells = new Map<NodeKind, Int32Array>();
  private readonly assigned = new Map<string, Owners>();

  constructor(readonly graphs: SphereGraphs) {}

  nearest(kind: NodeKind): Int32Array {
    if (!this.cells.has(kind)) this.cells.set(kind, voronoiCells(this.graphs, kind));
    return this.cells.get(kind)!;
  }

  async owners({ owners: path, parts, method }: PartitionSource): Promise<Owners> {
    if (path !== undefined) {
      if (method) throw new UsageError(`Both an owner file and the ${method} method were given. Choose one.`);
      return readOwners(path, this.graphs, parts);
    }
    if (parts === undefined) throw new UsageError('Say how many parts to make, or give an owner file.');
    const chosen = method ?? METHODS[0];
    if (this.assigned.get(chosen)?.parts !== parts) this.assigned.set(chosen, assignOwners(this.graphs, parts, chosen));
    return this.assigned.get(chosen)!;
  }
}

/** A screen asks several questions about the same graphs, so the latest are kept. */
let latest: { key: string; loaded: LoadedGraphs } | undefined;

export async function loadGraphs({ graph: path, grid, level }: PartitionSource): Promise<LoadedGraphs> {
  if (path !== undefined && (grid !== undefined || level !== undefined)) {
    throw new UsageError(`${path} fixes the grid and the mesh. Leave out the grid and the level.`);
  }
  const size = { ...parseGrid(grid ?? '256x512'), level: level ?? 6 };
  const key = JSON.stringify(path === undefined ? size : [path, (await stat(path)).ctimeMs]);
  if (latest?.key !== key) {
    const graphs = path === undefined ? buildGraphs(size) : await readGraphs(path);
    latest = { key, loaded: new LoadedGraphs(graphs) };
  }
  return latest.loaded;
}
