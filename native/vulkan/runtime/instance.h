// The Vulkan loader, opened at run time so that the module loads where there is none.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include <functional>
#include <memory>
#include <vector>

#include "addon/backend.h"

namespace slipway::vulkan {

// clang-format off
#define SLIPWAY_VULKAN_FUNCTIONS(F) \
  F(vkAllocateCommandBuffers) F(vkAllocateDescriptorSets) F(vkAllocateMemory) F(vkBeginCommandBuffer) \
  F(vkBindBufferMemory) F(vkCmdBindDescriptorSets) F(vkCmdBindPipeline) F(vkCmdCopyBuffer) F(vkCmdDispatch) \
  F(vkCmdFillBuffer) F(vkCmdPipelineBarrier) F(vkCmdResetQueryPool) F(vkCmdWriteTimestamp) F(vkCreateBuffer) \
  F(vkCreateCommandPool) F(vkCreateComputePipelines) F(vkCreateDebugUtilsMessengerEXT) F(vkCreateDescriptorPool) \
  F(vkCreateDescriptorSetLayout) F(vkCreateDevice) F(vkCreatePipelineLayout) F(vkCreateQueryPool) \
  F(vkCreateShaderModule) F(vkDestroyBuffer) F(vkDestroyCommandPool) F(vkDestroyDescriptorPool) \
  F(vkDestroyDescriptorSetLayout) F(vkDestroyDevice) F(vkDestroyPipeline) F(vkDestroyPipelineLayout) \
  F(vkDestroyQueryPool) F(vkDestroyShaderModule) F(vkEndCommandBuffer) F(vkEnumerateDeviceExtensionProperties) \
  F(vkEnumeratePhysicalDevices) F(vkFreeCommandBuffers) F(vkFreeMemory) F(vkGetBufferMemoryRequirements) \
  F(vkGetDeviceQueue) F(vkGetPhysicalDeviceFeatures2) F(vkGetPhysicalDeviceMemoryProperties) \
  F(vkGetPhysicalDeviceProperties) F(vkGetPhysicalDeviceProperties2) F(vkGetPhysicalDeviceQueueFamilyProperties) \
  F(vkGetQueryPoolResults) F(vkMapMemory) F(vkQueueSubmit) F(vkQueueWaitIdle) F(vkUpdateDescriptorSets)
// clang-format on

#define SLIPWAY_DECLARE(name) inline PFN_##name name;
SLIPWAY_VULKAN_FUNCTIONS(SLIPWAY_DECLARE)
#undef SLIPWAY_DECLARE

// Fails on an error, and on anything that the validation layer has reported since the last check.
void check(VkResult result, const char* doing);

// A handle that is destroyed with its owner.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

// A device that offers this extension must be opened with it. The shaders use nothing that it may leave out.
inline constexpr const char* kPortabilitySubset = "VK_KHR_portability_subset";

struct Adapter {
  VkPhysicalDevice handle;
  uint32_t queueFamily;
  VkPhysicalDeviceLimits limits;
  VkPhysicalDeviceMemoryProperties memory;
  DeviceInfo info;
  bool discrete;
  bool subset;  // Whether it offers kPortabilitySubset.
};

// The devices that can run the shaders. SLIPWAY_VULKAN_VALIDATE=1 turns on synchronization validation.
const std::vector<Adapter>& adapters();

}  // namespace slipway::vulkan
