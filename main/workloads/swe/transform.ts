import { fourierBasis, productBasis, sweFluxes } from '../../compute/fused/swe-fluxes';
import { sweSynthesis } from '../../compute/fused/swe-synthesis';
import { sweTendency } from '../../compute/fused/swe-tendency';
import { FACTOR_COUNT, legendreProjection, legendreSum, ringScale } from '../../compute/fused/swe/legendre';
import type { Graph } from '../../compute/graph';
import type { Shape } from '../../compute/layout';
import { type Tensor, persistent } from '../../compute/tensor';
import { UserError } from '../../support/errors';
import { type Grid, truncation } from './grid';
import * as harmonics from './harmonics';

export type Real = 'float32' | 'float64';

/** Past this, the Legendre table alone is over 4 GiB in float64. */
const MAX_HEIGHT = 2048;
const MIN_HEIGHT = 4;

/**
 * `solver`: rows from the north, columns from longitude 0. `graph`: GraphCast's grid nodes, rows from the south and
 * columns from one step east of −180°.
 */
export type Orientation = 'solver' | 'graph';

export function checkSphericalGrid({ height, width }: Grid): void {
  if (height < MIN_HEIGHT || height > MAX_HEIGHT) {
    throw new UserError(`A sphere of ${height} rows is out of range. Choose ${MIN_HEIGHT} to ${MAX_HEIGHT} rows.`);
  }
  const [least, most] = [2 * truncation(height) - 1, 4 * MAX_HEIGHT];
  if (width < least || width > most) {
    throw new UserError(
      `A sphere of ${height} rows needs ${least} to ${most} columns, not ${width}. Try ${2 * height}.`,
    );
  }
}

/**
 * Spherical harmonics on an equiangular grid, truncated so that quadratic products are exact. A state holds the
 * coefficients of geopotential, vorticity and divergence as [m, real/imaginary, field, l].
 */
export class SphericalTransform {
  readonly orders: number;
  readonly stateShape: Shape;
  private readonly rings: number;
  private readonly table: Tensor;
  private readonly factors: Tensor;
  private readonly synthesisScales: Tensor;
  private readonly productScales: Tensor;
  private readonly productBasis: Tensor;
  private readonly coriolis: Tensor;
  private readonly gridBasis: Tensor;
  private readonly latitudeOfRow: Tensor;

  constructor(
    readonly grid: Grid,
    readonly dtype: Real,
    orientation: Orientation = 'solver',
  ) {
    checkSphericalGrid(grid);
    const { height, width } = grid;
    const orders = (this.orders = truncation(height));
    const rings = (this.rings = harmonics.ringCount(height));
    const table = new (dtype === 'float32' ? Float32Array : Float64Array)(orders * (orders + 1) * rings);
    const { points, values } = productBasis(orders);
    const latitudes = harmonics.latitudeOfRow(height);
    const waves = fourierBasis(width, orders, orientation === 'graph' ? 1 + width / 2 : 0);
    this.stateShape = [orders, 2, 3, orders];
    this.table = this.constant('legendre', [orders, orders + 1, rings], harmonics.legendreTable(height, table));
    this.factors = this.constant('factors', [FACTOR_COUNT, orders, orders + 1], harmonics.spectralFactors(orders));
    this.synthesisScales = this.constant('synthesis', [2, orders, rings], harmonics.synthesisScales(height));
    this.productScales = this.constant('quadrature', [2, orders, rings], harmonics.analysisScales(height, points));
    this.productBasis = this.constant('product waves', [points, orders, 2], values);
    this.coriolis = this.constant('coriolis', [2, rings], harmonics.coriolis(height));
    this.gridBasis = this.constant('grid waves', [width, 2 * orders], waves);
    this.latitudeOfRow = persistent(
      'rows',
      'int32',
      [height],
      orientation === 'graph' ? latitudes.reverse() : latitudes,
    );
  }

  constant(name: string, shape: Shape, values: ArrayLike<number>): Tensor {
    return persistent(name, this.dtype, shape, values);
  }

  /** The three fields on the grid, as a [3, height, width] view. */
  toGrid(graph: Graph, state: Tensor): Tensor {
    const { height, width } = this.grid;
    const sums = legendreSum(graph, state, this.table, this.factors);
    const modes = graph.mul(sums, ringScale(this.synthesisScales, 'scalar'));
    const byLatitude = graph.copy(modes.reshape([2 * this.orders, 3, 2 * this.rings]).transpose(0, 2));
    const byRow = graph.gather(byLatitude, this.latitudeOfRow).reshape([3 * height, 2 * this.orders]);
    const values = graph.matmul(byRow, this.gridBasis.transpose(), { precision: 'exact' });
    return values.reshape([height, 3, width]).transpose(0, 1);
  }

  /** The state nearest to [3, height, width] fields in the solver's orientation. */
  fromGrid(graph: Graph, values: Tensor, out: Tensor): Tensor {
    const { height, width } = this.grid;
    const rows = persistent('latitudes', 'int32', [2 * this.rings], harmonics.rowOfLatitude(height));
    const scales = this.constant('quadrature', this.productScales.shape, harmonics.analysisScales(height, width));
    const byRow = graph.matmul(values.transpose(0, 1), this.gridBasis, { precision: 'exact' });
    const byLatitude = graph.gather(byRow, rows).transpose(0, 2);
    const modes = graph.copy(byLatitude).reshape([this.orders, 2, 3, 2, this.rings]);
    const projected = legendreProjection(
      graph,
      graph.mul(modes, ringScale(scales, 'scalar')),
      this.table,
      this.factors,
    );
    return graph.copy(projected.slice(3, 0, this.orders), out);
  }

  /** d state / dt of the inviscid shallow-water equations on the rotating sphere. */
  tendency(graph: Graph, state: Tensor): Tensor {
    const { dtype, orders, rings, table, factors } = this;
    const modes = graph.temporary(dtype, [orders, 2, 4, 2, rings], 'modes');
    const fluxes = graph.temporary(dtype, [orders, 2, 5, 2, rings], 'fluxes');
    const tendency = graph.temporary(dtype, this.stateShape, 'tendency');
    const attributes = {};
    graph.call(sweSynthesis, { inputs: [state, table, factors, this.synthesisScales], outputs: [modes], attributes });
    graph.call(sweFluxes, { inputs: [modes, this.productBasis, this.coriolis], outputs: [fluxes], attributes });
    graph.call(sweTendency, {
      inputs: [state, table, factors, this.productScales, fluxes],
      outputs: [tendency],
      attributes,
    });
    return tendency;
  }
}
