// A block of 136 to 256 bfloat16 columns goes back a layer at a time on Hopper, because shared memory holds only one of
// its weights, and a multiprocessor's registers only half of one gradient. Four launches each keep a weight on chip,
// and copy rows in the background, in tiles of 64 whose columns two warpgroups share:
//
//   launch             reads                                writes
//   recompute hidden   input, gathered rows                 hidden
//   recompute output   hidden, cotangent                    output's cotangent
//   back, output       output's cotangent, hidden           hidden's cotangent, weight gradient
//   back, hidden       hidden's cotangent, input, residual  input's cotangent, weight gradient
#pragma once

#include "cuda/mlp/hopper.cuh"

namespace slipway::cuda::mlp::hopper {

constexpr int kWide = 2 * D;

// Two tables to add, either of which may be absent. One without an index is read in order.
struct Addends {
  Gather items[2];
};

// Found a tile ahead, which hides the indices' latency.
struct AddendRows {
  RowPair rows[2];

  SLIPWAY_INLINE AddendRows(const Addends& addends, RowPair own) {
    SLIPWAY_UNROLL(i, 2) rows[i] = addends.items[i].index ? own.through(addends.items[i].index) : own;
  }

  template <int Chunks>
  SLIPWAY_INLINE void request(Stash<Chunks> (&stashes)[2], const Addends& addends, int firstColumn) const {
    SLIPWAY_UNROLL(i, 2) stashes[i].request(Cursor<T>(addends.items[i].table, rows[i]).from(firstColumn));
  }
};

// Both warpgroups take every tile of one of `shares`.
SLIPWAY_INLINE Walk walkTogether(int rows, int share, int shares) {
  const int inGroup = warpIndex() % 4 * kWarpRows;
  return {share * kGroupRows + inGroup, shares * kGroupRows, rows + inGroup, rows};
}

// Staging a weight takes about as long as a tile does, so a share has at least three.
inline int sharesOf(int rows, int most) { return std::max(1, std::min<int>(ceilDiv(rows, kGroupRows) / 3, most)); }

// Stages one quarter of a weight.
SLIPWAY_INLINE void fillQuarter(Tile<>& tile, const Matrix& weight, int firstOutput, int firstInput) {
  const Matrix lower{weight.data + firstOutput * weight.stride, weight.rows - firstOutput, weight.columns,
                     weight.stride};
  Square{tile.bytes}.fill(lower, firstInput);
}

// The hidden layer before its activation.
void recomputeHidden(Launch& launch, const Block& block, Table input, Table hidden);

// The cotangent of the output before LayerNorm, and the gradients of gain and shift.
void recomputeOutput(Launch& launch, const BlockBackward& arguments, const Addends& cotangent, Table hidden,
                     Table outputCotangent);

}  // namespace slipway::cuda::mlp::hopper
