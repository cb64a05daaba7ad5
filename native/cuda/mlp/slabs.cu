// Stages weights that are too wide for shared memory.
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

struct Slabs {
  // At most six products of eight slabs.
  struct {
    Use use;
    int first;
  } items[48];
};

template <class T>
__global__ void fillSlabs(const __grid_constant__ Slabs slabs, char* memory, Counters counters) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < counters.count; i += gridDim.x * blockDim.x)
    counters.data[i] = 0;
  const auto& [use, first] = slabs.items[blockIdx.x];
  const Slab<T> slab{memory + blockIdx.x * kSlabBytes};
  if (use.back)
    slab.fillTransposed(use.weight, first);
  else
    slab.fill(use.weight, first);
}

template <class T>
Supply stage(Launch& launch, const std::vector<Use>& sequence, int freeBytes, Counters counters) {
  Slabs slabs{};
  int count = 0;
  for (const Use& use : sequence) {
    const int depth = use.padded ? kWidest : use.back ? use.weight.rows : use.weight.columns;
    for (int first = 0; first < depth; first += kSlabInputs<T>) {
      slabs.items[count++] = {use, first};
    }
  }
  char* memory = static_cast<char*>(launch.take(count * kSlabBytes));
  launch.launch(fillSlabs<T>, count, 1024, 0, slabs, memory, counters);
  const bool roomy = CopiedSlabs::kDeepRing * kSlabBytes <= freeBytes;
  return {roomy ? CopiedSlabs::kDeepRing : CopiedSlabs::kShallowRing, memory, count,
          0xffffffff / std::max(count, 2) + 1};
}

}  // namespace

Supply stageSlabs(Launch& launch, const std::vector<Use>& sequence, int freeBytes, Counters counters) {
  return (launch.bfloat16 ? stage<Bfloat16> : stage<float>)(launch, sequence, freeBytes, counters);
}

}  // namespace slipway::cuda::mlp
