import { defineFused, type FusedOperation } from '../../operation';
import { expandBackward, expandFactor, expandForward } from './expansions';
import { packLevels, unpackLevels } from './level';
import { kernelSupports, type LevelsAttribute } from './operands';

// Each operation covers one or more consecutive levels, of S systems with N blocks of n rows and P separators.
// Only the level that ends a hierarchy lacks the tensors of a next level.

/**
 * [diagonal (S, N, 1 or 2, n, n), lower (S, N, n, n)] → for each level, [factor (S, slots, n, n), and the Schur
 * complement: diagonal (S, P, 2, n, n), lower (S, P, n, n)]. The last lower block couples to whatever follows the
 * system, and is passed on. Only the upper triangles of diagonal blocks count. A pivot that is not positive leaves
 * NaN on the diagonal of U.
 */
export const solverFactor: FusedOperation<LevelsAttribute> = defineFused({
  name: 'solverFactor',
  inPlace: () => false,
  supports: kernelSupports,
  expand(graph, { inputs, outputs, attributes }) {
    const [level, ...rest] = unpackLevels(attributes.levels);
    if (rest.length === 0) return expandFactor(graph, level, inputs, outputs);
    graph.call(solverFactor, { inputs, outputs: outputs.slice(0, 3), attributes: { levels: packLevels([level]) } });
    graph.call(solverFactor, {
      inputs: outputs.slice(1, 3),
      outputs: outputs.slice(3),
      attributes: { levels: packLevels(rest) },
    });
  },
  cases: [],
});

/**
 * [rhs (S, N, 1 or 2, n, r), each level's factor] → for each level, [solution (S, N, n, r), the next level's rhs].
 * Only the chains' blocks of a solution are written, with U⁻ᵀ b.
 */
export const solverForward: FusedOperation<LevelsAttribute> = defineFused({
  name: 'solverForward',
  inPlace: () => false,
  supports: kernelSupports,
  expand(graph, { inputs, outputs, attributes }) {
    const [level, ...rest] = unpackLevels(attributes.levels);
    if (rest.length === 0) return expandForward(graph, level, inputs, outputs);
    const first = { inputs: inputs.slice(0, 2), outputs: outputs.slice(0, 2) };
    graph.call(solverForward, { ...first, attributes: { levels: packLevels([level]) } });
    graph.call(solverForward, {
      inputs: [outputs[1], ...inputs.slice(2)],
      outputs: outputs.slice(2),
      attributes: { levels: packLevels(rest) },
    });
  },
  cases: [],
});

/** [for each level, its solution and factor; the next level's solution] → [each level's solution], in place. */
export const solverBackward: FusedOperation<LevelsAttribute> = defineFused({
  name: 'solverBackward',
  supports: kernelSupports,
  expand(graph, { inputs, outputs, attributes }) {
    const [level, ...rest] = unpackLevels(attributes.levels);
    if (rest.length === 0) return expandBackward(graph, level, inputs);
    const upper = { inputs: inputs.slice(2), outputs: outputs.slice(1) };
    graph.call(solverBackward, { ...upper, attributes: { levels: packLevels(rest) } });
    graph.call(solverBackward, {
      inputs: inputs.slice(0, 3),
      outputs: outputs.slice(0, 1),
      attributes: { levels: packLevels([level]) },
    });
  },
  cases: [],
});
