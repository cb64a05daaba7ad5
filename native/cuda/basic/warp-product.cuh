// A warp's share of a matrix product, in four kinds of arithmetic. Both factors lie in shared memory with the summed
// index running fastest, and rows padded so that a warp's loads fall in different banks.
// Lane 4g + t holds sums[i][j][e] for row 8i + g and column 8j + 2t + e, which is how the tensor cores lay them out.
#pragma once

#include "cuda/basic/strided.cuh"

namespace slipway::cuda {

struct Float32 {
  using Sum = float;
  using Staged = float;
  static constexpr int kDepth = 32, kPitch = 36, kThreadsPerProcessor = 256;

  __device__ static float round(float value) { return value; }

  template <int rows>
  __device__ static void accumulate(float (&sums)[rows][4][2], float* a, float* b, int g, int t) {
#pragma unroll 2
    for (int k = 0; k < kDepth; k += 4) {
      Pack<float, 4> left[rows];
#pragma unroll
      for (int i = 0; i < rows; i++) left[i] = packAt<float, 4>(a, (8 * i + g) * kPitch + k);
#pragma unroll
      for (int j = 0; j < 8; j++) {
        const Pack<float, 4> right = packAt<float, 4>(b, (j / 2 * 8 + 2 * t + j % 2) * kPitch + k);
#pragma unroll
        for (int step = 0; step < 4 * rows; step++) {
          sums[step % rows][j / 2][j % 2] += left[step % rows].at[step / rows] * right.at[step / rows];
        }
      }
    }
  }
};

// Counted in 32-bit words, the TF32 and bfloat16 instructions take their operands alike.
template <bool bfloat16>
struct TensorCore {
  using Sum = float;
  using Staged = std::conditional_t<bfloat16, __nv_bfloat16, float>;
  static constexpr int kDepth = 32, kPitch = bfloat16 ? 40 : 36, kThreadsPerProcessor = 512;

  __device__ static Staged round(float value) {
    if constexpr (bfloat16) {
      return value;
    } else {
      return roundToTf32(value);
    }
  }

  template <int rows>
  __device__ static void accumulate(float (&sums)[rows][4][2], Staged* a, Staged* b, int g, int t) {
    constexpr int pitch = kPitch * sizeof(Staged) / 4, words = kDepth * sizeof(Staged) / 4;
#pragma unroll
    for (int k = 0; k < words; k += 8) {
      const auto pair = [&](Staged* tile, int block) {
        const uint32_t* at = reinterpret_cast<const uint32_t*>(tile) + (8 * block + g) * pitch + k + t;
        return uint2{at[0], at[4]};
      };
      const uint2 right[4] = {pair(b, 0), pair(b, 1), pair(b, 2), pair(b, 3)};
#pragma unroll
      for (int i = 0; i < rows; i += 2) {
        const uint2 upper = pair(a, i), lower = pair(a, i + 1);
#pragma unroll
        for (int j = 0; j < 4; j++) {
          float d[4] = {sums[i][j][0], sums[i][j][1], sums[i + 1][j][0], sums[i + 1][j][1]};
          warpMultiply<Staged>(d, {upper.x, lower.x, upper.y, lower.y}, right[j].x, right[j].y);
          sums[i][j][0] = d[0], sums[i][j][1] = d[1], sums[i + 1][j][0] = d[2], sums[i + 1][j][1] = d[3];
        }
      }
    }
  }
};

struct Float64 {
  using Sum = double;
  using Staged = double;
  static constexpr int kDepth = 16, kPitch = 20, kThreadsPerProcessor = 384;

  __device__ static double round(double value) { return value; }

  template <int rows>
  __device__ static void accumulate(double (&sums)[rows][4][2], double* a, double* b, int g, int t) {
#pragma unroll
    for (int k = 0; k < kDepth; k += 4) {
#pragma unroll
      for (int step = 0; step < 4 * rows; step++) {
        const int i = step / 4, j = step % 4;
        warpMultiply(sums[i][j], a[(8 * i + g) * kPitch + k + t], b[(8 * j + g) * kPitch + k + t]);
      }
    }
  }
};

}  // namespace slipway::cuda
