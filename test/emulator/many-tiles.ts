import { mlp } from '../../main/compute/fused/mlp';
import { blockCases } from '../../main/compute/fused/mlp/cases';

export function block(kind, pass, precision, rows, width) {
  return blockCases(mlp, pass, [{ precision, rows, width }]).find(({ name }) => name.startsWith(kind))!;
}

/** Cases in which a block of the emulated devices takes several tiles, by the kernels that they are for. */
export const MANY_TILES = {
  forward: block('edge', 'forward', 'bfloat16', 1100, 32),
  streamed: block('node', 'forward', 'tf32', 530, 136),
  takingTurns: block('node', 'backward', 'tf32', 530, 72),
  general: block('edge', 'backward', 'tf32', 1100, 32),
  onChip: block('edge', 'backward', 'bfloat16', 1100, 72),
  wideForward: block('edge', 'forward', 'bfloat16', 1350, 136),
  wideBackward: block('node', 'backward', 'bfloat16', 850, 256),
  twoRoles: block('edge', 'backward', 'bfloat16', 2900, 136),
  twoRolesEmbedding: block('constant embedder', 'backward', 'bfloat16', 2900, 136),
  wideTf32: block('edge', 'backward', 'tf32', 850, 136),
};
