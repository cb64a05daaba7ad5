#include "vulkan/runtime/context.h"

#include <algorithm>
#include <cstring>

namespace slipway::vulkan {
namespace {

constexpr int64_t kStagingBytes = 16 << 20;

void memoryBarrier(VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags access) {
  const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = access};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, stages, 0, 1,
                       &memory, 0, nullptr, 0, nullptr);
}

void copy(VkCommandBuffer commands, const Buffer& from, uint64_t source, const Buffer& to, uint64_t target,
          uint64_t bytes) {
  const VkBufferCopy region{source, target, bytes};
  vkCmdCopyBuffer(commands, handleOf(from), handleOf(to), 1, &region);
}

Owned<VkDevice> createDevice(const Adapter& adapter) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = adapter.queueFamily,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkPhysicalDevice16BitStorageFeatures halves{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES,
                                                    .storageBuffer16BitAccess = VK_TRUE};
  const VkPhysicalDeviceFeatures features{.shaderFloat64 = adapter.info.float64};
  const VkDeviceCreateInfo description{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .pNext = &halves,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = adapter.subset,
                                       .ppEnabledExtensionNames = &kPortabilitySubset,
                                       .pEnabledFeatures = &features};
  VkDevice device;
  check(vkCreateDevice(adapter.handle, &description, nullptr, &device), "open the device");
  return {device, [](VkDevice old) { vkDestroyDevice(old, nullptr); }};
}

}  // namespace

void barrier(VkCommandBuffer commands) {
  memoryBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_UNIFORM_READ_BIT |
                    VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
}

Context::Context(const Adapter& adapter) : adapter(adapter), device_(createDevice(adapter)) {
  vkGetDeviceQueue(device(), adapter.queueFamily, 0, &queue_);
  pool_ = create(vkCreateCommandPool, vkDestroyCommandPool,
                 {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = adapter.queueFamily},
                 "create a command pool");
  const VkMemoryPropertyFlags host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  staging_ = createBuffer(kStagingBytes, {host | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, host});
  check(vkMapMemory(device(), staging_->memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped_), "map memory");
}

std::unique_ptr<DeviceBuffer> Context::createBuffer(int64_t bytes,
                                                    std::initializer_list<VkMemoryPropertyFlags> choices) {
  const std::string doing = "allocate " + std::to_string(ceilDiv(bytes, 1 << 20)) + " MiB on " + adapter.info.name;
  if (bytes > adapter.info.memoryBytes) check(VK_ERROR_OUT_OF_DEVICE_MEMORY, doing.c_str());
  auto buffer = std::make_unique<DeviceBuffer>();
  buffer->handle = create(vkCreateBuffer, vkDestroyBuffer,
                          {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                           .size = static_cast<VkDeviceSize>(bytes),
                           .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                          doing.c_str());
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device(), buffer->handle.get(), &needs);
  for (VkMemoryPropertyFlags wanted : choices) {
    for (uint32_t type = 0; type < adapter.memory.memoryTypeCount; type++) {
      if (!(needs.memoryTypeBits >> type & 1) || ~adapter.memory.memoryTypes[type].propertyFlags & wanted) continue;
      buffer->memory = create(vkAllocateMemory, vkFreeMemory,
                              {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type}, doing.c_str());
      check(vkBindBufferMemory(device(), buffer->handle.get(), buffer->memory.get(), 0), doing.c_str());
      return buffer;
    }
  }
  fail("Vulkan could not " + doing + ": it has no suitable kind of memory.");
}

std::unique_ptr<DeviceBuffer> Context::allocate(int64_t bytes) {
  auto buffer = createBuffer(bytes, {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT});
  runOnce([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, handleOf(*buffer), 0, VK_WHOLE_SIZE, 0); });
  return buffer;
}

void Context::write(Buffer& buffer, int64_t byteOffset, const void* from, int64_t bytes) {
  for (int64_t done = 0; done < bytes; done += kStagingBytes) {
    const int64_t part = std::min(kStagingBytes, bytes - done);
    std::memcpy(mapped_, static_cast<const char*>(from) + done, part);
    runOnce([&](VkCommandBuffer commands) { copy(commands, *staging_, 0, buffer, byteOffset + done, part); });
  }
}

void Context::read(Buffer& buffer, int64_t byteOffset, void* to, int64_t bytes) {
  for (int64_t done = 0; done < bytes; done += kStagingBytes) {
    const int64_t part = std::min(kStagingBytes, bytes - done);
    runOnce([&](VkCommandBuffer commands) {
      copy(commands, buffer, byteOffset + done, *staging_, 0, part);
      memoryBarrier(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    });
    std::memcpy(static_cast<char*>(to) + done, mapped_, part);
  }
}

Owned<VkCommandBuffer> Context::record(const std::function<void(VkCommandBuffer)>& commands) {
  const VkCommandBufferAllocateInfo wanted{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
  VkCommandBuffer handle;
  check(vkAllocateCommandBuffers(device(), &wanted, &handle), "create a command buffer");
  Owned<VkCommandBuffer> owned(handle,
                               [this](VkCommandBuffer old) { vkFreeCommandBuffers(device(), pool_.get(), 1, &old); });
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  check(vkBeginCommandBuffer(handle, &begin), "record commands");
  barrier(handle);
  commands(handle);
  check(vkEndCommandBuffer(handle), "record commands");
  return owned;
}

void Context::submit(VkCommandBuffer commands) {
  const VkSubmitInfo work{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  check(vkQueueSubmit(queue_, 1, &work, VK_NULL_HANDLE), "start its work");
}

void Context::synchronize() { check(vkQueueWaitIdle(queue_), "finish its work"); }

void Context::runOnce(const std::function<void(VkCommandBuffer)>& commands) {
  const Owned<VkCommandBuffer> recorded = record(commands);
  submit(recorded.get());
  synchronize();
}

}  // namespace slipway::vulkan
