#include "cuda/mlp/wide-products.cuh"

namespace slipway::cuda::mlp {
namespace {

__global__ void __launch_bounds__(hopper::kThreads, 1) sumWide(const __grid_constant__ WideProducts products) {
  if constexpr (kHasWarpgroups)
    hopper::sumWideProducts(products, blockIdx.x);
  else
    __trap();
}

}  // namespace

WideProducts planWideProducts(Launch& launch, int rows, const OuterProduct* items, int count, int blocks,
                              std::vector<Partials>& partials) {
  constexpr int kPitch = WideProducts::kPartialFloats;
  WideProducts products{};
  products.count = count;
  products.tiles = ceilDiv(rows, kBoxSide);
  // A partial result costs as much as four tiles.
  products.splits = std::clamp<int>(blocks / (2 * count), 1, ceilDiv(products.tiles, 4));
  products.partials = static_cast<float*>(launch.take(size_t(count) * products.splits * kPitch * sizeof(float)));
  for (int i = 0; i < count; ++i) {
    products.cotangents[i] = describeBoxes(items[i].cotangent.data, rows, items[i].cotangent.width);
    products.inputs[i] = describeBoxes(items[i].input.data, rows, items[i].input.width);
    const float* first = products.partials + i * products.splits * kPitch;
    partials.push_back({first, products.splits, kPitch, kWidest, items[i].weight});
    partials.push_back({first + kWidest * kWidest, products.splits, kPitch, kWidest, items[i].bias});
  }
  return products;
}

void wideGradients(Launch& launch, int rows, const OuterProduct* items, int count, std::vector<Partials> partials) {
  const WideProducts products = planWideProducts(launch, rows, items, count, launch.multiprocessors, partials);
  launch.launch(sumWide, products.blocks(), hopper::kThreads, sizeof(hopper::ProductStages), products);
  addPartials(launch, partials.data(), partials.size());
}

}  // namespace slipway::cuda::mlp
