#include "vulkan/kernel.h"

namespace slipway::vulkan {
namespace {

// As in shaders/rows.comp.
enum Variant : uint32_t { kGather, kScatter, kSegmentSum, kOrderedSegmentSum };

Variant variantOf(const Dispatch& dispatch) {
  if (dispatch.operation == "segmentSum") return dispatch.inputs.size() == 3 ? kOrderedSegmentSum : kSegmentSum;
  return dispatch.operation == "gather" ? kGather : kScatter;
}

const Registration rows({"gather", "scatter", "segmentSum"}, [](const Dispatch& dispatch, const DeviceInfo&) {
  const Operand &from = dispatch.inputs[0], &to = dispatch.outputs[0];
  const Variant variant = variantOf(dispatch);
  const int64_t elements = (variant == kScatter ? from : to).size();
  const int64_t terms = variant == kOrderedSegmentSum ? dispatch.inputs[2].size() : from.extent(0);
  Launch launch{.shader = "rows",
                .variant = variant,
                .groups = ceilDiv(elements, kGroupSize),
                .sizes = {elements, to.extent(1), from.extent(0), to.extent(0), terms},
                .outputs = asItems({to}, {2})};
  for (const Operand& input : dispatch.inputs) launch.inputs.push_back(asItems({input}, {input.rank})[0]);
  return launch;
});

}  // namespace
}  // namespace slipway::vulkan
