import { elementCount } from './arrays';

/** A box of this many values lies in the cache in both orders. */
const BOX_VALUES = 4096;

interface Axis {
  size: number;
  /** The strides in the source and in the target. */
  from: number;
  to: number;
}

/** The first axis is the innermost. */
function copyBox(
  source: Float64Array,
  from: number,
  target: Float64Array,
  to: number,
  axes: Axis[],
  top: number,
): void {
  const { size, from: sourceStride, to: targetStride } = axes[top];
  if (top === 0) {
    for (let index = 0; index < size; index++) target[to + index * targetStride] = source[from + index * sourceStride];
    return;
  }
  for (let index = 0; index < size; index++) {
    copyBox(source, from + index * sourceStride, target, to + index * targetStride, axes, top - 1);
  }
}

/** The row-major values of an array whose first index varies fastest. They may be `source` itself. */
export function fromColumnMajor(shape: readonly number[], source: Float64Array): Float64Array {
  if (shape.filter((size) => size > 1).length < 2 || source.length === 0) return source;
  const target = new Float64Array(source.length);
  const halve = (box: Axis[], count: number, from: number, to: number): void => {
    const axes = box.toSorted((a, b) => b.size - a.size);
    if (count <= BOX_VALUES) return copyBox(source, from, target, to, axes, axes.length - 1);
    const [longest] = axes;
    const half = Math.floor(longest.size / 2);
    const part = (start: number, size: number): void =>
      halve(
        axes.with(0, { ...longest, size }),
        (count / longest.size) * size,
        from + start * longest.from,
        to + start * longest.to,
      );
    part(0, half);
    part(half, longest.size - half);
  };
  const axes = shape.map((size, axis) => ({
    size,
    from: elementCount(shape.slice(0, axis)),
    to: elementCount(shape.slice(axis + 1)),
  }));
  halve(axes, source.length, 0, 0);
  return target;
}
