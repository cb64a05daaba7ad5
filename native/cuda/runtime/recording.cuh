#pragma once

#include <map>
#include <memory>

#include "addon/backend.h"
#include "cuda/kernel.cuh"

namespace slipway::cuda {

std::map<std::string, Kernel>& kernels();

// Records a schedule as a CUDA graph.
std::unique_ptr<Recording> recordGraph(const Schedule& schedule, const Context& context, int ordinal);

// Owns a stream, event or graph.
template <class Handle, cudaError_t (*destroy)(Handle)>
struct Owned {
  Handle handle = nullptr;

  Owned() = default;
  Owned(Owned&& other) noexcept { std::swap(handle, other.handle); }
  ~Owned() {
    if (handle) destroy(handle);
  }
  operator Handle() const { return handle; }
};

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

}  // namespace slipway::cuda
