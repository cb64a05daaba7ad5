#include "vulkan/kernel.h"

namespace slipway::vulkan {
namespace {

const Registration reduce({"reduceSum", "reduceMax"}, [](const Dispatch& dispatch, const DeviceInfo&) {
  const Operand &x = dispatch.inputs[0], &out = dispatch.outputs[0];
  const std::vector<View> kept = asItems({out, x.dims(0, out.rank)}, {0, 0}, true);
  const View reduced = asItems({x.dims(out.rank, x.rank)}, {0}, true)[0];
  const int64_t outputs = out.size(), length = reduced.items.size();

  // Neighbouring invocations take neighbouring elements, whether those belong to one output or to many.
  const bool alongLanes = outputs == 1 || reduced.items.stride(-1) < kept[1].items.stride(-1);
  const int64_t lanes = lanesFor(length / 8, alongLanes ? kGroupSize : kGroupSize / lanesFor(outputs, 32));
  const int64_t tiles = ceilDiv(outputs, kGroupSize / lanes);
  const int64_t splits = splitsFor(tiles, length, 16 * lanes);
  return Launch{.shader = "reduce",
                .variant = (dispatch.operation == "reduceMax") + 2u * (reduced.items.rank == 1),
                .groups = tiles * splits,
                .sizes = {outputs, length, lanes, alongLanes, splits, ceilDiv(length, splits)},
                .inputs = {kept[1], reduced},
                .outputs = {kept[0]},
                .partials = splits > 1 ? tiles * splits * (kGroupSize / lanes) : 0,
                .tickets = splits > 1 ? tiles : 0,
                .iterations = length / splits / lanes * (reduced.items.rank + 1)};
});

}  // namespace
}  // namespace slipway::vulkan
