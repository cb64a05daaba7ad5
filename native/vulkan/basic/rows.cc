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
  const int64_t terms = variant == kOrderedSegmentSum ? dispatch.inputs[2].size() : from.extent(0);
  Launch launch = byRows("rows", dispatch, variant == kScatter ? from : to);
  launch.variant = variant;
  launch.sizes[3] = from.extent(0);
  launch.sizes[4] = to.extent(0);
  launch.sizes[5] = terms;
  return launch;
});

}  // namespace
}  // namespace slipway::vulkan
