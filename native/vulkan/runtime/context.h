// One opened device: its queue, memory and command buffers.
#pragma once

#include "vulkan/runtime/instance.h"

namespace slipway::vulkan {

class DeviceBuffer : public Buffer {
 public:
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> handle;
};

inline VkBuffer handleOf(const Buffer& buffer) { return static_cast<const DeviceBuffer&>(buffer).handle.get(); }

// Makes all later shaders and copies wait for all earlier ones. It always carries memory masks, since some drivers
// drop a barrier that only orders execution.
void barrier(VkCommandBuffer commands);

class Context {
 public:
  explicit Context(const Adapter& adapter);

  const Adapter& adapter;
  VkDevice device() const { return device_.get(); }

  // Calls a vkCreate function, and pairs the handle with its vkDestroy function.
  template <class Handle, class Description>
  Owned<Handle> create(VkResult (*make)(VkDevice, const Description*, const VkAllocationCallbacks*, Handle*),
                       void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                       const std::type_identity_t<Description>& description, const char* doing) const {
    Handle handle;
    check(make(device(), &description, nullptr, &handle), doing);
    return {handle, [device = device(), destroy](Handle old) { destroy(device, old, nullptr); }};
  }

  std::unique_ptr<DeviceBuffer> allocate(int64_t bytes);
  void write(Buffer& buffer, int64_t byteOffset, const void* from, int64_t bytes);
  void read(Buffer& buffer, int64_t byteOffset, void* to, int64_t bytes);

  // The commands start with a barrier, so they follow whatever was submitted before them.
  Owned<VkCommandBuffer> record(const std::function<void(VkCommandBuffer)>& commands);
  void submit(VkCommandBuffer commands);
  void synchronize();
  void runOnce(const std::function<void(VkCommandBuffer)>& commands);

 private:
  std::unique_ptr<DeviceBuffer> createBuffer(int64_t bytes, std::initializer_list<VkMemoryPropertyFlags> choices);

  Owned<VkDevice> device_;
  VkQueue queue_;
  Owned<VkCommandPool> pool_;
  std::unique_ptr<DeviceBuffer> staging_;
  void* mapped_;
};

}  // namespace slipway::vulkan
