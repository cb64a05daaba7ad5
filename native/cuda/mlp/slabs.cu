// Stages weights that are too wide for shared memory.
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

constexpr int D = 256;

struct Slabs {
  // At most three products of eight slabs.
  struct {
    Use use;
    int first;
  } items[24];
};

template <class T>
__global__ void fillSlabs(const __grid_constant__ Slabs slabs, char* memory) {
  using Slab = typename StreamedWeights<T, D>::Slab;
  const auto& [use, first] = slabs.items[blockIdx.x];
  const Slab slab{memory + blockIdx.x * Slab::kBytes};
  if (use.back)
    slab.fillTransposed(use.weight, first);
  else
    slab.fill(use.weight, first);
}

template <class T>
Supply stage(Launch& launch, const std::vector<Use>& sequence, int freeBytes) {
  using Stream = StreamedWeights<T, D>;
  Slabs slabs{};
  int count = 0;
  for (const Use& use : sequence) {
    for (int first = 0; first < (use.back ? use.weight.rows : use.weight.columns); first += Stream::kSlab) {
      slabs.items[count++] = {use, first};
    }
  }
  char* memory = static_cast<char*>(launch.take(count * Stream::kSlotBytes));
  launch.launch(fillSlabs<T>, count, 1024, 0, slabs, memory);
  return {Stream::kDeepRing * Stream::kSlotBytes <= freeBytes ? Stream::kDeepRing : Stream::kShallowRing, memory,
          count};
}

}  // namespace

Supply stageSlabs(Launch& launch, const std::vector<Use>& sequence, int freeBytes) {
  return (launch.bfloat16 ? stage<Bfloat16> : stage<float>)(launch, sequence, freeBytes);
}

}  // namespace slipway::cuda::mlp
