// The way back through LayerNorm and SiLU.
#pragma once

#include "cuda/mlp/layers.cuh"

namespace slipway::cuda::mlp {

// Sums the gradients of gain and shift over a block's tiles, a column per lane and chunk.
template <class T, int D>
struct NormGradient {
  float gain[D / kChunk] = {}, shift[D / kChunk] = {};

  // Calls `emit(chunk, piece)` with the cotangent of the rows before they were standardised.
  template <class Cotangent, class Emit>
  SLIPWAY_INLINE void backward(Sums<D>& standard, const float (&scales)[2], const Cotangent& cotangent,
                               const float* gains, int width, Emit emit) {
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
    SLIPWAY_UNROLL(row, 2) mean[row] = rowTotal(mean[row]) * share, slant[row] = rowTotal(slant[row]) * share;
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

  // Writes this block's [gain, shift] partial sums. Overwrites the start of shared memory.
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
    for (int column = threadIdx.x; column < 2 * D; column += blockDim.x) {
      float total = 0;
      for (int warp = 0; warp < blockDim.x / 32; ++warp) total += byWarp[warp][column];
      partials[column] = total;
    }
  }
};

// The same from standardised rows in bfloat16, two columns at a time. Sums of up to eight terms stay in bfloat16.
// Calls `tally(chunk, gain, shift)` with the warp's terms of both gradients.
template <int Chunks, class Cotangent, class Tally, class Emit>
SLIPWAY_INLINE void backwardInPairs(const Piece<Bfloat16> (&standard)[Chunks], const float (&scales)[2],
                                    const Cotangent& cotangent, const float* gains, int width, Tally tally, Emit emit) {
  using T = Bfloat16;
  float mean[2] = {}, slant[2] = {};
  SLIPWAY_UNROLL(chunk, Chunks) {
    const Broadcast<T> factor(gains, chunk);
    const Piece<T> piece = cotangent[chunk];
    uint32_t gainTerms[4], shiftTerms[4], means[2], slants[2];
    SLIPWAY_UNROLL(word, 4) {
      const uint32_t factors = packWord<T>(factor.values, word);
      uint32_t products[2];
      SLIPWAY_UNROLL(row, 2) {
        const uint32_t own = piece.words[row][word];
        products[row] = multiplyBfloat16Pairs(own, standard[chunk].words[row][word]);
        means[row] = multiplyBfloat16Pairs(own, factors, word ? means[row] : 0);
        slants[row] = multiplyBfloat16Pairs(products[row], factors, word ? slants[row] : 0);
      }
      gainTerms[word] = addBfloat16Pairs(products[0], products[1]);
      shiftTerms[word] = addBfloat16Pairs(piece.words[0][word], piece.words[1][word]);
    }
    SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(value, 2) {
      mean[row] += unpackValue<T>(means + row, value), slant[row] += unpackValue<T>(slants + row, value);
    }
    tally(chunk, columnTotal(gainTerms), columnTotal(shiftTerms));
    pin(mean), pin(slant), separate();
  }
  const float share = fastReciprocal(width);
  SLIPWAY_UNROLL(row, 2) mean[row] = rowTotal(mean[row]) * share, slant[row] = rowTotal(slant[row]) * share;
  SLIPWAY_UNROLL(chunk, Chunks) {
    const Broadcast<T> factor(gains, chunk);
    const Piece<T> piece = cotangent[chunk];
    emit(chunk, Piece<T>::of([&](int row, int value) {
           const float centred = fmaf(piece(row, value), factor[value], -mean[row]);
           return scales[row] * fmaf(standard[chunk](row, value), -slant[row], centred);
         }));
  }
}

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
