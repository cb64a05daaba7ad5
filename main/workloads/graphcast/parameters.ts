import { createCipheriv, createHash } from 'node:crypto';
import { sizeOf } from '../../compute/layout';
import { UserError } from '../../support/errors';
import { formatCount } from '../../support/units';
import { EDGE_FEATURES, NODE_FEATURES } from '../partition/graphs';

export const CHANNELS = 3;
/** With Adam's moments in float64, these fill the largest checkpoint that can be read back. */
const MAX_PARAMETERS = 85_000_000;
/** Fused kernels load weights in 16-byte vectors. */
const ALIGNMENT = 4;

export interface ModelSize {
  hidden: number;
  layers: number;
}

export interface Parameter {
  /** As in PhysicsNeMo's state dict. */
  name: string;
  shape: readonly number[];
  /** In the flat buffer. */
  offset: number;
  /** Starting values are uniform within `centre` ± `spread`. */
  centre: number;
  spread: number;
}

/** A two-layer perceptron. Its parameters are W₁, b₁, W₂, b₂ and, unless it is the output head, LayerNorm's γ and β. */
export interface Block {
  name: string;
  parameters: Parameter[];
  start: number;
  end: number;
}

/** All parameters lie in one flat buffer, in the order of use. Gradients and Adam's moments are laid out alike. */
export interface ParameterTable extends ModelSize {
  blocks: Map<string, Block>;
  parameters: Parameter[];
  /** Of the buffer, padding included. */
  length: number;
}

/** PhysicsNeMo keeps the first and the last layer in processors of their own. */
export function layerNames(layer: number, layers: number): { edge: string; node: string } {
  const [group, index] =
    layer === 0 ? ['processor_encoder', 0] : layer === layers - 1 ? ['processor_decoder', 0] : ['processor', layer - 1];
  return {
    edge: `${group}.processor_layers.${2 * index}.edge_mlp`,
    node: `${group}.processor_layers.${2 * index + 1}.node_mlp`,
  };
}

function blockInputs({ hidden, layers }: ModelSize): [string, number][] {
  const processor = Array.from({ length: layers }, (_, layer) => layerNames(layer, layers));
  return [
    ['encoder_embedder.grid_node_mlp', CHANNELS],
    ['encoder_embedder.mesh_node_mlp', NODE_FEATURES],
    ['encoder_embedder.grid2mesh_edge_mlp', EDGE_FEATURES],
    ['encoder.edge_mlp', 3 * hidden],
    ['encoder.dst_node_mlp', 2 * hidden],
    ['encoder.src_node_mlp', hidden],
    ['encoder_embedder.mesh_edge_mlp', EDGE_FEATURES],
    ...processor.flatMap(({ edge, node }): [string, number][] => [
      [edge, 3 * hidden],
      [node, 2 * hidden],
    ]),
    ['decoder_embedder.mesh2grid_edge_mlp', EDGE_FEATURES],
    ['decoder.edge_mlp', 3 * hidden],
    ['decoder.node_mlp', 2 * hidden],
    ['finale', hidden],
  ];
}

export function parameterTable(size: ModelSize): ParameterTable {
  const { hidden } = size;
  let length = 0;
  const allocate = (name: string, shape: number[], centre: number, spread: number): Parameter => {
    const offset = length;
    length += Math.ceil(sizeOf(shape) / ALIGNMENT) * ALIGNMENT;
    return { name, shape, offset, centre, spread };
  };
  const linear = (name: string, outputs: number, inputs: number): Parameter[] => [
    allocate(`${name}.weight`, [outputs, inputs], 0, 1 / Math.sqrt(inputs)),
    allocate(`${name}.bias`, [outputs], 0, 1 / Math.sqrt(inputs)),
  ];
  const norm = (name: string): Parameter[] => [
    allocate(`${name}.weight`, [hidden], 1, 0),
    allocate(`${name}.bias`, [hidden], 0, 0),
  ];
  const blocks = blockInputs(size).map(([name, inputs]): Block => {
    const [start, head] = [length, name === 'finale'];
    const parameters = [
      ...linear(`${name}.model.0`, hidden, inputs),
      ...linear(`${name}.model.2`, head ? CHANNELS : hidden, hidden),
      ...(head ? [] : norm(`${name}.model.3`)),
    ];
    return { name, parameters, start, end: length };
  });
  if (length > MAX_PARAMETERS) {
    throw new UserError(
      `${size.layers} layers of width ${hidden} make ${formatCount(length, 'parameter')}, and the limit is ` +
        `${MAX_PARAMETERS.toLocaleString('en-US')}. Lower model.hidden_dim or model.processor_layers.`,
    );
  }
  const parameters = blocks.flatMap((block) => block.parameters);
  return { ...size, blocks: new Map(blocks.map((block) => [block.name, block])), parameters, length };
}

export const countParameters = ({ parameters }: ParameterTable): number =>
  parameters.reduce((count, { shape }) => count + sizeOf(shape), 0);

/** PyTorch's default initialisation. A cipher in counter mode is the seeded generator that Node has built in. */
export function initialWeights({ parameters, length }: ParameterTable, seed: number): Float32Array {
  const key = createHash('sha256').update(`${seed} weights`).digest();
  const bytes = createCipheriv('aes-256-ctr', key, Buffer.alloc(16)).update(Buffer.alloc(4 * length));
  const words = new Int32Array(new Uint8Array(bytes).buffer);
  const weights = new Float32Array(length);
  for (const { offset, shape, centre, spread } of parameters) {
    const end = offset + sizeOf(shape);
    for (let at = offset; at < end; at++) weights[at] = centre + (spread * words[at]) / 2 ** 31;
  }
  return weights;
}
