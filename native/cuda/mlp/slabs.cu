// Stages weights that are too wide for shared memory.
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

constexpr int D = 256;

struct Slabs {
  // A block's backward pass has the most: six products of eight slabs.
  struct {
    Use use;
    int first;
  } items[48];
};

template <class T>
__global__ void fillSlabs(const __grid_constant__ Slabs slabs, char* memory) {
  using Stream = StreamedWeights<T, D>;
  const auto& [use, first] = slabs.items[blockIdx.x];
  memory += blockIdx.x * Stream::kSlotBytes;
  if (use.back)
    typename Stream::template Slab<true>{memory}.fill(use.weight, first, 0);
  else
    typename Stream::template Slab<false>{memory}.fill(use.weight, 0, first);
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
  launch.launch(fillSlabs<T>, count, 256, 0, slabs, memory);
  return {Stream::kDeepRing * Stream::kSlotBytes <= freeBytes ? Stream::kDeepRing : Stream::kShallowRing, memory,
          count};
}

}  // namespace

Supply stageSlabs(Launch& launch, const std::vector<Use>& sequence, int freeBytes) {
  return (launch.bfloat16 ? stage<Bfloat16> : stage<float>)(launch, sequence, freeBytes);
}

}  // namespace slipway::cuda::mlp
