import { MAX_SORTED } from '../../compute/indices';
import {
  type StoredTensor,
  type TensorFile,
  readSafetensors,
  requireTensor,
  toFloat32,
  toFloat64,
  writeSafetensors,
} from '../../formats/safetensors';
import { UserError } from '../../support/errors';
import {
  EDGE_FEATURES,
  ENDS,
  type EdgeSet,
  GRAPH_NAMES,
  type GraphName,
  NODE_FEATURES,
  type NodeSet,
  type SphereGraphs,
} from './graphs';
import type { Owners } from './owners';

const FORMAT_VERSION = 1;

/** The graphs under the names of PhysicsNeMo's arrays, with the owners, so that the file is an owner file too. */
export async function writeGraphs(path: string, graphs: SphereGraphs, owners: Owners): Promise<void> {
  const rows = (data: Float32Array, columns: number): StoredTensor => ({
    dtype: 'F32',
    shape: [data.length / columns, columns],
    data,
  });
  const list = (data: Int32Array): StoredTensor => ({ dtype: 'I32', shape: [data.length], data });
  const { height, width, nodes, edges, faces } = graphs;
  const tensors: Record<string, StoredTensor> = {
    'grid.latlon_deg': rows(nodes.grid.latLon, 2),
    'grid.xyz': rows(nodes.grid.xyz, 3),
    'grid.owner': list(owners.grid),
    'mesh.latlon_deg': rows(nodes.mesh.latLon, 2),
    'mesh.vertices': rows(nodes.mesh.xyz, 3),
    'mesh.owner': list(owners.mesh),
    'mesh.faces': { dtype: 'I32', shape: [faces.length / 3, 3], data: faces },
    'mesh.node_features': rows(graphs.meshFeatures, NODE_FEATURES),
    'g2m.radius': { dtype: 'F64', shape: [1], data: Float64Array.of(graphs.radius) },
  };
  for (const name of GRAPH_NAMES) {
    tensors[`${name}.src`] = list(edges[name].src);
    tensors[`${name}.dst`] = list(edges[name].dst);
    tensors[`${name}.edge_features`] = rows(edges[name].features, EDGE_FEATURES);
  }
  const metadata = { format_version: `${FORMAT_VERSION}`, H: `${height}`, W: `${width}` };
  await writeSafetensors(path, Object.entries(tensors), metadata);
}

export async function readGraphs(path: string): Promise<SphereGraphs> {
  return decodeGraphs(await readSafetensors(path), path);
}

/** Whole numbers from 0 to below `limit`, whichever type the file stores them in. */
export function checkedIndices(values: Float64Array, limit: number, where: (at: number) => string): Int32Array {
  for (let at = 0; at < values.length; at++) {
    if (Number.isInteger(values[at]) && values[at] >= 0 && values[at] < limit) continue;
    throw new UserError(`${where(at)} is ${values[at]}. It must be a whole number from 0 to ${limit - 1}.`);
  }
  return new Int32Array(values);
}

/** Every shape and index is checked, so that no file can lead a kernel out of range. */
export function decodeGraphs(file: TensorFile, path: string): SphereGraphs {
  if (Number(file.metadata.format_version ?? FORMAT_VERSION) > FORMAT_VERSION) {
    throw new UserError(`${path} has graph format ${file.metadata.format_version}. Open it with a newer Slipway.`);
  }
  const shaped = (name: string, rows: number | undefined, ...columns: number[]): StoredTensor => {
    const tensor = requireTensor(file, name, path);
    const wanted = [rows ?? tensor.shape[0], ...columns].join(', ');
    const found = tensor.shape.join(', ');
    if (found !== wanted) throw new UserError(`${path}: "${name}" has shape [${found}]. It must be [${wanted}].`);
    if (tensor.data.length === 0) throw new UserError(`${path}: "${name}" is empty. It needs at least one row.`);
    return tensor;
  };
  const reals = (name: string, rows: number | undefined, columns: number): Float32Array => {
    const values = toFloat32(shaped(name, rows, columns));
    const bad = values.findIndex((value) => !Number.isFinite(value));
    if (bad < 0) return values;
    throw new UserError(
      `${path}: row ${Math.floor(bad / columns)} of "${name}" has ${values[bad]}. It must be finite.`,
    );
  };
  const indices = (name: string, limit: number, rows?: number, ...columns: number[]): Int32Array =>
    checkedIndices(toFloat64(shaped(name, rows, ...columns)), limit, (at) => `${path}: entry ${at} of "${name}"`);
  const nodeSet = (positions: string, angles: string): NodeSet => {
    const xyz = reals(positions, undefined, 3);
    const count = xyz.length / 3;
    for (let node = 0; node < count; node++) {
      const length = Math.hypot(xyz[3 * node], xyz[3 * node + 1], xyz[3 * node + 2]);
      if (Math.abs(length - 1) < 1e-3) continue;
      throw new UserError(`${path}: row ${node} of "${positions}" has length ${length}. Scale it to the unit sphere.`);
    }
    return { count, xyz, latLon: reals(angles, count, 2) };
  };
  const nodes = { grid: nodeSet('grid.xyz', 'grid.latlon_deg'), mesh: nodeSet('mesh.vertices', 'mesh.latlon_deg') };
  if (nodes.mesh.count > MAX_SORTED) {
    throw new UserError(`${path} has ${nodes.mesh.count} mesh nodes; the limit is ${MAX_SORTED}.`);
  }
  const edgeSet = (name: GraphName): EdgeSet => {
    const src = indices(`${name}.src`, nodes[ENDS[name].from].count);
    const dst = indices(`${name}.dst`, nodes[ENDS[name].to].count, src.length);
    return { src, dst, features: reals(`${name}.edge_features`, src.length, EDGE_FEATURES) };
  };
  const radius = file.tensors.get('g2m.radius');
  return {
    ...gridShape(nodes.grid, path),
    nodes,
    edges: { g2m: edgeSet('g2m'), mesh: edgeSet('mesh'), m2g: edgeSet('m2g') },
    meshFeatures: reals('mesh.node_features', nodes.mesh.count, NODE_FEATURES),
    faces: file.tensors.has('mesh.faces') ? indices('mesh.faces', nodes.mesh.count, undefined, 3) : new Int32Array(),
    radius: radius ? toFloat64(radius)[0] : 0,
  };
}

function gridShape({ count, latLon }: NodeSet, path: string): { height: number; width: number } {
  let width = 1;
  while (width < count && latLon[2 * width] === latLon[0]) width++;
  if (count % width === 0) return { height: count / width, width };
  throw new UserError(`${path}: its ${count} grid nodes are not rows of ${width}. List them latitude by latitude.`);
}
