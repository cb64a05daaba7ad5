// Chooses a kernel's instance, and launches it with one wave of blocks that stride over tiles of rows.
#pragma once

#include <algorithm>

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

// A warp takes 16 rows of each tile.
SLIPWAY_INLINE bool tileExists(int tile, int rows) { return tile * (blockDim.x / 2) < rows; }

template <class T, int D>
struct TileGrid {
  int blocks, sharedBytes;
  bool resident;

  TileGrid(const Launch& launch, Occupancy occupancy, int rows, int weights, int otherBytes)
      : blocks(std::min<int>(ceilDiv(rows, occupancy.threads / 2), launch.multiprocessors * occupancy.blocks)),
        resident(Weights<T, D>::fit(weights, launch.sharedMemoryBytes - otherBytes)) {
    sharedBytes = otherBytes + (resident ? weights : 1) * Weights<T, D>::kSlotBytes;
  }
};

}  // namespace slipway::cuda::mlp
