import { describeError } from '../../support/errors';
import { runOnce, type Device } from '../device';
import type { DType, HostArray, Precision } from '../dtype';
import { Graph } from '../graph';
import type { PlanOptions } from '../planner/plan';
import { ReferenceDevice } from '../reference/device';
import { wholeOf, type Tensor } from '../tensor';
import { CaseData, type ConformanceCase } from './case';

export interface CaseResult {
  name: string;
  outcome: 'passed' | 'failed' | 'skipped';
  /** What went wrong, why it was skipped, or the largest error. */
  detail: string;
}

const TOLERANCE: Record<DType | Precision, number> = {
  float64: 1e-12,
  float32: 2e-5,
  tf32: 3e-3,
  bfloat16: 2e-2,
  int32: 0,
};

/** The worst element, with its error as a share of the largest finite value. NaN and infinities must match exactly. */
export function worstError(actual: ArrayLike<number>, expected: ArrayLike<number>): { at: number; error: number } {
  let [scale, at, largest] = [Number.MIN_VALUE, 0, 0];
  for (let i = 0; i < expected.length; i++) {
    if (Number.isFinite(expected[i])) scale = Math.max(scale, Math.abs(expected[i]));
    const difference = Object.is(actual[i], expected[i]) ? 0 : Math.abs(actual[i] - expected[i]);
    if (!(difference <= largest)) [at, largest] = [i, Number.isNaN(difference) ? Infinity : difference];
  }
  return { at, error: largest / scale };
}

/** The interpreter is slow, and a case's answers are the same for every device. */
const answers = new WeakMap<ConformanceCase, HostArray[]>();

function interpret(graph: Graph, results: readonly Tensor[]): HostArray[] {
  const reference = new ReferenceDevice();
  runOnce(reference, graph);
  return results.map((result) => reference.read(result));
}

/** Runs a case on the device and in the reference interpreter, and compares the results' whole storages. */
export function checkCase(device: Device, testCase: ConformanceCase, options?: PlanOptions): CaseResult {
  const { name, precision } = testCase;
  const graph = new Graph(precision);
  const results = testCase.build(graph, new CaseData()).map(({ storage }) => wholeOf(storage));
  const tensors = graph.nodes.flatMap(({ inputs, outputs }) => [...inputs, ...outputs]);
  if (!device.info.float64 && tensors.some(({ dtype }) => dtype === 'float64')) {
    return { name, outcome: 'skipped', detail: 'the device has no float64' };
  }
  const loosest = tensors.reduce(
    (most, { dtype }) => Math.max(most, TOLERANCE[dtype]),
    TOLERANCE[precision ?? 'int32'],
  );
  const answer = answers.get(testCase) ?? interpret(graph, results);
  answers.set(testCase, answer);
  try {
    runOnce(device, graph, options);
    let largest = 0;
    for (const [index, result] of results.entries()) {
      const [actual, expected] = [device.read(result), answer[index]];
      const { at, error } = worstError(actual, expected);
      if (error > (result.dtype === 'int32' ? 0 : (testCase.tolerance ?? loosest))) {
        const detail = `element ${at} of result ${index} is ${actual[at]}, not ${expected[at]}`;
        return { name, outcome: 'failed', detail };
      }
      largest = Math.max(largest, error);
    }
    return { name, outcome: 'passed', detail: `error ${largest.toPrecision(2)}` };
  } catch (error) {
    return { name, outcome: 'failed', detail: describeError(error) };
  } finally {
    for (const tensor of [...tensors, ...results]) device.release(tensor);
  }
}
