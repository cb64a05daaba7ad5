// Weight gradients of 136 to 256 bfloat16 columns on Hopper. A block's registers hold half of one, and the copy engine
// brings it the rows in tiles of 64. The two halves are neighbours, so that the second finds the input in the cache.
#pragma once

#include <vector>

#include "cuda/mlp/hopper.cuh"

namespace slipway::cuda::mlp {

struct WideProducts {
  // A partial result: the weight's gradient followed by the bias's.
  static constexpr int kPartialFloats = (kWidest + 1) * kWidest;

  Boxes cotangents[kMaxTerms + 1], inputs[kMaxTerms + 1];
  // If the rows are being made in the same launch: for each tile, how many of its four warps have stored theirs.
  const unsigned* stored[kMaxTerms + 1];
  float* partials;
  // Split s of a product sums the tiles s, s + splits and so on.
  int count, splits, tiles;

  int blocks() const { return 2 * count * splits; }
};

// Uses at most `blocks` blocks, unless that is under two for each product. Appends what is left to add up.
WideProducts planWideProducts(Launch& launch, int rows, const OuterProduct* products, int count, int blocks,
                              std::vector<Partials>& partials);

namespace hopper {

struct ProductStages {
  static constexpr int kSlots = 4;
  struct {
    char cotangent[2][kBoxBytes], input[kWidest / kBoxSide][kBoxBytes];
  } slots[kSlots];
  Ones ones;
  Ring<kSlots> ring;
};

// One step of 16 rows down boxes that lie side by side.
SLIPWAY_INLINE uint64_t boxOperand(const char* boxes, int step) {
  constexpr uint64_t kSwizzled = uint64_t{1} << 62;
  constexpr int kBandBytes = kBoxBytes / 8;
  return (describeOperand(sharedAddress(boxes), kBoxBytes, kBandBytes) | kSwizzled) + 2 * step * kBandBytes / 16;
}

SLIPWAY_INLINE void sumWideProducts(const WideProducts& products, int block) {
  auto& shared = *sharedMemory<ProductStages>();
  constexpr int kSlots = ProductStages::kSlots;
  const int item = block / 2 % products.count, split = block / 2 / products.count, top = block % 2 * 2 * kBoxSide;
  const int length = (products.tiles - split + products.splits - 1) / products.splits, half = warpIndex() / 4;
  const auto request = [&](int position, Delivery& delivery) {
    // Of an earlier launch's rows, the last are still in the cache.
    const int tile = split + (products.stored[item] ? position : length - 1 - position) * products.splits;
    if (products.stored[item]) awaitStores(products.stored[item] + tile, 4);
    auto& slot = shared.slots[position % kSlots];
    delivery.announce(sizeof slot);
    SLIPWAY_UNROLL(i, 2) {
      delivery.copyBox(sharedAddress(slot.cotangent[i]), products.cotangents[item], tile * kBoxSide,
                       top + i * kBoxSide);
    }
    SLIPWAY_UNROLL(i, kWidest / kBoxSide) {
      delivery.copyBox(sharedAddress(slot.input[i]), products.inputs[item], tile * kBoxSide, i * kBoxSide);
    }
  };
  shared.ones.fill();
  shared.ring.start(length, request);

  float sums[kWidest / 2] = {}, biases[4] = {};
  pin(sums), pin(biases);
  for (int position = 0; position < length; ++position) {
    const auto& slot = shared.slots[position % kSlots];
    shared.ring.await(position);
    beginProducts();
    SLIPWAY_UNROLL(step, kBoxSide / 16) {
      warpgroupMultiply<true, true>(sums, boxOperand(slot.cotangent[half], step), boxOperand(slot.input[0], step));
    }
    SLIPWAY_UNROLL(step, kBoxSide / 16) {
      warpgroupMultiply<true, false>(biases, boxOperand(slot.cotangent[half], step), shared.ones.operand(0));
    }
    commitProducts();
    awaitProducts<1>();
    if (position > 0) shared.ring.leave(position - 1, request);
  }
  awaitProducts();
  pin(sums), pin(biases);

  float* partial = products.partials + (item * products.splits + split) * WideProducts::kPartialFloats;
  SLIPWAY_UNROLL(row, 2) {
    const int output = top + threadIdx.x / 32 * kWarpRows + 8 * row + laneRow();
    SLIPWAY_UNROLL(core, kWidest / 8) {
      *reinterpret_cast<float2*>(partial + output * kWidest + 8 * core + 2 * laneQuarter()) =
          float2{sums[4 * core + 2 * row], sums[4 * core + 2 * row + 1]};
    }
    if (laneQuarter() == 0) partial[kWidest * kWidest + output] = biases[2 * row];
  }
}

}  // namespace hopper
}  // namespace slipway::cuda::mlp
