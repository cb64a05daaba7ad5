#include <cmath>
#include <numbers>

#include "vulkan/kernel.h"

namespace slipway::vulkan {
namespace {

const Registration fourier({"rfft", "irfft"}, [](const Dispatch& dispatch, const DeviceInfo& device) {
  const bool inverse = dispatch.operation == "irfft";
  const Operand &in = dispatch.inputs[0], &out = dispatch.outputs[0];
  const std::vector<View> views = asItems({in, out}, {inverse ? 2 : 1, inverse ? 1 : 2});
  const int64_t n = (inverse ? out : in).extent(-1), modes = (inverse ? in : out).extent(-2);
  // Two complex copies of the signal must fit in shared memory; a longer one is summed directly.
  const bool fits = 4 * n * (isWide(dispatch) ? 8 : 4) <= device.sharedMemoryBytes;
  Launch launch{.shader = "fourier",
                .variant = static_cast<uint32_t>(2 * (fits ? n : 0) + inverse),
                .groups = views[0].items.size(),
                .sizes = {n, modes},
                .scalars = {dispatch.number("scale")},
                .inputs = {views[0]},
                .outputs = {views[1]},
                .iterations = (n + 2) * ceilDiv(inverse || fits ? n : modes, kGroupSize)};
  for (int64_t j = 0; j < n; j++) {
    const double angle = (inverse ? 2 : -2) * std::numbers::pi * j / n;
    launch.table.insert(launch.table.end(), {std::cos(angle), std::sin(angle)});
  }
  return launch;
});

}  // namespace
}  // namespace slipway::vulkan
