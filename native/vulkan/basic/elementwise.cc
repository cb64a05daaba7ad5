#include <algorithm>

#include "vulkan/kernel.h"

namespace slipway::vulkan {
namespace {

// In the order of the constants in shaders/elementwise.comp.
const std::initializer_list<const char*> kFormulas = {"copy",    "neg",  "abs",   "exp", "log",    "sqrt", "rsqrt",
                                                      "sigmoid", "silu", "add",   "sub", "mul",    "div",  "max",
                                                      "min",     "less", "equal", "fma", "select", "fill", "affine"};

const Registration elementwise(kFormulas, [](const Dispatch& dispatch, const DeviceInfo&) {
  std::vector<Operand> operands = {dispatch.outputs[0]};
  operands.insert(operands.end(), dispatch.inputs.begin(), dispatch.inputs.end());
  const std::vector<View> views = asItems(operands, std::vector<int>(operands.size()), true);
  Launch launch{.shader = "elementwise",
                .variant = static_cast<uint32_t>(std::find(kFormulas.begin(), kFormulas.end(), dispatch.operation) -
                                                 kFormulas.begin()),
                .groups = ceilDiv(operands[0].size(), kGroupSize * kPerInvocation),
                .sizes = {operands[0].size()},
                .inputs = {views.begin() + 1, views.end()},
                .outputs = {views[0]}};
  if (dispatch.operation == "fill") launch.scalars = {dispatch.number("value")};
  if (dispatch.operation == "fill" && operands[0].dtype == DType::int32) launch.sizes[1] = dispatch.integer("value");
  if (dispatch.operation == "affine") launch.scalars = {dispatch.number("scale"), dispatch.number("shift")};
  return launch;
});

const Registration randomNormal({"randomNormal"}, [](const Dispatch& dispatch, const DeviceInfo&) {
  const Operand& out = dispatch.outputs[0];
  return Launch{.shader = "random",
                .groups = ceilDiv(out.size(), kGroupSize),
                .sizes = {out.size(), static_cast<uint32_t>(dispatch.integer("stream"))},
                .inputs = asItems(dispatch.inputs, {1}),
                .outputs = asItems({out}, {0})};
});

}  // namespace
}  // namespace slipway::vulkan
