// The steps between a block's matrix products, as main/compute/fused/mlp/ defines them.
#include <algorithm>

#include "vulkan/kernel.h"

namespace slipway::vulkan {
namespace {

const Registration gathered({"addGathered", "activate"}, [](const Dispatch& dispatch, const DeviceInfo&) {
  Launch launch = byRows("gathered", dispatch, dispatch.inputs[0]);
  const uint32_t tables = dispatch.inputs.size() / 2;
  launch.variant = tables + 3 * (dispatch.operation == "activate" ? dispatch.outputs.size() : 0);
  for (uint32_t table = 0; table < tables; table++) launch.sizes[3 + table] = dispatch.inputs[1 + 2 * table].extent(0);
  return launch;
});

const Registration norm({"layerNorm", "layerNormGradient"}, [](const Dispatch& dispatch, const DeviceInfo&) {
  // A row's lanes lie in one group, and each adds up the shares of all: so they are a power of two, and not many.
  const Operand& rows = dispatch.inputs[0];
  const int64_t lanes = std::max<int64_t>(8, lanesFor(ceilDiv(rows.extent(1), 8), 32));
  const uint32_t pass = dispatch.operation == "layerNorm" ? dispatch.inputs.size() == 4 : 2;
  Launch launch = byRows("norm", dispatch, rows, lanes);
  launch.variant = pass + 3 * ceilDiv(rows.extent(1), lanes);
  launch.scalars = {dispatch.number("epsilon")};
  return launch;
});

}  // namespace
}  // namespace slipway::vulkan
