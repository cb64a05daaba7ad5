import type { Communicator } from '../../compute/collectives';
import type { Graph } from '../../compute/graph';
import { sizeOf } from '../../compute/layout';
import type { Tensor } from '../../compute/tensor';
import { markShared } from './distribution/links';
import type { ParameterTable } from './parameters';

/** Large enough to hide a collective's latency, and small enough that most are sent before the backward pass ends. */
const BUCKET_ELEMENTS = 2 ** 19;

export interface BlockWeights {
  weight: Tensor;
  bias: Tensor;
  output: { weight: Tensor; bias: Tensor };
  norm?: { gain: Tensor; shift: Tensor };
}

export interface Bucket {
  start: number;
  end: number;
}

/** Runs of whole blocks whose gradients are summed in one collective. */
export function buckets({ blocks }: ParameterTable, elements = BUCKET_ELEMENTS): Bucket[] {
  const runs: Bucket[] = [];
  for (const { start, end } of blocks.values()) {
    const last = runs.at(-1);
    if (last && end - last.start <= elements) last.end = end;
    else runs.push({ start, end });
  }
  return runs;
}

/** One graph's views of the flat parameter buffer. With `links`, each bucket is marked as shared on first use. */
export class Weights {
  private readonly unmarked: Bucket[];

  constructor(
    private readonly graph: Graph,
    readonly table: ParameterTable,
    private readonly flat: Tensor,
    private readonly links?: Communicator,
  ) {
    this.unmarked = buckets(table);
  }

  block(name: string): BlockWeights {
    const { parameters, start } = this.table.blocks.get(name)!;
    const index = this.unmarked.findIndex((bucket) => bucket.start <= start && start < bucket.end);
    if (this.links && index >= 0) {
      const [bucket] = this.unmarked.splice(index, 1);
      markShared(this.graph, this.links, this.flat.slice(0, bucket.start, bucket.end));
    }
    const [weight, bias, outputWeight, outputBias, gain, shift] = parameters.map(({ name: label, offset, shape }) =>
      this.flat.slice(0, offset, offset + sizeOf(shape)).view({ kind: 'reshape', shape }, label),
    );
    return { weight, bias, output: { weight: outputWeight, bias: outputBias }, norm: gain && { gain, shift } };
  }
}
