// Sums of rows by segment, in a fixed order.
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

constexpr int kThreads = 256;
// Most nodes of an icosahedral mesh have six neighbours.
constexpr int kLoadsInFlight = 6;
// A longer segment, such as the hundreds of edges of a polar node, is shared by the whole block.
constexpr int kLongSegment = 48;

struct Groupings {
  Segments items[2];
  int count;
};

// One 16-byte vector of a row, summed over rows.
template <class T>
struct VectorSum {
  static constexpr int kValues = 16 / sizeof(T);
  float values[kValues];

  SLIPWAY_INLINE void add(const uint4* column, int lanes, const int* order, int begin, int end, int step) {
    for (int first = begin; first < end; first += kLoadsInFlight * step) {
      int rows[kLoadsInFlight];
      uint4 loaded[kLoadsInFlight];
      SLIPWAY_UNROLL(i, kLoadsInFlight) {
        const int at = first + i * step;
        rows[i] = at >= end ? -1 : order ? order[at] : at;
      }
      SLIPWAY_UNROLL(i, kLoadsInFlight) loaded[i] = rows[i] < 0 ? uint4{} : column[int64_t(rows[i]) * lanes];
      SLIPWAY_UNROLL(i, kLoadsInFlight) {
        const uint32_t words[4] = {loaded[i].x, loaded[i].y, loaded[i].z, loaded[i].w};
        SLIPWAY_UNROLL(value, kValues) values[value] += unpackValue<T>(words, value);
      }
    }
  }

  SLIPWAY_INLINE uint4 packed() const {
    return {packWord<T>(values, 0), packWord<T>(values, 1), packWord<T>(values, 2), packWord<T>(values, 3)};
  }
};

// A group of lanes per segment. Two groupings advance together, so that the second finds the rows in the cache.
template <class T>
__global__ void __launch_bounds__(kThreads) sumSegments(Table rows, const __grid_constant__ Groupings groupings) {
  const Segments& segments = groupings.items[blockIdx.x % groupings.count];
  const int lanes = rows.width / VectorSum<T>::kValues, groups = kThreads / lanes;
  const int group = threadIdx.x / lanes, lane = threadIdx.x % lanes;
  const int firstSegment = (gridDim.x - 1 - blockIdx.x) / groupings.count * groups;
  const int present = min(groups, segments.count - firstSegment);
  const int* offsets = segments.offsets + firstSegment;
  const uint4* column = static_cast<const uint4*>(rows.data) + lane;

  const int begin = group < present ? offsets[group] : 0, end = group < present ? offsets[group + 1] : 0;
  const bool isLong = end - begin > kLongSegment;
  VectorSum<T> total{};
  if (!isLong) total.add(column, lanes, segments.order, begin, end, 1);
  if (__syncthreads_or(isLong)) {
    auto* shares = reinterpret_cast<VectorSum<T>*>(sharedMemory());
    for (int owner = 0; owner < present; ++owner) {
      if (offsets[owner + 1] - offsets[owner] <= kLongSegment) continue;
      VectorSum<T> share{};
      if (group < groups) share.add(column, lanes, segments.order, offsets[owner] + group, offsets[owner + 1], groups);
      shares[threadIdx.x] = share;
      __syncthreads();
      for (int other = 0; group == owner && other < groups; ++other) {
        SLIPWAY_UNROLL(i, VectorSum<T>::kValues) total.values[i] += shares[other * lanes + lane].values[i];
      }
      __syncthreads();
    }
  }
  if (group < present)
    static_cast<uint4*>(segments.sums.data)[int64_t(firstSegment + group) * lanes + lane] = total.packed();
}

}  // namespace

void sumRows(Launch& launch, Table rows, Segments first, Segments second) {
  Groupings groupings{};
  int most = 0;
  for (const Segments& segments : {first, second}) {
    if (!segments.sums.data) continue;
    groupings.items[groupings.count++] = segments;
    most = std::max(most, segments.count);
  }
  if (most == 0) return;
  const int groups = kThreads / (rows.width / (launch.bfloat16 ? 8 : 4));
  launch.launch(launch.bfloat16 ? sumSegments<Bfloat16> : sumSegments<float>, ceilDiv(most, groups) * groupings.count,
                kThreads, kThreads * sizeof(VectorSum<Bfloat16>), rows, groupings);
}

}  // namespace slipway::cuda::mlp
