import { extname } from 'node:path';
import { z } from 'zod';
import { readSafetensors, requireTensor, toFloat64 } from '../../formats/safetensors';
import { UserError, describeError } from '../../support/errors';
import { readText } from '../../support/files';
import { validate } from '../../support/schema-problems';
import { followMesh } from './balanced';
import { checkedIndices } from './graph-file';
import type { NodeKind, SphereGraphs } from './graphs';
import { MAX_PARTS } from './methods';
import { type Owners, requireNoEmptyPart } from './owners';

interface OwnerLists {
  mesh: Float64Array;
  grid?: Float64Array;
}

// One problem for a whole list, however many of its entries are wrong.
const list = z
  .custom<number[]>((values) => Array.isArray(values) && values.every((value) => typeof value === 'number'), {
    error: 'It must be a list of bare numbers, with no quotes or nulls',
  })
  .transform((values) => Float64Array.from(values));
const jsonLists = z.strictObject({ mesh: list, grid: list.optional() });

/**
 * A user's partition, from safetensors (`mesh.owner`, `grid.owner`), JSON (`mesh`, `grid`) or text as METIS writes it
 * (mesh nodes, then grid nodes). Without owners of their own, grid nodes follow their nearest mesh node.
 */
export async function readOwners(path: string, graphs: SphereGraphs, expectedParts?: number): Promise<Owners> {
  const lists = await readLists(path, graphs);
  const checked = (kind: NodeKind, values: Float64Array): Int32Array => {
    const { count } = graphs.nodes[kind];
    if (values.length === count) {
      return checkedIndices(values, MAX_PARTS, (node) => `${path}: the owner of ${kind} node ${node}`);
    }
    throw new UserError(
      `${path} has owners for ${values.length} ${kind} nodes, but there are ${count}. Give one each.`,
    );
  };
  const mesh = checked('mesh', lists.mesh);
  const ownGrid = lists.grid && checked('grid', lists.grid);
  const highest = (owners: Int32Array): number => owners.reduce((most, owner) => Math.max(most, owner), 0);
  const parts = 1 + Math.max(highest(mesh), highest(ownGrid ?? mesh));
  const owners = { parts, mesh, grid: ownGrid ?? followMesh(graphs, mesh) };
  requireNoEmptyPart(owners, path, 'Number the parts from 0 and give each some nodes of both kinds.');
  if (expectedParts !== undefined && expectedParts !== parts) {
    throw new UserError(`${path} describes ${parts} parts, but ${expectedParts} were asked for. Ask for ${parts}.`);
  }
  return owners;
}

async function readLists(path: string, graphs: SphereGraphs): Promise<OwnerLists> {
  const extension = extname(path).toLowerCase();
  if (extension === '.safetensors') {
    const file = await readSafetensors(path);
    const grid = file.tensors.get('grid.owner');
    return { mesh: toFloat64(requireTensor(file, 'mesh.owner', path)), grid: grid && toFloat64(grid) };
  }
  const text = await readText(path);
  if (text.includes('\0')) {
    throw new UserError(`${path} is UTF-16 or binary. Save the owners as UTF-8 text, JSON or .safetensors.`);
  }
  if (extension === '.json') return parseOwnerJson(text, path);
  const values = parseOwnerText(text, path);
  const { mesh, grid } = graphs.nodes;
  if (values.length === mesh.count) return { mesh: values };
  if (values.length === mesh.count + grid.count) {
    return { mesh: values.subarray(0, mesh.count), grid: values.subarray(mesh.count) };
  }
  throw new UserError(
    `${path} holds ${values.length} owners. Give one for each of the ${mesh.count} mesh nodes, ` +
      `and optionally one for each of the ${grid.count} grid nodes after them.`,
  );
}

function parseOwnerJson(text: string, path: string): OwnerLists {
  try {
    return validate(jsonLists, JSON.parse(text));
  } catch (error) {
    const cause = describeError(error).split('\n', 1)[0].slice(0, 200);
    throw new UserError(
      `${path}: ${cause}\nAn owner file in JSON is {"mesh": [0, 1, …]}, with "grid": […] if you wish.`,
    );
  }
}

/** Numbers between white space, commas or semicolons; `#` starts a comment. */
export function parseOwnerText(text: string, path: string): Float64Array {
  const values: number[] = [];
  text.split(/\r\n?|\n/).forEach((line, index) => {
    for (const word of line.split('#', 1)[0].match(/[^\s,;"]+/g) ?? []) {
      if (Number.isNaN(Number(word))) {
        const shown = JSON.stringify(word.slice(0, 40));
        throw new UserError(`${path}:${index + 1}: ${shown} is not a part number. Remove it, or put # before it.`);
      }
      values.push(Number(word));
    }
  });
  return Float64Array.from(values);
}
