// Shows a back end to JavaScript, as main/compute/native/addon.ts describes it.
#include <napi.h>

#include <chrono>
#include <map>

#include "addon/backend.h"
#include "addon/decode.h"

namespace slipway {
namespace {

using Arguments = Napi::CallbackInfo;

int64_t integer(const Napi::Value& value) { return value.As<Napi::Number>().Int64Value(); }

Napi::Value address(Napi::Env env, void* pointer) {
  return Napi::BigInt::New(env, reinterpret_cast<uint64_t>(pointer));
}

template <class Items, class Convert>
Napi::Array toArray(Napi::Env env, const Items& items, Convert convert) {
  Napi::Array array = Napi::Array::New(env, items.size());
  for (uint32_t i = 0; i < items.size(); i++) array.Set(i, convert(env, items[i]));
  return array;
}

template <class Items>
Napi::Array toArray(Napi::Env env, const Items& items) {
  return toArray(env, items, [](Napi::Env, const auto& item) { return item; });
}

Napi::Object describe(Napi::Env env, const DeviceInfo& info) {
  Napi::Object object = Napi::Object::New(env);
  object.Set("name", info.name);
  object.Set("memoryBytes", info.memoryBytes);
  object.Set("bufferBytes", info.bufferBytes);
  object.Set("float64", info.float64);
  object.Set("software", info.software);
  object.Set("processors", info.processors);
  object.Set("vectorBytes", info.vectorBytes);
  object.Set("computeCapability", info.computeCapability);
  object.Set("sharedMemoryBytes", info.sharedMemoryBytes);
  object.Set("kernels", toArray(env, info.kernels));
  return object;
}

// Members are destroyed last to first, so the recording goes before what it refers to.
struct Program {
  std::map<int, std::shared_ptr<Buffer>> buffers;
  Schedule schedule;
  std::unique_ptr<Recording> recording;
};

class Device : public Napi::ObjectWrap<Device> {
 public:
  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Device",
                       {InstanceMethod("info", &Device::info), InstanceMethod("allocate", &Device::allocate),
                        InstanceMethod("address", &Device::addressOf), InstanceMethod("write", &Device::write),
                        InstanceMethod("read", &Device::read), InstanceMethod("record", &Device::record),
                        InstanceMethod("launch", &Device::launch), InstanceMethod("run", &Device::run),
                        InstanceMethod("time", &Device::time), InstanceMethod("profile", &Device::profile),
                        InstanceMethod("synchronize", &Device::synchronize), InstanceMethod("fork", &Device::fork),
                        InstanceMethod("join", &Device::join), InstanceMethod("free", &Device::free),
                        InstanceMethod("close", &Device::close)});
  }

  explicit Device(const Arguments& args)
      : ObjectWrap(args), backend_(openBackend(integer(args[0]), integer(args[1]))) {}
  ~Device() override { drain(); }

 private:
  Backend& backend() {
    if (!backend_) fail("The device has been closed.");
    return *backend_;
  }

  template <class Table>
  static auto& find(Table& table, int handle) {
    const auto found = table.find(handle);
    if (found == table.end()) fail("A buffer or program was used after it had been freed.");
    return found->second;
  }

  Recording& recording(const Arguments& args) { return *find(programs_, integer(args[0]))->recording; }

  // A lost device has reported its fault already, and must not keep its memory from being freed.
  void drain() noexcept {
    try {
      if (backend_) backend_->synchronize();
    } catch (const std::exception&) {
    }
  }

  Napi::Value info(const Arguments& args) { return describe(args.Env(), backend().info()); }

  Napi::Value allocate(const Arguments& args) {
    const int64_t bytes = roundUp(std::max<int64_t>(1, integer(args[0])), 256);
    std::shared_ptr<Buffer> buffer = backend().allocate(bytes);
    buffer->bytes = bytes;
    buffers_[++handles_] = std::move(buffer);
    return Napi::Number::New(args.Env(), handles_);
  }

  Napi::Value addressOf(const Arguments& args) {
    return address(args.Env(), find(buffers_, integer(args[0]))->address);
  }

  template <class Method>
  void transfer(const Arguments& args, Method method) {
    Buffer& buffer = *find(buffers_, integer(args[0]));
    const int64_t offset = integer(args[1]);
    auto host = args[2].As<Napi::Uint8Array>();
    const int64_t bytes = host.ByteLength();
    if (offset < 0 || bytes > buffer.bytes - offset) fail("A transfer reaches outside its buffer.");
    if (bytes > 0) (backend().*method)(buffer, offset, host.Data(), bytes);
  }
  void write(const Arguments& args) { transfer(args, &Backend::write); }
  void read(const Arguments& args) { transfer(args, &Backend::read); }

  Napi::Value record(const Arguments& args) {
    auto program = std::make_unique<Program>();
    program->schedule = decodeSchedule(args[0].ToObject(), [&](int handle) -> Buffer& {
      return *(program->buffers[handle] = find(buffers_, handle));
    });
    program->recording = backend().record(program->schedule);
    programs_[++handles_] = std::move(program);
    return Napi::Number::New(args.Env(), handles_);
  }

  void launch(const Arguments& args) { recording(args).launch(); }

  void run(const Arguments& args) {
    Recording& replay = recording(args);
    for (int64_t times = integer(args[1]); times > 0; times--) replay.launch();
    backend().synchronize();
  }

  Napi::Value time(const Arguments& args) {
    Recording& replay = recording(args);
    std::vector<double> times(integer(args[1]));
    backend().synchronize();
    for (double& milliseconds : times) {
      const auto start = std::chrono::steady_clock::now();
      replay.launch();
      backend().synchronize();
      milliseconds = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
    return toArray(args.Env(), times);
  }

  Napi::Value profile(const Arguments& args) { return toArray(args.Env(), recording(args).profile()); }
  void synchronize(const Arguments&) { backend().synchronize(); }
  Napi::Value fork(const Arguments& args) { return address(args.Env(), backend().fork()); }
  void join(const Arguments&) { backend().join(); }

  void free(const Arguments& args) {
    drain();
    programs_.erase(integer(args[0]));
    buffers_.erase(integer(args[0]));
  }

  void close(const Arguments&) {
    drain();
    programs_.clear();
    buffers_.clear();
    backend_.reset();
  }

  std::unique_ptr<Backend> backend_;
  std::map<int, std::shared_ptr<Buffer>> buffers_;
  std::map<int, std::unique_ptr<Program>> programs_;
  int handles_ = 0;
};

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  const auto list = [](const Arguments& args) { return toArray(args.Env(), listDevices(), describe); };
  exports.Set("listDevices", Napi::Function::New(env, list));
  exports.Set("Device", Device::define(env));
  return exports;
}

}  // namespace

NODE_API_MODULE(slipway, initialise)

}  // namespace slipway
