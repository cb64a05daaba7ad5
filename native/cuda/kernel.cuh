// How a CUDA kernel is written. Every .cu file below native/cuda is compiled for sm_80, with PTX for later chips, and
// for sm_90a. Guard wgmma with `kHasWarpgroups`. New PTX goes in instructions.cuh, and in its twin in test/emulator.
#pragma once

#include <cuda_runtime.h>

#include "addon/dispatch.h"

namespace slipway::cuda {

// Fails, naming the step, unless the status is success.
void check(cudaError_t status, const char* step);

struct Context {
  cudaStream_t stream;
  int multiprocessors;
  int64_t sharedMemoryBytes;  // The most that a block can have.

  // Launches on the stream, raising the kernel's limit on dynamic shared memory if need be.
  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t sharedBytes, Arguments... arguments) const {
    if (grid.x == 0 || grid.y == 0 || grid.z == 0) return;
    allowSharedMemory(reinterpret_cast<const void*>(kernel), sharedBytes);
    kernel<<<grid, block, sharedBytes, stream>>>(arguments...);
  }

  void allowSharedMemory(const void* kernel, size_t bytes) const;
};

// A host function that puts one or more launches on the stream. It runs while the stream is being captured into a
// graph, so it must not allocate, synchronise or copy from the host. Working memory comes from the operation's
// `scratch`.
using Kernel = void (*)(const Dispatch&, const Context&);

bool registerKernel(const char* operation, Kernel kernel);

}  // namespace slipway::cuda

// SLIPWAY_CUDA_KERNEL(name, function) makes `function` the kernel of the operation `name`.
#define SLIPWAY_CUDA_KERNEL(operation, ...) \
  [[maybe_unused]] static const bool registered_##operation = ::slipway::cuda::registerKernel(#operation, __VA_ARGS__);
