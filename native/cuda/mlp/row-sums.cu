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

struct Range {
  int begin, end;

  SLIPWAY_INLINE bool isLong() const { return end - begin > kLongSegment; }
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

// A group of lanes per segment. A block's segments lie far apart, because long ones come in clusters. Two groupings
// advance together, so that the second finds the rows in the cache.
template <class T>
__global__ void __launch_bounds__(kThreads) sumSegments(Table rows, const __grid_constant__ Groupings groupings) {
  const Segments& segments = groupings.items[blockIdx.x % groupings.count];
  const int lanes = rows.width / VectorSum<T>::kValues, groups = kThreads / lanes;
  const int group = threadIdx.x / lanes, lane = threadIdx.x % lanes;
  const uint4* column = static_cast<const uint4*>(rows.data) + lane;
  const int block = blockIdx.x / groupings.count, spacing = (segments.count + groups - 1) / groups;
  if (block >= spacing) return;
  const auto segmentOf = [&](int owner) { return (owner + 1) * spacing - 1 - block; };
  const auto rangeOf = [&](int owner) {
    const int segment = segmentOf(owner);
    const bool exists = owner < groups && segment < segments.count;
    return exists ? Range{segments.offsets[segment], segments.offsets[segment + 1]} : Range{};
  };

  const Range own = rangeOf(group);
  VectorSum<T> total{};
  if (!own.isLong()) total.add(column, lanes, segments.order, own.begin, own.end, 1);
  if (__syncthreads_or(own.isLong())) {
    auto* shares = reinterpret_cast<VectorSum<T>*>(sharedMemory());
    for (int owner = 0; owner < groups; ++owner) {
      const Range range = rangeOf(owner);
      if (!range.isLong()) continue;
      VectorSum<T> share{};
      if (group < groups) share.add(column, lanes, segments.order, range.begin + group, range.end, groups);
      shares[threadIdx.x] = share;
      __syncthreads();
      for (int other = 0; group == owner && other < groups; ++other) {
        SLIPWAY_UNROLL(i, VectorSum<T>::kValues) total.values[i] += shares[other * lanes + lane].values[i];
      }
      __syncthreads();
    }
  }
  if (group < groups && segmentOf(group) < segments.count) {
    static_cast<uint4*>(segments.sums.data)[int64_t(segmentOf(group)) * lanes + lane] = total.packed();
  }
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
