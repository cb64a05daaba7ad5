import type { CaseData, ConformanceCase } from '../../conformance/case';
import type { DType, Precision } from '../../dtype';
import { differentiate } from '../../gradients/differentiate';
import type { Graph } from '../../graph';
import type { Tensor } from '../../tensor';
import type { Block, mlp } from '../mlp';
import type { project } from '../project';
import { rowIndex, type RowIndex } from '../row-index';
import { NARROW } from './kernels';

/** `derived` is `backward` by differentiating the expansion. */
export type Pass = 'forward' | 'backward' | 'derived';

/** A case's operands, every one of which is a variable to differentiate by. */
export class Variables {
  readonly all: Tensor[] = [];

  constructor(
    readonly data: CaseData,
    private readonly precision: Precision,
  ) {}

  rows(count: number, columns: number): Tensor {
    return this.random(this.precision === 'bfloat16' && columns > NARROW ? 'bfloat16' : this.wide, [count, columns], 1);
  }
  vector(size: number): Tensor {
    return this.random(this.wide, [size], 1);
  }
  /** Column slices of one matrix, as the weights of joined inputs are. */
  weights(outputs: number, inputs: number, count = 1): Tensor[] {
    const joined = this.random(this.wide, [outputs, count * inputs], 2 / Math.sqrt(inputs));
    return Array.from({ length: count }, (_, term) => joined.slice(1, term * inputs, (term + 1) * inputs));
  }

  /** The first table row has a third of all references, like a polar node, and the second has none. */
  index(rows: number, tableRows: number, sorted: boolean): RowIndex {
    const pick = (): number => (this.data.next() < 1 / 3 ? 0 : 2 + Math.floor(this.data.next() * (tableRows - 2)));
    const index = Int32Array.from({ length: rows }, pick);
    return rowIndex('edges', sorted ? index.sort() : index, tableRows);
  }

  /** Sorted, with from one to nine references to each table row. */
  evenIndex(rows: number): RowIndex {
    let [tableRows, left] = [0, 0];
    const index = Int32Array.from({ length: rows }, () => {
      if (left-- === 0) [tableRows, left] = [tableRows + 1, Math.floor(9 * this.data.next())];
      return tableRows - 1;
    });
    return rowIndex('edges', index, tableRows);
  }

  get wide(): DType {
    return this.precision === 'float64' ? 'float64' : 'float32';
  }
  private random(dtype: DType, shape: number[], bound: number): Tensor {
    this.all.push(this.data.random(dtype, shape, -bound, bound));
    return this.all[this.all.length - 1];
  }
}

function tail(variables: Variables, width: number): Pick<Block, 'bias' | 'output' | 'norm'> {
  const output = { weight: variables.weights(width, width)[0], bias: variables.vector(width) };
  return {
    bias: variables.vector(width),
    output,
    norm: { gain: variables.vector(width), shift: variables.vector(width) },
  };
}

function dense(variables: Variables, rows: number, width: number, inputs: number, count = 1): Block['dense'] {
  return variables.weights(width, inputs, count).map((weight) => ({ x: variables.rows(rows, inputs), weight }));
}

function edge(variables: Variables, rows: number, width: number, even = true): Block {
  const sumBy = even ? variables.evenIndex(rows) : variables.index(rows, 3 + Math.floor(rows / 7), true);
  const [sources, destinations] = [3 + Math.floor(rows / 5), sumBy.offsets.size - 1];
  const gathered = [
    { table: variables.rows(sources, width), rows: variables.index(rows, sources, false) },
    { table: variables.rows(destinations, width), rows: sumBy },
  ];
  return { dense: dense(variables, rows, width, width), gathered, ...tail(variables, width), residual: true, sumBy };
}

/** Rows that lie amid others in their storage. */
const amid = (rows: Tensor): Tensor => rows.slice(0, 3, rows.shape[0] - 2);

/** One of several blocks that share the tensors of a graph's edges and destinations. */
function edgeAmidOthers(variables: Variables, rows: number, width: number): Block {
  const block = edge(variables, rows, width);
  const [sources, { rows: sumBy, table }] = block.gathered!;
  const [destinations] = table.shape;
  return {
    ...block,
    dense: [{ ...block.dense[0], x: amid(variables.rows(rows + 5, width)) }],
    gathered: [sources, { table: amid(variables.rows(destinations + 5, width)), rows: sumBy }],
    sums: amid(variables.data.output(table.dtype, [destinations + 5, width])),
  };
}

type Description = (variables: Variables, rows: number, width: number) => Block;

