import { sameShape } from '../layout';
import { demand, partialSums, type Operation } from '../operation';

/** [x (kept…, reduced…)] → [out (kept…)]: the dimensions that the output lacks are reduced. */
function reduction(name: string): Operation {
  return {
    name,
    scratch({ kind }, call) {
      const results = call.outputs[0].size;
      return kind === 'cuda'
        ? partialSums(call, Math.min(1024, call.inputs[0].size / results / 1024, 32768 / results))
        : [];
    },
    check({ inputs: [x], outputs: [out] }) {
      demand(sameShape(x.shape.slice(0, out.rank), out.shape), 'the output must have the dimensions that are kept');
      demand(x.dtype !== 'int32' && out.dtype !== 'int32', 'int32 must first be copied to a floating type');
    },
  };
}

export const reduceSum = reduction('reduceSum');

/** NaN if any element is, and minus infinity if there is none. */
export const reduceMax = reduction('reduceMax');
