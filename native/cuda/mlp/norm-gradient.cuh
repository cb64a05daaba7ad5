// The way back through LayerNorm and SiLU.
#pragma once

#include "cuda/mlp/layers.cuh"

namespace slipway::cuda::mlp {

// Sums the gradients of gain and shift over a block's tiles, a column per lane and chunk.
template <class T, int D, class Row = WholeRow>
struct NormGradient {
  float gain[D / kChunk] = {}, shift[D / kChunk] = {};

  // Calls `emit(chunk, piece)` with the cotangent of the rows before they were standardised.
  template <class Cotangent, class Emit>
  SLIPWAY_INLINE void backward(Sums<D>& standard, const float (&scales)[2], const Cotangent& cotangent,
                               const float* gains, int width, Emit emit, Row across = {}) {
    float mean[2] = {}, slant[2] = {};
    forPieces<T, D>(cotangent, [&](int chunk, const Piece<T>& piece) {
      const Broadcast<T> factor(gains, chunk);
      float gainTerms[8], shiftTerms[8];
      SLIPWAY_UNROLL(value, 8) {
        float products[2];
        SLIPWAY_UNROLL(row, 2) {
          products[row] = piece(row, value) * standard(chunk, row, value);
          mean[row] += piece(row, value) * factor[value];
          slant[row] += products[row] * factor[value];
        }
        gainTerms[value] = products[0] + products[1];
        shiftTerms[value] = piece(0, value) + piece(1, value);
      }
      gain[chunk] += columnTotal(gainTerms);
      shift[chunk] += columnTotal(shiftTerms);
      pin(gain[chunk]), pin(shift[chunk]);
    });
    const float share = fastReciprocal(width);
    SLIPWAY_UNROLL(row, 2) mean[row] = across.total(mean[row]) * share, slant[row] = across.total(slant[row]) * share;
    forPieces<T, D>(cotangent, [&](int chunk, Piece<T> piece) {
      // Unpacking again is cheaper than keeping the first pass's values. Adding a zero that it cannot see makes the
      // compiler do so.
      if constexpr (kIsBfloat16<T> && D > kWidestResident)
        SLIPWAY_UNROLL(i, 8) piece.words[i / 4][i % 4] += width >> 16;
      pin(piece.words);
      const Broadcast<T> factor(gains, chunk);
      emit(chunk, Piece<T>::of([&](int row, int value) {
             const float centred = fmaf(piece(row, value), factor[value], -mean[row]);
             return scales[row] * fmaf(standard(chunk, row, value), -slant[row], centred);
           }));
    });
  }

  // Writes this block's [gain, shift] partial sums for each part of a row. Overwrites the start of shared memory.
  SLIPWAY_INLINE void finish(float* partials) const {
    auto* byWarp = reinterpret_cast<float(*)[2 * D]>(sharedMemory());
    awaitCopies<0>();
    __syncthreads();
    SLIPWAY_UNROLL(chunk, D / kChunk) {
      const int column = chunk * kChunk + columnOf<T>(laneQuarter(), laneRow());
      byWarp[threadIdx.x / 32][column] = gain[chunk];
      byWarp[threadIdx.x / 32][D + column] = shift[chunk];
    }
    __syncthreads();
    SLIPWAY_UNROLL(part, Row::kParts) for (int column = threadIdx.x; column < 2 * D; column += blockDim.x) {
      const unsigned warps = blockDim.x / 32 / Row::kParts;
      float total = 0;
      for (int warp = 0; warp < warps; ++warp) total += byWarp[part * warps + warp][column];
      partials[(blockIdx.x * Row::kParts + part) * 2 * D + column] = total;
    }
  }
};

// SiLU and its slope at each of a chunk's sums.
template <class T, int D>
SLIPWAY_INLINE void activate(Sums<D>& sums, int chunk, Piece<T>& activation, Piece<T>& slope) {
  float gates[2][8];
  activation = Piece<T>::of([&](int row, int value) {
    gates[row][value] = sigmoid<T>(sums(chunk, row, value));
    return sums(chunk, row, value) *= gates[row][value];
  });
  slope = Piece<T>::of(
      [&](int row, int value) { return fmaf(sums(chunk, row, value), 1 - gates[row][value], gates[row][value]); });
}

}  // namespace slipway::cuda::mlp
