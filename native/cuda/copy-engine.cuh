// Hopper's bulk copies to shared memory, and the signals that go with them. test/emulator has a twin of this file.
#pragma once

#include <cuda.h>

#include "cuda/instructions.cuh"
#include "cuda/kernel.cuh"

namespace slipway::cuda {

// A box is 64 rows of 64 bfloat16 columns. In shared memory, vector v of row r lies at place v ^ r % 8 of that row.
constexpr int kBoxSide = 64, kBoxBytes = 2 * kBoxSide * kBoxSide;
using Boxes = CUtensorMap;

// A table of bfloat16, outside which boxes read as zero. The module finds the driver's function without linking it.
inline Boxes describeBoxes(void* data, int rows, int width) {
  void* encode;
#if CUDART_VERSION >= 13000
  check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault), "being asked");
#else
  check(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &encode, cudaEnableDefault), "being asked");
#endif
  const cuuint64_t sizes[] = {cuuint64_t(width), cuuint64_t(rows)}, pitch = 2 * width;
  const cuuint32_t box[] = {kBoxSide, kBoxSide}, steps[] = {1, 1};
  Boxes boxes;
  if (reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
          &boxes, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, data, sizes, &pitch, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
          CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)) {
    fail("The GPU's copy engine cannot read a table of " + std::to_string(rows) + " rows.");
  }
  return boxes;
}

// A barrier in shared memory whose phase ends when the bytes that were announced for it have arrived.
struct Delivery {
  uint64_t state;

  // Follow with `publishShared`.
  SLIPWAY_INLINE void prepare() { asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(address()) : "memory"); }

  SLIPWAY_INLINE void announce(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address()), "r"(bytes) : "memory");
  }

  SLIPWAY_INLINE void copy(uint32_t target, const void* source, int bytes) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(target),
        "l"(source), "r"(bytes), "r"(address())
        : "memory");
  }

  SLIPWAY_INLINE void copyBox(uint32_t target, const Boxes& boxes, int row, int column) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
            target),
        "l"(&boxes), "r"(column), "r"(row), "r"(address())
        : "memory");
  }

  // Phases count from 0. Only the one under way and the one before it can be told apart.
  SLIPWAY_INLINE void await(unsigned phase) {
    asm volatile(
        "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared.b64 ended, [%0], %1; @!ended bra again; }" ::"r"(
            address()),
        "r"(phase % 2)
        : "memory");
  }

 private:
  SLIPWAY_INLINE uint32_t address() { return sharedAddress(&state); }
};

// Adds one to a counter in device memory, after all that the warp has stored.
SLIPWAY_INLINE void countStores(unsigned* counter) {
  __syncwarp();
  if (threadIdx.x % 32 == 0) asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
  __syncwarp();
}

// Waits until this thread's bulk copies would see the stores of that many warps.
SLIPWAY_INLINE void awaitStores(const unsigned* counter, unsigned warps) {
  unsigned counted;
  do {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(counted) : "l"(counter) : "memory");
  } while (counted < warps);
  asm volatile("fence.proxy.async.global;" ::: "memory");
}

}  // namespace slipway::cuda
