import { UserError } from '../support/errors';
import { formatShape, resolveDim, rowMajor, sizeOf, type Layout, type Shape } from './layout';

/** How a view derives from its parent. Negative dimensions and indices count from the end. */
export type ViewStep =
  | { kind: 'virtualClone' }
  | { kind: 'transpose'; dims: readonly [number, number] }
  | { kind: 'permute'; order: readonly number[] }
  | { kind: 'slice'; dim: number; start: number; end?: number; step: number }
  | { kind: 'select'; dim: number; index: number }
  | { kind: 'unsqueeze'; dim: number }
  | { kind: 'reshape'; shape: Shape }
  | { kind: 'broadcast'; shape: Shape }
  | { kind: 'strided'; offset: number; shape: Shape; strides: readonly number[] };

function permute({ offset, shape, strides }: Layout, given: readonly number[]): Layout {
  const order = given.map((dim) => resolveDim(dim, shape.length));
  if (order.length !== shape.length || new Set(order).size !== order.length) {
    throw new UserError(`${formatShape(given)} must name each of the ${shape.length} dimensions once.`);
  }
  return { offset, shape: order.map((dim) => shape[dim]), strides: order.map((dim) => strides[dim]) };
}

function slice({ offset, shape, strides }: Layout, range: Extract<ViewStep, { kind: 'slice' }>): Layout {
  const dim = resolveDim(range.dim, shape.length);
  const { start, end = shape[dim], step } = range;
  if (![start, end, step].every(Number.isInteger) || step < 1) {
    throw new UserError(`The slice ${start}:${end}:${step} needs whole numbers and a step of 1 or more.`);
  }
  // Bounds past either end are clipped, as in NumPy, so a slice stays valid when its base shrinks.
  const clip = (index: number): number => (index < 0 ? Math.max(0, index + shape[dim]) : Math.min(index, shape[dim]));
  const extent = Math.max(0, Math.ceil((clip(end) - clip(start)) / step));
  return {
    offset: offset + (extent === 0 ? 0 : clip(start) * strides[dim]),
    shape: shape.with(dim, extent),
    strides: strides.with(dim, extent > 1 ? strides[dim] * step : strides[dim]),
  };
}

function select({ offset, shape, strides }: Layout, given: number, index: number): Layout {
  const dim = resolveDim(given, shape.length);
  if (!Number.isInteger(index) || index < -shape[dim] || index >= shape[dim]) {
    throw new UserError(`Index ${index} is outside dimension ${dim}, which has ${shape[dim]} entries.`);
  }
  return {
    offset: offset + (index < 0 ? index + shape[dim] : index) * strides[dim],
    shape: shape.toSpliced(dim, 1),
    strides: strides.toSpliced(dim, 1),
  };
}

function broadcast(from: Layout, shape: Shape): Layout {
  const added = shape.length - from.shape.length;
  if (added < 0 || from.shape.some((extent, dim) => extent !== 1 && extent !== shape[dim + added])) {
    throw new UserError(`${formatShape(from.shape)} does not broadcast to ${formatShape(shape)}.`);
  }
  const strides = shape.map((extent, dim) => (from.shape[dim - added] === extent ? from.strides[dim - added] : 0));
  return { offset: from.offset, shape: [...shape], strides };
}

/** The same elements under another shape, or undefined where no strides can express that. One extent may be -1. */
export function tryReshape(from: Layout, given: Shape): Layout | undefined {
  const size = sizeOf(from.shape);
  const free = given.indexOf(-1);
  const shape = free < 0 ? [...given] : given.with(free, size / sizeOf(given.toSpliced(free, 1)));
  if (sizeOf(shape) !== size || !shape.every((extent) => Number.isInteger(extent) && extent >= 0)) {
    throw new UserError(`${formatShape(from.shape)} has ${size} elements, which do not fill ${formatShape(given)}.`);
  }
  if (size === 0) return { ...rowMajor(shape), offset: from.offset };

  // A run is a group of neighbouring dimensions that step evenly through memory. No new dimension may straddle two.
  const runs: { extent: number; stride: number }[] = [];
  from.shape.forEach((extent, dim) => {
    const [last, stride] = [runs.at(-1), from.strides[dim]];
    if (extent === 1) return;
    if (last?.stride === stride * extent) runs[runs.length - 1] = { extent: last.extent * extent, stride };
    else runs.push({ extent, stride });
  });
  const strides = shape.map(() => 1);
  let run = { extent: 1, stride: 1 };
  for (let dim = shape.length - 1; dim >= 0; dim--) {
    if (run.extent === 1) run = runs.pop() ?? run;
    if (run.extent % shape[dim] !== 0) return undefined;
    strides[dim] = run.stride;
    run = { extent: run.extent / shape[dim], stride: run.stride * shape[dim] };
  }
  return { offset: from.offset, shape, strides };
}

export function applyStep(from: Layout, step: ViewStep): Layout {
  const { offset, shape, strides } = from;
  switch (step.kind) {
    case 'virtualClone':
      return { offset, shape, strides };
    case 'transpose': {
      const [a, b] = step.dims.map((dim) => resolveDim(dim, shape.length));
      return permute(from, [...shape.keys()].with(a, b).with(b, a));
    }
    case 'permute':
      return permute(from, step.order);
    case 'slice':
      return slice(from, step);
    case 'select':
      return select(from, step.dim, step.index);
    case 'unsqueeze': {
      const dim = resolveDim(step.dim, shape.length + 1);
      return { offset, shape: shape.toSpliced(dim, 0, 1), strides: strides.toSpliced(dim, 0, 0) };
    }
    case 'reshape': {
      const layout = tryReshape(from, step.shape);
      if (layout) return layout;
      throw new UserError(
        `${formatShape(shape)} with strides ${formatShape(strides)} cannot be viewed as ${formatShape(step.shape)}. ` +
          'Copy it into a tensor of its own, and reshape that.',
      );
    }
    case 'broadcast':
      return broadcast(from, step.shape);
    case 'strided':
      if (step.strides.length !== step.shape.length || !step.strides.every((s) => Number.isInteger(s) && s >= 0)) {
        throw new UserError(`${formatShape(step.shape)} needs one whole, non-negative stride per dimension.`);
      }
      return { offset: offset + step.offset, shape: [...step.shape], strides: [...step.strides] };
  }
}

export function describeStep(step: ViewStep): string {
  switch (step.kind) {
    case 'virtualClone':
      return 'virtualClone';
    case 'transpose':
      return `transpose(${step.dims.join(', ')})`;
    case 'permute':
      return `permute(${step.order.join(', ')})`;
    case 'slice':
      return `slice(dim ${step.dim}, ${step.start}:${step.end ?? ''}${step.step === 1 ? '' : `:${step.step}`})`;
    case 'select':
      return `select(dim ${step.dim}, ${step.index})`;
    case 'unsqueeze':
      return `unsqueeze(${step.dim})`;
    case 'reshape':
    case 'broadcast':
      return `${step.kind}(${step.shape.join(', ')})`;
    case 'strided':
      return `strided(${formatShape(step.shape)}, strides ${formatShape(step.strides)}, offset ${step.offset})`;
  }
}