/** The kinds of block that a graph network has. */
const BLOCKS = {
  edge,
  'sliced edge': edgeAmidOthers,
  message: (variables, rows, width) => ({
    ...edge(variables, rows, width, rows % 2 === 0),
    residual: false,
    keepRows: false,
  }),
  node: (variables, rows, width) => ({
    dense: dense(variables, rows, width, width, 2),
    ...tail(variables, width),
    residual: true,
  }),
  embedder: (variables, rows, width) => ({
    dense: dense(variables, rows, width, 3 + (rows % 2)),
    ...tail(variables, width),
  }),
  'constant embedder': (variables, rows, width) => ({
    dense: [{ x: variables.data.random(variables.wide, [rows, NARROW]), weight: variables.weights(width, NARROW)[0] }],
    ...tail(variables, width),
  }),
  head: (variables, rows, width) => ({
    dense: dense(variables, rows, width, width),
    bias: variables.vector(width),
    output: { weight: variables.weights(3, width)[0], bias: variables.vector(3) },
  }),
} satisfies Record<string, Description>;

export interface Size {
  precision: Precision;
  rows: number;
  width: number;
}

/** The cases of this width run before a device first trains a model that needs the kernels for over 128 columns. */
const WIDE = 136;

/** Each width that has kernels of its own, and widths and row counts that leave tiles partly empty. */
const SIZES: readonly Size[] = [
  { precision: 'float32', rows: 5, width: 8 },
  { precision: 'tf32', rows: 5, width: 8 },
  { precision: 'float32', rows: 790, width: 21 },
  { precision: 'float32', rows: 101, width: 96 },
  ...(['tf32', 'bfloat16'] as const).flatMap((precision) => [
    { precision, rows: 401, width: 32 },
    { precision, rows: 150, width: 64 },
    { precision, rows: 19, width: 96 },
    { precision, rows: 135, width: 128 },
    { precision, rows: 18, width: 256 },
    { precision, rows: 21, width: WIDE },
  ]),
];

// Rounding passes through as many as five products in a row.
const TOLERANCES: Record<Precision, number> = { float64: 1e-12, float32: 2e-5, tf32: 4e-3, bfloat16: 3e-2 };

function caseOf(
  name: string,
  pass: Pass,
  size: Size,
  record: (graph: Graph, variables: Variables) => Tensor[],
): ConformanceCase {
  const { precision, rows, width } = size;
  return {
    name: `${name} ${pass}, ${rows} × ${width} in ${precision}`,
    precision,
    tolerance: TOLERANCES[precision],
    quick: rows < 10 || (width === WIDE && `wide ${precision}`),
    build(graph, data) {
      const variables = new Variables(data, precision);
      const results = record(graph, variables);
      if (pass === 'forward')
        return results.map((result) => graph.copy(result, data.output(result.dtype, result.shape)));
      const inputs = variables.all.map((tensor) => ({ tensor, gradient: data.output(tensor.dtype, tensor.shape) }));
      const outputs = results.map((tensor) => ({ tensor, gradient: data.random(tensor.dtype, tensor.shape) }));
      differentiate(graph, { inputs, outputs, derive: pass === 'derived' });
      return inputs.map(({ gradient }) => gradient);
    },
  };
}

export function blockCase(
  build: typeof mlp,
  kind: string,
  pass: Pass,
  size: Size,
  describe: Description,
): ConformanceCase {
  return caseOf(`${kind} block`, pass, size, (graph, variables) => {
    const { rows, sums } = build(graph, describe(variables, size.rows, size.width));
    return [rows ?? [], sums ?? []].flat();
  });
}

export function blockCases(build: typeof mlp, pass: Pass, sizes = SIZES): ConformanceCase[] {
  return Object.entries(BLOCKS).flatMap(([kind, describe]) =>
    sizes.map((size) => blockCase(build, kind, pass, size, describe)),
  );
}

/** A run that diverges must show it in the loss, so no rounding may turn NaN into a number. */
export function divergedCases(build: typeof mlp): ConformanceCase[] {
  return (['tf32', 'bfloat16'] as const).map((precision) =>
    blockCase(build, 'diverged', 'forward', { precision, rows: 11, width: 8 }, (variables, rows, width) => {
      const block = BLOCKS.head(variables, rows, width);
      const values = Float64Array.from({ length: rows * width }, (_, at) => (at === width ? NaN : Math.sin(at)));
      const [{ x, weight }] = block.dense;
      return { ...block, dense: [{ x: variables.data.values(x.dtype, x.shape, values), weight }] };
    }),
  );
}

/** The input is a result too, so that its gradient is added to an earlier one. */
export function projectionCases(build: typeof project, pass: Pass, sizes = SIZES): ConformanceCase[] {
  return sizes.map((size) =>
    caseOf('projection', pass, size, (graph, variables) => {
      const x = variables.rows(size.rows, size.width);
      const projectBy = (rows: Tensor, count: number): Tensor[] =>
        build(graph, rows, variables.weights(size.width, size.width, count));
      return [x, ...projectBy(x, 2), ...projectBy(variables.rows(size.rows, size.width), 1)];
    }),
  );
}
