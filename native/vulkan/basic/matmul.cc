#include <algorithm>

#include "vulkan/kernel.h"

namespace slipway::vulkan {
namespace {

// As in shaders/matmul.comp, whose float64 panels are half as deep.
constexpr int64_t kTile = 64, kDepth = 16;

const Registration matmul({"matmul"}, [](const Dispatch& dispatch, const DeviceInfo&) {
  const Operand& out = dispatch.outputs[0];
  std::vector<Operand> operands = dispatch.inputs;
  operands.push_back(out);
  const std::vector<View> views = asItems(operands, std::vector<int>(operands.size(), 2));
  const int64_t m = out.extent(-2), n = out.extent(-1), k = operands[0].extent(-1);
  const bool adds = dispatch.inputs.size() == 3;
  Launch launch{.variant = adds,
                .scalars = {dispatch.number("alpha"), adds ? dispatch.number("beta") : 0},
                .inputs = {views.begin(), views.end() - 1},
                .outputs = {views.back()}};

  // Small blocks and vectors would leave most of a tile idle.
  if (std::min(m, kTile) * std::min(n, kTile) <= kTile * kTile / 16 && k <= 1024) {
    launch.shader = "dots";
    launch.groups = ceilDiv(out.size(), kGroupSize);
    launch.sizes = {m, n, k, out.size()};
    return launch;
  }
  const int64_t tiles = views[0].items.size() * ceilDiv(m, kTile) * ceilDiv(n, kTile);
  const int64_t splits = splitsFor(tiles, k, 512);
  launch.shader = "matmul";
  launch.groups = tiles * splits;
  launch.sizes = {m, n, k, splits, roundUp(ceilDiv(k, splits), kDepth)};
  launch.partials = splits > 1 ? launch.groups * kTile * kTile : 0;
  launch.tickets = splits > 1 ? tiles : 0;
  launch.iterations = k / splits;
  return launch;
});

}  // namespace
}  // namespace slipway::vulkan
