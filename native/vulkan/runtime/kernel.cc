#include "vulkan/kernel.h"

#include <algorithm>
#include <bit>

namespace slipway::vulkan {

std::vector<View> asItems(const std::vector<Operand>& operands, const std::vector<int>& ownRank, bool reorder) {
  std::vector<Operand> items;
  for (size_t i = 0; i < operands.size(); i++) items.push_back(operands[i].dims(0, operands[i].rank - ownRank[i]));
  coalesce(items, reorder);
  std::vector<View> views;
  for (size_t i = 0; i < operands.size(); i++) {
    View& view = views.emplace_back(View{items[i]});
    for (int dim = 0; dim < ownRank[i]; dim++) view.steps[dim] = operands[i].stride(dim - ownRank[i]);
  }
  return views;
}

Launch byRows(const char* shader, const Dispatch& dispatch, const Operand& dealt, int64_t lanes) {
  const int64_t rows = dealt.extent(0), columns = dealt.extent(1);
  if (lanes == 0) lanes = ceilDiv(columns, kPerInvocation);
  Launch launch{.shader = shader, .groups = ceilDiv(rows * lanes, kGroupSize), .sizes = {rows, columns, lanes}};
  for (const Operand& input : dispatch.inputs) launch.inputs.push_back(asItems({input}, {input.rank})[0]);
  for (const Operand& output : dispatch.outputs) launch.outputs.push_back(asItems({output}, {2})[0]);
  return launch;
}

bool isWide(const Dispatch& dispatch) {
  return std::ranges::count(dispatch.inputs, DType::float64, &Operand::dtype) > 0 ||
         std::ranges::count(dispatch.outputs, DType::float64, &Operand::dtype) > 0;
}

int64_t lanesFor(int64_t count, int64_t limit) {
  return std::bit_ceil(static_cast<uint64_t>(std::clamp<int64_t>(count, 1, limit)));
}

int64_t splitsFor(int64_t groups, int64_t length, int64_t shortest) {
  constexpr int64_t kEnoughGroups = 256;
  return std::max<int64_t>(1, std::min(kEnoughGroups / groups, length / shortest));
}

std::map<std::string, Kernel>& kernels() {
  static std::map<std::string, Kernel> table;
  return table;
}

}  // namespace slipway::vulkan
