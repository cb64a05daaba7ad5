#include "cuda/runtime/recording.cuh"

namespace slipway {
namespace cuda {

std::map<std::string, Kernel>& kernels() {
  static std::map<std::string, Kernel> table;
  return table;
}

bool registerKernel(const char* operation, Kernel kernel) { return kernels().emplace(operation, kernel).second; }

void check(cudaError_t status, const char* step) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  const std::string version = std::to_string(CUDART_VERSION / 1000);
  if (status == cudaErrorInsufficientDriver) fail("No NVIDIA driver for CUDA " + version + " is installed.");
  if (status == cudaErrorNoDevice) fail("No NVIDIA GPU is visible. Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
  if (status == cudaErrorMemoryAllocation) fail("the GPU has too little free memory");
  fail(std::string("The GPU failed while ") + step + ": " + cudaGetErrorString(status) +
       ". Check it with nvidia-smi, or use --device cpu.");
}

void Context::allowSharedMemory(const void* kernel, size_t bytes) const {
  if (bytes == 0) return;
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  // The limit is only ever raised, since graphs recorded earlier may need what it was.
  if (bytes <= static_cast<size_t>(attributes.maxDynamicSharedSizeBytes)) return;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), "reserving shared memory");
}

namespace {

DeviceInfo describe(int ordinal) {
  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, ordinal), "being identified");
  DeviceInfo info;
  info.name = properties.name;
  info.memoryBytes = properties.totalGlobalMem;
  info.processors = properties.multiProcessorCount;
  info.computeCapability = 10 * properties.major + properties.minor;
  info.sharedMemoryBytes = properties.sharedMemPerBlockOptin;
  for (const auto& [name, kernel] : kernels()) info.kernels.push_back(name);
  return info;
}

struct DeviceMemory : Buffer {
  ~DeviceMemory() override { cudaFree(address); }
};

class CudaBackend : public Backend {
 public:
  explicit CudaBackend(int ordinal) : ordinal_(ordinal), info_(describe(ordinal)) {
    if (info_.computeCapability < 80) fail(info_.name + " is older than Ampere. Use --device vulkan or --device cpu.");
    select();
    for (Stream* stream : {&stream_, &side_}) {
      check(cudaStreamCreateWithFlags(&stream->handle, cudaStreamNonBlocking), "creating a stream");
    }
    check(cudaEventCreateWithFlags(&event_.handle, cudaEventDisableTiming), "creating an event");
  }

  DeviceInfo info() const override { return info_; }

  std::unique_ptr<Buffer> allocate(int64_t bytes) override {
    select();
    auto buffer = std::make_unique<DeviceMemory>();
    check(cudaMalloc(&buffer->address, bytes), "allocating");
    check(cudaMemsetAsync(buffer->address, 0, bytes, stream_), "clearing memory");
    return buffer;
  }

  // From pageable memory, the call returns once the driver has its own copy.
  void write(Buffer& buffer, int64_t byteOffset, const void* from, int64_t bytes) override {
    select();
    void* to = static_cast<char*>(buffer.address) + byteOffset;
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_), "uploading");
  }

  void read(Buffer& buffer, int64_t byteOffset, void* to, int64_t bytes) override {
    select();
    const void* from = static_cast<char*>(buffer.address) + byteOffset;
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_), "downloading");
    synchronize();
  }

  std::unique_ptr<Recording> record(const Schedule& schedule) override {
    select();
    const Context context{stream_, info_.processors, info_.sharedMemoryBytes};
    return recordGraph(schedule, context, ordinal_);
  }

  void synchronize() override { check(cudaStreamSynchronize(stream_), "running the plan"); }

  void* fork() override {
    order(stream_, side_);
    return side_.handle;
  }

  void join() override { order(side_, stream_); }

 private:
  void select() { check(cudaSetDevice(ordinal_), "being selected"); }

  void order(cudaStream_t first, cudaStream_t second) {
    select();
    check(cudaEventRecord(event_, first), "recording an event");
    check(cudaStreamWaitEvent(second, event_), "ordering streams");
  }

  int ordinal_;
  DeviceInfo info_;
  Stream stream_, side_;
  Event event_;
};

}  // namespace
}  // namespace cuda

std::vector<DeviceInfo> listDevices() {
  int count;
  cuda::check(cudaGetDeviceCount(&count), "being listed");
  std::vector<DeviceInfo> devices;
  for (int ordinal = 0; ordinal < count; ordinal++) devices.push_back(cuda::describe(ordinal));
  return devices;
}

std::unique_ptr<Backend> openBackend(int ordinal, int) { return std::make_unique<cuda::CudaBackend>(ordinal); }

}  // namespace slipway
