#include "vulkan/runtime/step.h"

#include <algorithm>
#include <bit>

#include "vulkan/kernel.h"

namespace slipway::vulkan {
namespace {

// No device demands more alignment of a range, or allows fewer groups along an axis.
constexpr int64_t kAlignment = 256, kMaxGroupsPerAxis = 65535;

// Mesa's software device silently ends a shader's loops after this many iterations in all.
constexpr int64_t kSoftwareIterations = 65535;

// As in shaders/operands.glsl.
struct Dimension {
  uint32_t extent, stride, multiplier, shift;
};

// GPUs have no instruction to divide integers. Below 2^31, n / extent is (the high word of n multiplier + n) >> shift,
// after Granlund and Montgomery (1994).
Dimension dimensionOf(uint32_t extent, uint32_t stride) {
  const uint64_t divisor = std::max(extent, 1u);
  const uint32_t shift = std::bit_width(divisor - 1);
  return {extent, stride, static_cast<uint32_t>((((uint64_t{1} << shift) - divisor) << 32) / divisor + 1), shift};
}

struct Parameters {
  struct {
    Dimension dims[kMaxRank];
    uint32_t steps[2], offset = 0, rank = 1;
  } views[kOperands];
  uint32_t sizes[8];
  double wideScalars[2];
  float narrowScalars[2];
  uint32_t groups, padding;
};

VkDescriptorBufferInfo claim(VkDeviceSize& used, VkDeviceSize bytes) {
  const VkDescriptorBufferInfo range{VK_NULL_HANDLE, used, bytes};
  used += roundUp(bytes, kAlignment);
  return range;
}

template <class T>
std::vector<char> toBytes(const std::vector<T>& values) {
  const char* start = reinterpret_cast<const char*>(values.data());
  return {start, start + values.size() * sizeof(T)};
}

VkDescriptorBufferInfo append(Extras& extras, const std::vector<char>& bytes) {
  VkDeviceSize used = extras.constants.size();
  const VkDescriptorBufferInfo range = claim(used, bytes.size());
  extras.constants.insert(extras.constants.end(), bytes.begin(), bytes.end());
  extras.constants.resize(used);
  return range;
}

// The range is as tight as the device allows, because synchronization validation sees ranges and not accesses.
VkDescriptorBufferInfo rangeOf(const Operand& operand, const Adapter& adapter) {
  const int64_t alignment = std::max<int64_t>(8, adapter.limits.minStorageBufferOffsetAlignment);
  const int64_t start = operand.byteOffset / alignment * alignment;
  const int64_t bytes = roundUp(operand.byteOffset + operand.span() * bytesOf(operand.dtype) - start, 4);
  if (bytes > adapter.limits.maxStorageBufferRange || operand.size() > INT32_MAX) {
    fail("A tensor of " + std::to_string(operand.size()) + " elements is more than " + adapter.info.name +
         " can address at once (" + std::to_string(adapter.limits.maxStorageBufferRange >> 20) +
         " MiB). Use more partitions, or another device.");
  }
  return {handleOf(*operand.buffer), static_cast<VkDeviceSize>(start),
          static_cast<VkDeviceSize>(operand.size() > 0 ? bytes : 0)};
}

Parameters parametersOf(const Launch& launch) {
  Parameters parameters{};
  const auto describe = [&](const std::vector<View>& views, int slot) {
    for (const auto& [items, steps] : views) {
      auto& view = parameters.views[slot++];
      view.rank = items.rank;
      for (int dim = 0; dim < items.rank; dim++) view.dims[dim] = dimensionOf(items.shape[dim], items.strides[dim]);
      std::ranges::copy(steps, view.steps);
    }
  };
  describe(launch.inputs, 0);
  describe(launch.outputs, kInputs);
  std::ranges::copy(launch.sizes, parameters.sizes);
  std::ranges::copy(launch.scalars, parameters.wideScalars);
  std::ranges::copy(launch.scalars, parameters.narrowScalars);
  parameters.groups = launch.groups;
  return parameters;
}

}  // namespace

Step prepareStep(const Dispatch& dispatch, const Adapter& adapter, Pipelines& pipelines, Extras& extras) {
  const auto kernel = kernels().find(dispatch.operation);
  if (kernel == kernels().end()) fail("Vulkan has no kernel for " + dispatch.operation + ".");
  const bool wide = isWide(dispatch);
  if (wide && !adapter.info.float64) fail(adapter.info.name + " has no float64. Use float32, or --device cpu.");
  const Launch launch = kernel->second(dispatch, adapter.info);
  if (adapter.info.software && launch.iterations > kSoftwareIterations) {
    fail("This " + dispatch.operation + " is too large for the software device " + adapter.info.name +
         ". Use --device cpu.");
  }

  Step step;
  Parameters parameters = parametersOf(launch);
  Pipelines::Constants constants{launch.variant};
  const auto bind = [&](const Operand& operand, size_t slot) {
    step.ranges[slot] = rangeOf(operand, adapter);
    parameters.views[slot].offset = (operand.byteOffset - step.ranges[slot].offset) / bytesOf(operand.dtype);
    constants[slot + 1] = static_cast<uint32_t>(operand.dtype);
  };
  for (size_t i = 0; i < dispatch.inputs.size(); i++) bind(dispatch.inputs[i], i);
  for (size_t i = 0; i < launch.outputs.size(); i++) bind(dispatch.outputs[i], kInputs + i);

  step.pipeline = pipelines.get(launch.shader + (wide ? "64" : "32"), constants);
  const int64_t rows = std::max<int64_t>(1, ceilDiv(launch.groups, kMaxGroupsPerAxis));
  step.grid = {static_cast<uint32_t>(ceilDiv(launch.groups, rows)), static_cast<uint32_t>(rows)};
  step.ranges[kPartials] = claim(extras.partialBytes, launch.partials * (wide ? 8 : 4));
  step.ranges[kTickets] = claim(extras.ticketBytes, launch.tickets * 4);
  step.ranges[kParameters] = append(extras, toBytes(std::vector{parameters}));

  const std::vector<char> table =
      wide ? toBytes(launch.table) : toBytes(std::vector<float>(launch.table.begin(), launch.table.end()));
  if (!extras.tables.contains(table)) extras.tables[table] = append(extras, table);
  step.ranges[kTable] = extras.tables[table];
  return step;
}

}  // namespace slipway::vulkan
