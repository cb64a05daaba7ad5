// How a CPU kernel is written. Every .cc file in a folder of native/cpu, other than runtime/, is compiled once per
// instruction set. Keep its code in `namespace slipway::cpu::SLIPWAY_ISA`, and give it no global with a constructor,
// which would run on processors that lack the instructions.
#pragma once

#include <functional>

#include "addon/dispatch.h"

namespace slipway::cpu {

enum class Isa { baseline, avx2, avx512 };

struct Worker {
  int index;      // Below Recorder::threads. Results must not depend on it.
  void* scratch;  // The thread's own, page-aligned, and rubbish at the start of a task unless `resumed`.
  bool resumed;   // The thread's last task was of this phase and replay, and the scratch memory is as that left it.
};

// Independent tasks. Each thread starts on its own run of neighbouring tasks, and then helps the others.
struct Phase {
  int64_t tasks = 1;
  double nanoseconds = 1e9;  // A rough total on one core. Below a few thousand, waking other threads does not pay.
  int64_t scratchBytes = 0;
};

using Task = std::function<void(int64_t task, const Worker& worker)>;

// A kernel runs once, when the plan is recorded. It adds the phases that each replay will run, in order, and its tasks
// capture by value. The dispatch itself outlives the recording. A task may call `fail`.
class Recorder {
 public:
  virtual int threads() const = 0;
  virtual void add(Phase phase, Task task) = 0;

 protected:
  ~Recorder() = default;
};

using Kernel = void (*)(const Dispatch&, Recorder&);

void registerKernel(const char* operation, Isa isa, Kernel kernel);

}  // namespace slipway::cpu

// Registration runs on every processor, so it is compiled for the oldest.
#ifdef __x86_64__
#define SLIPWAY_AT_LOAD __attribute__((constructor, target("arch=x86-64")))
#else
#define SLIPWAY_AT_LOAD __attribute__((constructor))
#endif

// SLIPWAY_CPU_KERNEL(name, function) makes `function` the kernel of the operation `name`.
#define SLIPWAY_CPU_KERNEL(operation, ...)                                                     \
  SLIPWAY_AT_LOAD static void register_##operation() {                                         \
    ::slipway::cpu::registerKernel(#operation, ::slipway::cpu::Isa::SLIPWAY_ISA, __VA_ARGS__); \
  }
