// A weight in the form that tensor cores read, and the product of a warp's rows with it.
#pragma once

#include "cuda/mlp/rows.cuh"

namespace slipway::cuda::mlp {

// Describes an unswizzled operand in shared memory by the bytes between its 8 x 16-byte cores.
SLIPWAY_INLINE uint64_t describeOperand(uint32_t address, uint32_t innerBytes, uint32_t outerBytes) {
  return (address >> 4 | innerBytes >> 4 << 16) | uint64_t(outerBytes >> 4) << 32;
}

// An Outputs x Inputs part of a weight, as cores of 8 outputs x 16 bytes: what both ldmatrix and wgmma read.
template <class T, int Outputs, int Inputs>
struct Staged {
  // TF32 has no transposing load, and its word-by-word replacement needs neighbouring cores in different banks.
  // Slabs, which are not square, never go back.
  static constexpr int kCoreBytes = kIsBfloat16<T> || Outputs != Inputs ? 128 : 144;
  static constexpr int kBandBytes = Inputs * sizeof(T) / 16 * kCoreBytes;
  static constexpr int kBytes = Outputs / 8 * kBandBytes;
  static constexpr int kWords = Piece<T>::kWords;
  char* memory;

  // Each warp loads `Batch` bands before it stores any.
  template <int Batch = (Inputs <= 128 && Outputs > 64 ? 2 : 1)>
  SLIPWAY_INLINE void fill(const Matrix& weight, int firstInput = 0) const {
    const int warps = blockDim.x / 32;
#pragma unroll 1
    for (int band = threadIdx.x / 32; band < Outputs / 8; band += Batch * warps) {
      Band loaded[Batch];
      SLIPWAY_UNROLL(i, Batch) loadBand(loaded[i], weight, band + i * warps, firstInput);
      SLIPWAY_UNROLL(i, Batch) if (band + i * warps < Outputs / 8) storeBand(loaded[i], band + i * warps);
    }
  }

  // The same for the weight's transpose, a value at a time.
  SLIPWAY_INLINE void fillTransposed(const Matrix& weight, int firstInput) const {
    for (int band = threadIdx.x / 32; band < Outputs / 8; band += blockDim.x / 32) {
      Band loaded;
      SLIPWAY_UNROLL(chunk, Inputs / kChunk) SLIPWAY_UNROLL(value, 8) {
        const int row = firstInput + chunk * kChunk + columnOf<T>(laneQuarter(), value),
                  column = columnInCore<T>(band, laneRow());
        loaded[chunk][value] = __float_as_uint(
            row < weight.rows && column < weight.columns ? weight.data[row * weight.stride + column] : 0.0f);
      }
      storeBand(loaded, band);
    }
  }

  // sums += rows weight^T, or rows weight when going `Back`.
  template <bool Back, int D, int Chunks>
  SLIPWAY_INLINE void multiply(Sums<D>& sums, const Piece<T> (&rows)[Chunks]) const {
    uint32_t operands[Chunks * kWords / 2][4];
    toOperands(rows, operands);
    if constexpr (Back && !kIsBfloat16<T>)
      multiplyByWords(sums, operands);
    else if constexpr (kHasWarpgroups && D % 64 == 0)
      multiplyByWarpgroup<Back>(sums, operands);
    else
      multiplyByWarp<Back>(sums, operands);
  }

  template <int Chunks, int Steps>
  static SLIPWAY_INLINE void toOperands(const Piece<T> (&rows)[Chunks], uint32_t (&operands)[Steps][4]) {
    SLIPWAY_UNROLL(step, Steps) SLIPWAY_UNROLL(i, 4) {
      const int word = 2 * step + i / 2;
      operands[step][i] = roundOperand<T>(rows[word / kWords].words[i % 2][word % kWords]);
    }
  }

  // The right operand of one step of a product, from that core of its columns on.
  template <bool Back>
  static SLIPWAY_INLINE uint64_t operand(uint32_t address, int step, int core = 0) {
    constexpr int kInner = Back ? kBandBytes : kCoreBytes, kOuter = Back ? kCoreBytes : kBandBytes;
    return describeOperand(address, kInner, kOuter) + (2 * step * kInner + core * kOuter) / 16;
  }

