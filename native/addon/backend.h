// The interface of a back end. Each module implements it once, and links addon/ to show it to JavaScript.
// Report a fault with `fail`, in words for the user.
#pragma once

#include <memory>

#include "addon/dispatch.h"

namespace slipway {

// As DeviceInfo in main/compute/device.ts.
struct DeviceInfo {
  std::string name;
  int64_t memoryBytes = 0;
  int64_t bufferBytes = 0;
  bool float64 = true;
  bool software = false;
  int processors = 1;
  int vectorBytes = 0;
  int computeCapability = 0;
  int64_t sharedMemoryBytes = 0;
  std::vector<std::string> kernels;
};

class Buffer {
 public:
  virtual ~Buffer() = default;
  int64_t bytes = 0;
  void* address = nullptr;  // Where the device has addresses.
};

struct Schedule {
  std::vector<Dispatch> dispatches;  // Sorted by level.
  std::vector<int> levelStarts;      // Level i is from levelStarts[i] up to levelStarts[i + 1].
  bool edgesSuffice;                 // Whether honouring each dispatch's `after` may replace the barriers.
};

// The schedule and the buffers that it names outlive the recording, and the back end outlives them all.
class Recording {
 public:
  virtual ~Recording() = default;
  // Starts one replay, after all earlier work on the device. It need not wait for the end.
  virtual void launch() = 0;
  // Replays a dispatch at a time, waits, and gives the milliseconds of each.
  virtual std::vector<double> profile() = 0;
};

// The addon synchronises before it destroys a buffer or a recording.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual DeviceInfo info() const = 0;
  // Zeroed. `bytes` is a positive multiple of 256.
  virtual std::unique_ptr<Buffer> allocate(int64_t bytes) = 0;
  // Both take effect after earlier launches, and are done with the host's memory when they return.
  virtual void write(Buffer& buffer, int64_t byteOffset, const void* from, int64_t bytes) = 0;
  virtual void read(Buffer& buffer, int64_t byteOffset, void* to, int64_t bytes) = 0;
  virtual std::unique_ptr<Recording> record(const Schedule& schedule) = 0;
  virtual void synchronize() = 0;

  // For NCCL: a second stream, which `fork` makes wait for the launches so far, and `join` makes later ones wait for.
  virtual void* fork() { fail("This device has no streams."); }
  virtual void join() { fail("This device has no streams."); }
};

// Fails, saying why, when the driver is absent.
std::vector<DeviceInfo> listDevices();
std::unique_ptr<Backend> openBackend(int ordinal, int threads);

}  // namespace slipway
