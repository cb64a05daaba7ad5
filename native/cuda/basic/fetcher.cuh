#pragma once

#include "cuda/basic/strided.cuh"

namespace slipway::cuda {

// A factor with the summed index as its columns: a, or b transposed. It is fetched in packs of four elements.
struct Factor : Matrices {
  bool downward;  // Whether a pack runs down a column.
  bool whole;     // Whether each pack is one aligned load.
};

// Carries a factor's next slab, of `side` rows, in the registers of 2 · side threads while the present one is
// multiplied. Whole packs of bfloat16 stay as they came, so that nothing waits for a load before it must.
template <class Mode, int side>
class Fetcher {
  using T = typename Mode::Sum;
  using Staged = typename Mode::Staged;
  static constexpr int kAcross = Mode::kDepth / 4, kPacks = kAcross / 2;
  // Between a thread's packs. Going down, a warp takes 16 rows at 8 depths.
  static constexpr int kRowsApart = 2 * side / kAcross, kDepthsApart = 8;

 public:
  __device__ Fetcher(const Factor& factor, int64_t index, int64_t top, int64_t depth)
      : factor_(factor),
        at_(offsetOf(factor.batch, index) + (top + row()) * factor.rowStride + (depth + k()) * factor.columnStride),
        rowsLeft_(std::min<int64_t>(side, factor.rows - top) - row()) {}

  // Fetches the next slab, of which `depth` columns exist. What lies outside the factor is zero.
  __device__ void fetch(int depth) {
    const bool downward = factor_.downward;
    const int64_t apart = downward ? kDepthsApart * factor_.columnStride : kRowsApart * factor_.rowStride;
    const int depthLeft = depth - k();
    const auto eachPack = [&](auto read) {
#pragma unroll
      for (int n = 0; n < kPacks; n++) {
        held_[n] = {};
        const bool inside =
            (downward ? 0 : n * kRowsApart) < rowsLeft_ && (downward ? n * kDepthsApart : 0) < depthLeft;
        if (inside) read(held_[n], at_ + n * apart);
      }
    };
    if (narrow()) {
      eachPack([&](Pack<T, 4>& pack, int64_t at) {
        const Pack<float, 2> bits = packAt<float, 2>(static_cast<__nv_bfloat16*>(factor_.batch.data) + at, 0);
        pack.at[0] = bits.at[0], pack.at[1] = bits.at[1];
      });
    } else if (factor_.whole) {
      eachPack([&](Pack<T, 4>& pack, int64_t at) { pack = packAt<T, 4>(factor_.batch.data, at); });
    } else {
      const int64_t stride = downward ? factor_.rowStride : factor_.columnStride;
      eachPack([&](Pack<T, 4>& pack, int64_t at) {
#pragma unroll
        for (int i = 0; i < 4; i++) {
          if (i < (downward ? rowsLeft_ : depthLeft)) pack.at[i] = element(at + i * stride);
        }
      });
    }
    at_ += Mode::kDepth * factor_.columnStride;
  }

  __device__ void stage(Staged* tile) const {
    Pack<Staged, 4> staged[kPacks];
    const auto convert = [&](auto valueOf) {
#pragma unroll
      for (int i = 0; i < 4 * kPacks; i++) staged[i / 4].at[i % 4] = valueOf(held_[i / 4], i % 4);
    };
    if (narrow()) {
      convert([](const Pack<T, 4>& pack, int i) -> Staged {
        const __nv_bfloat16 value = __ushort_as_bfloat16(__float_as_uint(pack.at[i / 2]) >> (i % 2 * 16));
        if constexpr (sizeof(Staged) == 2) {
          return value;
        } else {
          return __bfloat162float(value);
        }
      });
    } else {
      convert([](const Pack<T, 4>& pack, int i) { return Mode::round(pack.at[i]); });
    }
    tile += row() * Mode::kPitch + k();
    if (factor_.downward) {
#pragma unroll
      for (int i = 0; i < 4 * kPacks; i++) tile[i % 4 * Mode::kPitch + i / 4 * kDepthsApart] = staged[i / 4].at[i % 4];
    } else {
#pragma unroll
      for (int n = 0; n < kPacks; n++) packAt<Staged, 4>(tile, n * kRowsApart * Mode::kPitch) = staged[n];
    }
  }

 private:
  // Where the thread's first pack starts within a slab.
  __device__ int row() const { return factor_.downward ? threadIdx.x / 8 * 4 : threadIdx.x / kAcross; }
  __device__ int k() const { return factor_.downward ? threadIdx.x % 8 : threadIdx.x % kAcross * 4; }

  __device__ bool narrow() const { return sizeof(T) == 4 && factor_.whole && factor_.batch.dtype == DType::bfloat16; }

  __device__ T element(int64_t at) const {
    if constexpr (sizeof(T) == 8) {
      return static_cast<const T*>(factor_.batch.data)[at];
    } else {
      return load<float>(factor_.batch, at).at[0];
    }
  }

  const Factor& factor_;
  int64_t at_;
  int rowsLeft_;
  Pack<T, 4> held_[kPacks];
};

}  // namespace slipway::cuda