 private:
  using Band = uint32_t[Inputs / kChunk][8];

  static SLIPWAY_INLINE void loadBand(Band& loaded, const Matrix& weight, int band, int firstInput) {
    const int output = columnInCore<T>(band, laneRow());
    const float *row = weight.data + output * weight.stride + firstInput, *zeros = reinterpret_cast<float*>(zeroRow);
    const int columns = band < Outputs / 8 && output < weight.rows ? weight.columns - firstInput : 0;
    if (weight.columns <= kNarrow) {
      SLIPWAY_UNROLL(chunk, Inputs / kChunk) SLIPWAY_UNROLL(value, 8) loaded[chunk][value] = 0;
      SLIPWAY_UNROLL(i, kNarrow) loaded[0][i] = __float_as_uint((laneQuarter() == 0 && i < columns ? row : zeros)[i]);
      return;
    }
    SLIPWAY_UNROLL(chunk, Inputs / kChunk) SLIPWAY_UNROLL(part, 2) {
      const int column = chunk * kChunk + columnOf<T>(laneQuarter(), 4 * part);
      loadVector(loaded[chunk] + 4 * part, (column < columns ? row : zeros) + column);
    }
  }

  SLIPWAY_INLINE void storeBand(const Band& loaded, int band) const {
    SLIPWAY_UNROLL(chunk, Inputs / kChunk) {
      float values[8];
      SLIPWAY_UNROLL(value, 8) values[value] = __uint_as_float(loaded[chunk][value]);
      SLIPWAY_UNROLL(word, kWords) {
        char* core = memory + band * kBandBytes + (chunk * kWords + word) * kCoreBytes;
        reinterpret_cast<uint32_t*>(core)[threadIdx.x % 32] = roundOperand<T>(packWord<T>(values, word));
      }
    }
  }

  template <bool Back, int D, int Steps>
  SLIPWAY_INLINE void multiplyByWarpgroup(Sums<D>& sums, uint32_t (&operands)[Steps][4]) const {
    pin(operands);
    pin(sums.values);
    beginProducts();
    SLIPWAY_UNROLL(step, Steps) SLIPWAY_UNROLL(part, D / 64) {
      warpgroupMultiply<T, Back>(sums.values + 32 * part, operands[step],
                                 operand<Back>(sharedAddress(memory), step, 8 * part));
    }
    commitProducts();
    awaitProducts();
    pin(sums.values);
  }

  template <bool Back, int D, int Steps>
  SLIPWAY_INLINE void multiplyByWarp(Sums<D>& sums, const uint32_t (&operands)[Steps][4]) const {
    constexpr int kInner = Back ? kBandBytes : kCoreBytes, kOuter = Back ? kCoreBytes : kBandBytes;
    const int lane = threadIdx.x % 32;
    const uint32_t first = sharedAddress(memory) + lane % 8 * 16 + lane / 8 % 2 * kInner + lane / 16 * kOuter;
    SLIPWAY_UNROLL(step, Steps) SLIPWAY_UNROLL(pair, D / 16) {
      uint32_t weight[4];
      loadMatrices<Back>(weight, first + 2 * step * kInner + 2 * pair * kOuter);
      warpMultiply<T>(sums.values + 8 * pair, operands[step], weight[0], weight[1]);
      warpMultiply<T>(sums.values + 8 * pair + 4, operands[step], weight[2], weight[3]);
    }
  }

  template <int D, int Steps>
  SLIPWAY_INLINE void multiplyByWords(Sums<D>& sums, const uint32_t (&operands)[Steps][4]) const {
    const char* first = memory + laneRow() % 2 * kCoreBytes + laneQuarter() * 32 + laneRow() / 2 * 4;
    SLIPWAY_UNROLL(step, Steps) SLIPWAY_UNROLL(tile, D / 8) {
      const auto* weight = reinterpret_cast<const uint32_t*>(first + step * kBandBytes + 2 * tile * kCoreBytes);
      warpMultiply<T>(sums.values + 4 * tile, operands[step], weight[0], weight[4]);
    }
  }
};

}  // namespace slipway::cuda::mlp
