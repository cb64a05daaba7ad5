// A back end that launches the CUDA kernels in the emulator. Its devices have few multiprocessors, so that a block
// takes several tiles of even a small case.
#include "addon/backend.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "cuda/kernel.cuh"

namespace slipway {
namespace {

std::map<std::string, cuda::Kernel>& kernels() {
  static std::map<std::string, cuda::Kernel> table;
  return table;
}

// Ends at an unreadable page, so that an access past the end crashes.
struct GuardedMemory : Buffer {
  int64_t page = getpagesize(), usable;
  char* mapping;

  explicit GuardedMemory(int64_t bytes) : usable(roundUp(bytes, page)) {
    mapping = static_cast<char*>(mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (mprotect(mapping + page, usable, PROT_READ | PROT_WRITE)) fail("the host has too little free memory");
    address = mapping + page + usable - bytes;
  }
  ~GuardedMemory() override { munmap(mapping, usable + 2 * page); }
};

struct Replay : Recording {
  const Schedule& schedule;
  cuda::Context context;

  Replay(const Schedule& schedule, cuda::Context context) : schedule(schedule), context(context) {}

  void launch() override {
    for (const Dispatch& dispatch : schedule.dispatches) {
      if (!kernels().contains(dispatch.operation)) fail("The emulator has no " + dispatch.operation + ".");
      kernels()[dispatch.operation](dispatch, context);
    }
  }
  std::vector<double> profile() override { fail("The emulator keeps no time."); }
};

struct Emulated : Backend {
  DeviceInfo device;

  explicit Emulated(DeviceInfo device) : device(device) {}

  DeviceInfo info() const override { return device; }
  std::unique_ptr<Buffer> allocate(int64_t bytes) override { return std::make_unique<GuardedMemory>(bytes); }
  void write(Buffer& buffer, int64_t byteOffset, const void* from, int64_t bytes) override {
    std::memcpy(static_cast<char*>(buffer.address) + byteOffset, from, bytes);
  }
  void read(Buffer& buffer, int64_t byteOffset, void* to, int64_t bytes) override {
    std::memcpy(to, static_cast<char*>(buffer.address) + byteOffset, bytes);
  }
  std::unique_ptr<Recording> record(const Schedule& schedule) override {
    const cuda::Context context{nullptr, device.processors, device.sharedMemoryBytes};
    return std::make_unique<Replay>(schedule, context);
  }
  void synchronize() override {}
};

DeviceInfo describe(const char* name, int processors, int sharedKibibytes) {
  DeviceInfo info{.name = name,
                  .memoryBytes = int64_t{1} << 32,
                  .software = true,
                  .processors = processors,
                  .computeCapability = EMULATED_CAPABILITY,
                  .sharedMemoryBytes = 1024 * sharedKibibytes};
  for (const auto& [operation, kernel] : kernels()) info.kernels.push_back(operation);
  return info;
}

}  // namespace

bool cuda::registerKernel(const char* operation, Kernel kernel) { return kernels().emplace(operation, kernel).second; }

void cuda::check(cudaError_t, const char*) {}

void cuda::Context::allowSharedMemory(const void*, size_t bytes) const {
  if (int64_t(bytes) > sharedMemoryBytes) fail("A launch asks for more shared memory than the device has.");
}

std::vector<DeviceInfo> listDevices() {
  if (EMULATED_CAPABILITY == 90) return {describe("H100", 4, 227)};
  return {describe("A100", 3, 163), describe("A10", 2, 99)};
}

std::unique_ptr<Backend> openBackend(int ordinal, int) { return std::make_unique<Emulated>(listDevices().at(ordinal)); }

}  // namespace slipway
