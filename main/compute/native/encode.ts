import { BYTES, type DType } from '../dtype';
import type { Attributes } from '../operation';
import type { Plan } from '../planner/plan';

const DTYPES: readonly DType[] = ['float64', 'float32', 'bfloat16', 'int32'];

/** Where a storage or view starts on a device. */
export interface Place {
  buffer: number;
  byteOffset: number;
}

/** Read by native/addon/decode.cc. Operands are packed into one array, since crossing into the addon is slow. */
export interface EncodedSchedule {
  operations: string[];
  attributes: Attributes[];
  words: Float64Array;
  edgesSuffice: boolean;
}

export function placeOfView(plan: Plan, places: readonly Place[], view: number): Place {
  const { storage, offset, shape } = plan.views[view];
  const { buffer, byteOffset } = places[storage];
  return { buffer, byteOffset: byteOffset + (shape.includes(0) ? 0 : offset * BYTES[plan.storages[storage].dtype]) };
}

/** Encodes some of a plan's dispatches, given in order of level, with each storage's place and each one's edges. */
export function encodeSchedule(
  plan: Plan,
  indices: readonly number[],
  places: readonly Place[],
  edges?: readonly (readonly number[])[],
): EncodedSchedule {
  const dispatches = indices.map((index) => plan.dispatches[index]);
  const positions = new Map(indices.map((index, position) => [index, position]));
  const words: number[] = [];
  dispatches.forEach(({ level, inputs, outputs }, position) => {
    words.push(Number(level !== dispatches[position - 1]?.level));
    for (const operands of [inputs, outputs]) {
      words.push(operands.length);
      for (const view of operands) {
        const { storage, shape, strides } = plan.views[view];
        const { buffer, byteOffset } = placeOfView(plan, places, view);
        words.push(buffer, byteOffset, DTYPES.indexOf(plan.storages[storage].dtype), shape.length);
        shape.forEach((extent, dim) => words.push(extent, strides[dim]));
      }
    }
    const after = edges?.[indices[position]].flatMap((index) => positions.get(index) ?? []) ?? [];
    words.push(after.length);
    for (const earlier of after) words.push(earlier);
  });
  return {
    operations: dispatches.map(({ operation }) => operation),
    attributes: dispatches.map(({ attributes }) => attributes),
    words: Float64Array.from(words),
    edgesSuffice: edges !== undefined,
  };
}
