#include "addon/backend.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "cpu/runtime/pages.h"
#include "cpu/runtime/pool.h"
#include "cpu/runtime/registry.h"

namespace slipway {
namespace cpu {
namespace {

// A step with less work than this is over before another thread could join in.
constexpr double kParallelNanoseconds = 6000;

struct Work {
  Phase phase;
  Task task;
};

// The threads, each with its scratch memory.
class Team {
 public:
  explicit Team(int threads) : pool(threads), members_(pool.threads()) {}

  void reserve(int64_t bytes) {
    for (Member& member : members_) {
      if (bytes > (member.scratch ? member.scratch->bytes : 0)) member.scratch = std::make_unique<Pages>(bytes);
    }
  }

  void beginStep() { step_++; }

  void run(const Work& work, int64_t task, int thread) {
    Member& member = members_[thread];
    const bool resumed = member.lastWork == &work && member.lastStep == step_;
    member.lastWork = &work;
    member.lastStep = step_;
    work.task(task, {thread, member.scratch ? member.scratch->address : nullptr, resumed});
  }

  Pool pool;

 private:
  struct alignas(64) Member {
    std::unique_ptr<Pages> scratch;
    const Work* lastWork = nullptr;
    int64_t lastStep = 0;
  };

  std::vector<Member> members_;
  int64_t step_ = 0;
};

// Phases that may run together, with their tasks numbered end to end.
class Step {
 public:
  void add(const Work& work) {
    works_.push_back(&work);
    starts_.push_back(starts_.back() + work.phase.tasks);
    nanoseconds_ += work.phase.nanoseconds;
    if (starts_.back() > INT32_MAX) fail("A level of the plan has too many tasks.");
  }

  void run(Team& team) const {
    team.beginStep();
    if (starts_.back() == 1 || nanoseconds_ < kParallelNanoseconds || team.pool.threads() == 1) {
      for (const Work* work : works_) {
        for (int64_t task = 0; task < work->phase.tasks; task++) team.run(*work, task, 0);
      }
      return;
    }
    team.pool.run(starts_.back(), [this, &team](int64_t task, int thread) {
      const auto index = std::ranges::upper_bound(starts_, task) - starts_.begin() - 1;
      team.run(*works_[index], task - starts_[index], thread);
    });
  }

 private:
  std::vector<const Work*> works_;
  std::vector<int64_t> starts_{0};
  double nanoseconds_ = 0;
};

class CpuRecording : public Recording, Recorder {
 public:
  CpuRecording(const Schedule& schedule, Isa isa, Team& team) : team_(team) {
    for (const Dispatch& dispatch : schedule.dispatches) {
      const auto kernel = kernelsFor(isa).find(dispatch.operation);
      if (kernel == kernelsFor(isa).end()) fail("The CPU has no kernel for " + dispatch.operation + ".");
      phases_.emplace_back();
      kernel->second(dispatch, *this);
    }
    // Within a level, the first phases of all dispatches run together, then the second ones, and so on.
    for (size_t level = 0; level + 1 < schedule.levelStarts.size(); level++) {
      const size_t first = steps_.size();
      for (int index = schedule.levelStarts[level]; index < schedule.levelStarts[level + 1]; index++) {
        steps_.resize(std::max(steps_.size(), first + phases_[index].size()));
        for (size_t phase = 0; phase < phases_[index].size(); phase++) steps_[first + phase].add(phases_[index][phase]);
      }
    }
  }

  void launch() override {
    for (const Step& step : steps_) step.run(team_);
  }

  std::vector<double> profile() override {
    std::vector<double> times(phases_.size());
    for (size_t index = 0; index < phases_.size(); index++) {
      for (const Work& work : phases_[index]) {
        Step step;
        step.add(work);
        const auto start = std::chrono::steady_clock::now();
        step.run(team_);
        times[index] += std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
      }
    }
    return times;
  }

 private:
  int threads() const override { return team_.pool.threads(); }

  void add(Phase phase, Task task) override {
    team_.reserve(phase.scratchBytes);
    if (phase.tasks > 0) phases_.back().push_back({phase, std::move(task)});
  }

  Team& team_;
  std::vector<std::vector<Work>> phases_;
  std::vector<Step> steps_;
};

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(int threads) : team_(threads) {}

  DeviceInfo info() const override {
    DeviceInfo info;
    info.name = nameOf(isa_);
    info.memoryBytes = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
    info.processors = team_.pool.threads();
    info.vectorBytes = 16 << static_cast<int>(isa_);
    for (const auto& [name, kernel] : kernelsFor(isa_)) info.kernels.push_back(name);
    return info;
  }

  std::unique_ptr<Buffer> allocate(int64_t bytes) override { return std::make_unique<Pages>(bytes); }

  void write(Buffer& buffer, int64_t byteOffset, const void* from, int64_t bytes) override {
    std::memcpy(static_cast<char*>(buffer.address) + byteOffset, from, bytes);
  }

  void read(Buffer& buffer, int64_t byteOffset, void* to, int64_t bytes) override {
    std::memcpy(to, static_cast<char*>(buffer.address) + byteOffset, bytes);
  }

  std::unique_ptr<Recording> record(const Schedule& schedule) override {
    return std::make_unique<CpuRecording>(schedule, isa_, team_);
  }

  void synchronize() override {}

 private:
  Isa isa_ = chooseIsa();
  Team team_;
};

}  // namespace
}  // namespace cpu

std::vector<DeviceInfo> listDevices() { return {cpu::CpuBackend(1).info()}; }

std::unique_ptr<Backend> openBackend(int, int threads) {
  return std::make_unique<cpu::CpuBackend>(std::clamp(threads, 1, 1024));
}

}  // namespace slipway
