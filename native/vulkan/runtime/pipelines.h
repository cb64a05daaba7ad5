// The shaders' common layout, and their pipelines, compiled when first needed.
#pragma once

#include <array>
#include <map>

#include "vulkan/kernel.h"
#include "vulkan/runtime/context.h"

namespace slipway::vulkan {

// The operands come first. As in shaders/.
enum Binding : uint32_t { kFirstOutput = kInputs, kPartials = kOperands, kTickets, kParameters, kTable, kBindings };

constexpr VkDescriptorType typeOf(uint32_t binding) {
  return binding == kParameters ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

class Pipelines {
 public:
  // The variant, and the type of each operand.
  using Constants = std::array<uint32_t, 1 + kOperands>;

  explicit Pipelines(const Context& context);
  VkPipeline get(const std::string& shader, const Constants& constants);

  Owned<VkDescriptorSetLayout> setLayout;
  Owned<VkPipelineLayout> layout;

 private:
  const Context& context_;
  std::map<std::pair<std::string, Constants>, Owned<VkPipeline>> compiled_;
};

}  // namespace slipway::vulkan
