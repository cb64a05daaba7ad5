// Chooses a kernel's instance, and launches it with one wave of blocks that stride over tiles of rows.
#pragma once

#include <algorithm>
#include <vector>

#include "cuda/mlp/weights.cuh"

namespace slipway::cuda::mlp {

template <class Element, int Width>
struct Instance {
  using T = Element;
  static constexpr int D = Width;
};

// Calls `function` with the narrowest instance that holds `width` columns; the rest of a tile is zeros.
template <class Function>
void withInstance(const Launch& launch, int width, Function function) {
  const auto withElement = [&](auto element) {
    using T = decltype(element);
    if (width <= 32)
      function(Instance<T, 32>{});
    else if (width <= 64)
      function(Instance<T, 64>{});
    else if (width <= 128)
      function(Instance<T, 128>{});
    else
      function(Instance<T, 256>{});
  };
  if (launch.bfloat16)
    withElement(Bfloat16{});
  else
    withElement(float{});
}

// A block's threads, and how many blocks share a multiprocessor: together they set the registers a thread may use.
struct Occupancy {
  int threads, blocks;
};

template <class T, int D>
constexpr Occupancy kForwardOccupancy = D <= 64                      ? Occupancy{256, 2}
                                        : D == 128 && kIsBfloat16<T> ? Occupancy{384, 1}
                                                                     : Occupancy{256, 1};

// One product in a tile's sequence.
struct Use {
  Matrix weight;
  bool back;
  // Whether it has slabs of zeros for the columns that it lacks.
  bool padded = false;
};

struct Counters {
  unsigned* data;
  int count;
};

// Stages the weights of a sequence in device memory, for `StreamedWeights`. The same launch sets the counters to zero.
Supply stageSlabs(Launch& launch, const std::vector<Use>& sequence, int freeBytes, Counters counters = {});

inline int blocksFor(const Launch& launch, Occupancy occupancy, int rows) {
  return std::min<int>(ceilDiv(rows, kGroupRows), launch.multiprocessors * occupancy.blocks);
}

// A block's shared memory: `otherBytes`, then the weights.
template <class T, int D>
struct SharedPlan {
  int bytes;
  Supply supply{};

  SharedPlan(Launch& launch, int weights, const std::vector<Use>& sequence, int otherBytes) {
    const int freeBytes = launch.sharedMemoryBytes - otherBytes;
    if (D > kWidestResident)
      supply = stageSlabs(launch, sequence, freeBytes);
    else if (weights * Weights<T, D>::kSlotBytes <= freeBytes)
      supply.slots = weights;
    const bool delivered = D > kWidestResident && launch.hopper;
    bytes =
        otherBytes + (delivered ? DeliveredSlabs<T>::kBytes : std::max(supply.slots, 1) * Weights<T, D>::kSlotBytes);
  }
};

// The products of a block's hidden layer, in order.
inline std::vector<Use> hiddenSequence(const Block& block) {
  std::vector<Use> sequence;
  for (int term = 0; term < block.terms; ++term) sequence.push_back({block.weights[term], false});
  return sequence;
}

}  // namespace slipway::cuda::mlp
