// Lays a kernel's launch out for Vulkan: which pipeline, which ranges of which buffers, and its parameters.
#pragma once

#include "vulkan/runtime/pipelines.h"

namespace slipway::vulkan {

struct Step {
  VkPipeline pipeline;
  std::array<uint32_t, 2> grid;
  // The ranges after the operands' lie in the recording's own buffer, and name no buffer. A range may be empty.
  std::array<VkDescriptorBufferInfo, kBindings> ranges{};
};

// What a recording keeps beside the tensors, as its steps claim it.
struct Extras {
  std::vector<char> constants;  // Parameters and tables.
  std::map<std::vector<char>, VkDescriptorBufferInfo> tables;
  VkDeviceSize partialBytes = 0;  // Each level starts these two afresh.
  VkDeviceSize ticketBytes = 0;
};

Step prepareStep(const Dispatch& dispatch, const Adapter& adapter, Pipelines& pipelines, Extras& extras);

}  // namespace slipway::vulkan
