// Sums per destination, taken in the forward kernel while the rows are still on chip.
#pragma once

#include "cuda/mlp/rows.cuh"

namespace slipway::cuda::mlp {

// Each warp takes one run of whole segments, none of them empty. It turns its rows sideways through shared memory,
// eight at a time, so that a lane can add a few columns down the run.
template <class T, int D>
class RunningSums {
  static constexpr int kRowBytes = D * sizeof(T), kWords = kRowBytes < 128 ? 1 : kRowBytes / 128;
  static constexpr int kValues = kWords * 4 / sizeof(T);
  // Neighbouring rows fall in opposite halves of the banks.
  static constexpr int kPitch = kRowBytes | 64;

  struct alignas(4 * kWords) Slice {
    uint32_t words[kWords];
  };

 public:
  static constexpr int kWarpBytes = 8 * kPitch + 64;

  // Gives the warp its run.
  SLIPWAY_INLINE Walk start(const BlockForward& arguments) {
    const int rows = arguments.block.rows, warps = gridDim.x * blockDim.x / 32, inGroup = warpIndex() % 4;
    // Lanes 0 to 4 find the bounds of the four warps that work in step.
    const int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 128 * 4 + min(threadIdx.x % 32, 4u);
    const int segment = warp < warps ? arguments.sumIndex[int64_t(rows) * warp / warps] : arguments.segments.count;
    const int bound = arguments.segments.offsets[segment];
    int longest = 0;
    SLIPWAY_UNROLL(i, 4)
    longest = max(longest, __shfl_sync(kAllLanes, bound, i + 1) - __shfl_sync(kAllLanes, bound, i));
    segment_ = __shfl_sync(kAllLanes, segment, inGroup);
    const int first = __shfl_sync(kAllLanes, bound, inGroup);
    return {first, kWarpRows, first + longest, __shfl_sync(kAllLanes, bound, inGroup + 1)};
  }

  // For lanes 0 to 15, the segment of the row after theirs. Ask early, and pass it to `add`.
  static SLIPWAY_INLINE int lookAhead(const BlockForward& arguments, const Walk& walk, int tile) {
    const int row = tile + threadIdx.x % kWarpRows + 1;
    return arguments.sumIndex && row < walk.end ? arguments.sumIndex[row] : -1;
  }

  // Adds a tile's rows to the sums, and writes them too if they are wanted.
  SLIPWAY_INLINE void add(const BlockForward& arguments, const Walk& walk, int tile, int following,
                          const Piece<T> (&rows)[D / kChunk], char* memory) {
    const int lane = threadIdx.x % 32, width = arguments.block.width, count = walk.end - tile;
    const int previous = __shfl_sync(kAllLanes, following, lane - 1);
    const unsigned closing = __ballot_sync(kAllLanes, lane < count && following != (lane ? previous : segment_));
    const bool inside = lane * kValues < width;
    T* sum = static_cast<T*>(arguments.segments.sums.data) + int64_t(segment_) * width + lane * kValues;
    T* output = static_cast<T*>(arguments.output.data) + int64_t(tile) * width + lane * kValues;
    const int kept = inside && arguments.output.data ? count : 0;
    segment_ = __shfl_sync(kAllLanes, following, kWarpRows - 1);
    SLIPWAY_UNROLL(half, 2) {
      __syncwarp();
      SLIPWAY_UNROLL(chunk, D / kChunk) SLIPWAY_UNROLL(part, sizeof(T) / 2) {
        const int column = chunk * kChunk + columnOf<T>(laneQuarter(), 4 * part);
        storeVector(memory + laneRow() * kPitch + column * sizeof(T), rows[chunk].words[half] + 4 * part);
      }
      __syncwarp();
      Slice slices[8];
      SLIPWAY_UNROLL(i, 8) slices[i] = reinterpret_cast<const Slice*>(memory + i * kPitch)[lane];
      SLIPWAY_UNROLL(i, 8) {
        const int row = 8 * half + i;
        if (row < kept) storeStreaming<kWords>(output + row * width, slices[i].words);
        SLIPWAY_UNROLL(value, kValues) totals_[value] += unpackValue<T>(slices[i].words, value);
        if (closing >> row & 1) {
          Slice total;
          SLIPWAY_UNROLL(word, kWords) total.words[word] = packWord<T>(totals_, word);
          if (inside) *reinterpret_cast<Slice*>(sum) = total;
          sum += width;
          SLIPWAY_UNROLL(value, kValues) totals_[value] = 0;
        }
      }
    }
  }

 private:
  // The segment of the next tile's first row, and what its earlier rows came to.
  int segment_;
  float totals_[kValues] = {};
};

}  // namespace slipway::cuda::mlp
