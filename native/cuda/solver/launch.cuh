// The solver's kernels, by the size of a block, and how they are launched.
#pragma once

#include <cstdlib>
#include "cuda/kernel.cuh"
#include "cuda/solver/columns.cuh"

namespace slipway::cuda {

// Blocks in registers. Several levels are walked by one thread block for each system.
constexpr int kMaxSmallFactor = 8, kMaxSmallSubstitution = 32;
template <class T>
void launchSmallFactor(const std::vector<Level<T>>& levels, const Context& context);
template <class T>
void launchSmallSubstitution(Pass pass, const std::vector<Level<T>>& levels, const Context& context);

// A thread block for each chain. The first gives false if a block row does not fit in shared memory.
template <class T>
bool launchMediumFactor(const Level<T>& level, const Context& context);
template <class T>
void launchLargeFactor(const Level<T>& level, const Context& context);
template <class T>
void launchLargeSubstitution(Pass pass, const Level<T>& level, const Context& context);

// Most levels are over in microseconds. On Hopper, a kernel therefore starts while the one before it still runs, and
// calls `awaitPreviousKernel` before it touches global memory.
template <class Argument>
void launchEarly(const Context& context, void (*kernel)(Argument), int64_t grid, int threads, size_t sharedBytes,
                 const Argument& argument) {
  if (grid >= INT32_MAX) fail("The solver has too many chains and right-hand sides for one launch.");
  cudaFuncAttributes compiled;
  const void* const address = reinterpret_cast<const void*>(kernel);
  check(cudaFuncGetAttributes(&compiled, address), "loading a kernel");
  const unsigned waits = compiled.ptxVersion >= 90;
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t configuration{dim3(grid), dim3(threads), sharedBytes, context.stream, &early, waits};
  context.allowSharedMemory(address, sharedBytes);
  check(cudaLaunchKernelEx(&configuration, kernel, argument), "launching the solver");
}

}  // namespace slipway::cuda
