// The host's twin of native/cuda/copy-engine.cuh.
#pragma once

#include <cstring>

#include "cuda/instructions.cuh"
#include "deliveries.h"

namespace slipway::cuda {

constexpr int kBoxSide = 64, kBoxBytes = 2 * kBoxSide * kBoxSide;

struct Boxes {
  const uint16_t* data;
  int rows, width;
};

inline Boxes describeBoxes(void* data, int rows, int width) {
  if (!data || (reinterpret_cast<uintptr_t>(data) | 2 * width) % 16) emulator::fault("a table is misaligned");
  return {static_cast<uint16_t*>(data), rows, width};
}

struct Delivery {
  uint64_t state;

  void prepare() { emulator::prepareDelivery(sharedAddress(this)); }
  void announce(int bytes) { emulator::announceDelivery(sharedAddress(this), bytes); }

  void copy(uint32_t target, const void* source, int bytes) {
    if ((reinterpret_cast<uintptr_t>(source) | target | bytes) % 16) emulator::fault("a bulk copy is misaligned");
    emulator::startDelivery(sharedAddress(this), target, source, bytes);
  }

  void copyBox(uint32_t target, const Boxes& boxes, int top, int left) {
    if (target % 1024) emulator::fault("a box is misaligned");
    alignas(16) uint16_t box[kBoxSide][kBoxSide] = {};
    for (int row = 0; row < min(kBoxSide, boxes.rows - top); row++) {
      for (int column = 0; column < min(kBoxSide, boxes.width - left); column++) {
        box[row][column ^ row % 8 * 8] = boxes.data[int64_t{top + row} * boxes.width + left + column];
      }
    }
    copy(target, box, sizeof box);
  }

  void await(unsigned phase, Site site = Site::current()) {
    if (!emulator::omitted(site)) emulator::awaitDelivery(sharedAddress(this), phase % 2);
  }
};

inline void countStores(unsigned* counter) {
  __syncwarp();
  if (threadIdx.x % 32 == 0) ++*counter;
}

// Blocks run one at a time, so what is not there yet never will be.
inline void awaitStores(const unsigned* counter, unsigned warps) {
  if (*counter != warps) emulator::fault("a block waits for stores that were not counted");
}

}  // namespace slipway::cuda
