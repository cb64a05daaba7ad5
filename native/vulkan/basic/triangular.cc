#include "vulkan/kernel.h"

namespace slipway::vulkan {
namespace {

const Registration cholesky({"cholesky"}, [](const Dispatch& dispatch, const DeviceInfo&) {
  const std::vector<View> views = asItems({dispatch.inputs[0], dispatch.outputs[0], dispatch.outputs[1]}, {2, 2, 0});
  const int64_t n = dispatch.inputs[0].extent(-1), matrices = views[0].items.size();
  const int64_t lanes = lanesFor(n, kGroupSize);
  return Launch{.shader = "cholesky",
                .groups = ceilDiv(matrices * lanes, kGroupSize),
                .sizes = {n, matrices, lanes},
                .inputs = {views[0]},
                .outputs = {views[1], views[2]},
                .iterations = n * (n / 2 + 4) * ceilDiv(n, lanes)};
});

const Registration triangularSolve({"triangularSolve"}, [](const Dispatch& dispatch, const DeviceInfo&) {
  const Operand& x = dispatch.outputs[0];
  const std::vector<View> views = asItems({dispatch.inputs[0], dispatch.inputs[1], x}, {2, 2, 2});
  const int64_t n = x.extent(-2), columns = views[0].items.size() * x.extent(-1);
  const int64_t lanes = lanesFor(n / 4, 64);
  return Launch{.shader = "substitute",
                .variant = dispatch.flag("lower"),
                .groups = ceilDiv(columns * lanes, kGroupSize),
                .sizes = {n, x.extent(-1), columns, lanes},
                .inputs = {views[0], views[1]},
                .outputs = {views[2]},
                .iterations = n * (n / lanes / 2 + 3)};
});

}  // namespace
}  // namespace slipway::vulkan
