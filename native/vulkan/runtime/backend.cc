#include "vulkan/runtime/recording.h"

namespace slipway {
namespace vulkan {
namespace {

class VulkanBackend : public Backend {
 public:
  explicit VulkanBackend(const Adapter& adapter) : context_(adapter), pipelines_(context_) {}

  DeviceInfo info() const override { return context_.adapter.info; }
  std::unique_ptr<Buffer> allocate(int64_t bytes) override { return context_.allocate(bytes); }
  void write(Buffer& buffer, int64_t byteOffset, const void* from, int64_t bytes) override {
    context_.write(buffer, byteOffset, from, bytes);
  }
  void read(Buffer& buffer, int64_t byteOffset, void* to, int64_t bytes) override {
    context_.read(buffer, byteOffset, to, bytes);
  }
  std::unique_ptr<Recording> record(const Schedule& schedule) override {
    return recordSchedule(schedule, context_, pipelines_);
  }
  void synchronize() override { context_.synchronize(); }

 private:
  Context context_;
  Pipelines pipelines_;
};

}  // namespace
}  // namespace vulkan

std::vector<DeviceInfo> listDevices() {
  std::vector<DeviceInfo> devices;
  for (const vulkan::Adapter& adapter : vulkan::adapters()) devices.push_back(adapter.info);
  return devices;
}

std::unique_ptr<Backend> openBackend(int ordinal, int) {
  if (ordinal < 0 || ordinal >= std::ssize(vulkan::adapters())) {
    fail("There is no Vulkan device " + std::to_string(ordinal) + ". `slipway doctor` lists the devices.");
  }
  return std::make_unique<vulkan::VulkanBackend>(vulkan::adapters()[ordinal]);
}

}  // namespace slipway
