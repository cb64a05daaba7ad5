import { type Reals } from '../../compute/dtype';
import { formatShape, sameShape, sizeOf } from '../../compute/layout';
import { toFloat64, type StoredTensor, type TensorFile, storedReals } from '../../formats/safetensors';
import { UserError } from '../../support/errors';
import { parameterTable, type ModelSize, type Parameter, type ParameterTable } from './parameters';

/** A flat buffer as one tensor for each parameter, named `PREFIX.NAME`. */
export function namedTensors(table: ParameterTable, prefix: string, flat: Reals): [string, StoredTensor][] {
  return table.parameters.map(({ name, shape, offset }) => [
    `${prefix}.${name}`,
    storedReals(flat.subarray(offset, offset + sizeOf(shape)), shape),
  ]);
}

/** The values of a tensor, which must have this shape and be finite. */
export function checkedValues(
  tensor: StoredTensor,
  shape: readonly number[],
  name: string,
  path: string,
): Float64Array {
  if (!sameShape(tensor.shape, shape)) {
    throw new UserError(`${path}: "${name}" has shape ${formatShape(tensor.shape)}. It must be ${formatShape(shape)}.`);
  }
  const values = toFloat64(tensor);
  const bad = values.findIndex((value) => !Number.isFinite(value));
  if (bad >= 0) throw new UserError(`${path}: entry ${bad} of "${name}" is ${values[bad]}. It must be finite.`);
  return values;
}

/** What DistributedDataParallel and torch.compile put before the names in a state dict. */
const WRAPPERS = /^(module\.|_orig_mod\.)+/;

/** The tensors named `PREFIX.NAME`, or all of them when none is, as in a state dict. */
function withoutPrefix({ tensors }: TensorFile, prefix: string): Map<string, StoredTensor> {
  const named = [...tensors].filter(([name]) => name.startsWith(`${prefix}.`));
  if (named.length > 0) return new Map(named.map(([name, tensor]) => [name.slice(prefix.length + 1), tensor]));
  return new Map([...tensors].map(([name, tensor]) => [name.replace(WRAPPERS, ''), tensor]));
}

/** With PhysicsNeMo's concat trick, an edge block's W₁ is three matrices, and later layers count one lower. */
const SPLIT_NAMES: Record<string, string[]> = {
  'model.0.weight': ['lin_efeat', 'lin_src', 'lin_dst'],
  'model.0.bias': ['bias'],
  'model.2.weight': ['model.1.weight'],
  'model.2.bias': ['model.1.bias'],
  'model.3.weight': ['model.2.weight'],
  'model.3.bias': ['model.2.bias'],
};

export function readFlat(file: TensorFile, path: string, table: ParameterTable, prefix: string): Float64Array {
  const tensors = withoutPrefix(file, prefix);
  const flat = new Float64Array(table.length);
  const read = ({ shape, offset }: Parameter, names: string[]): void => {
    const columns = shape[shape.length - 1];
    const width = columns / names.length;
    names.forEach((name, piece) => {
      const tensor = tensors.get(name);
      if (!tensor) throw new UserError(`${path} has no tensor "${name}". Give the whole of a GraphCast model.`);
      const values = checkedValues(tensor, shape.with(-1, width), name, path);
      for (let row = 0; row * width < values.length; row++) {
        flat.set(values.subarray(row * width, (row + 1) * width), offset + row * columns + piece * width);
      }
    });
  };
  for (const block of table.blocks.values()) {
    const split = tensors.has(`${block.name}.lin_efeat`);
    for (const parameter of block.parameters) {
      const suffix = parameter.name.slice(block.name.length + 1);
      read(
        parameter,
        (split ? SPLIT_NAMES[suffix] : [suffix]).map((name) => `${block.name}.${name}`),
      );
    }
  }
  return flat;
}

/** The size of the model in a file. A file with more than the model uses describes some other network. */
export function modelSizeOf(file: TensorFile, path: string): ModelSize {
  const tensors = withoutPrefix(file, 'weight');
  const head = tensors.get('finale.model.0.weight');
  const hidden = head?.shape[0] ?? 0;
  if (hidden < 1 || head?.data.length !== hidden * hidden) {
    throw new UserError(
      `${path} holds no GraphCast weights: it needs a square "finale.model.0.weight", with or without "weight." ahead.`,
    );
  }
  const names = [...tensors.keys()];
  const layers = names.filter((name) => /^processor.*\.node_mlp\.model\.0\.weight$/.test(name)).length;
  const size = { hidden, layers: Math.max(layers, 2) };
  const { blocks } = parameterTable(size);
  const stray = names.find((name) => {
    const [, block, layer] = /^(.+)\.model\.(\d+)\.weight$/.exec(name) ?? [];
    return block !== undefined && (!blocks.has(block) || Number(layer) > 3);
  });
  if (stray) {
    throw new UserError(`${path}: "${stray}" is no part of a model of ${layers} layers with two-layer perceptrons.`);
  }
  return size;
}
