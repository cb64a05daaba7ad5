#include "cpu/runtime/pool.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <memory>
#include <utility>

namespace slipway::cpu {
namespace {

// About what it costs to put a thread to sleep and wake it a few times over.
constexpr std::chrono::microseconds kSpin{100};

void awaitChange(const std::atomic<int>& value, int old) {
  const auto deadline = std::chrono::steady_clock::now() + kSpin;
  do {
    for (int spin = 0; spin < 32; spin++) {
      if (value.load(std::memory_order_acquire) != old) return;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
  } while (std::chrono::steady_clock::now() < deadline);
  value.wait(old);
}

int allowedCores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1u, std::thread::hardware_concurrency());
}

// A container may see every core of its host, and yet be stopped whenever it has used the time of a few.
int withinQuota(int threads) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen("/sys/fs/cgroup/cpu.max", "r"), std::fclose);
  double quota, period;
  if (!file || std::fscanf(file.get(), "%lf %lf", &quota, &period) != 2) return threads;
  return std::min<double>(threads, std::ceil(quota / period));
}

}  // namespace

Pool::Pool(int threads) : shares_(withinQuota(std::min(threads, allowedCores()))) {}

Pool::~Pool() {
  stopping_ = true;
  epoch_++;
  epoch_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void Pool::run(int64_t tasks, const Job& job) {
  const int count = threads();
  // Threads start on first need, since small plans never use them.
  while (std::ssize(workers_) < count - 1) workers_.emplace_back(&Pool::serve, this, workers_.size() + 1);
  job_ = &job;
  unfinished_.store(tasks, std::memory_order_relaxed);
  for (int64_t thread = 0, begin = 0; thread < count; thread++) {
    const int64_t end = (tasks * (thread + 1) + count - 1) / count;
    if (end == begin) continue;
    shares_[thread].end = end;
    shares_[thread].left.store(end - std::exchange(begin, end), std::memory_order_release);
  }
  epoch_++;
  epoch_.notify_all();
  work(0);
  for (int left; (left = unfinished_.load(std::memory_order_acquire)) != 0;) awaitChange(unfinished_, left);
  if (failed_.load(std::memory_order_relaxed)) {
    failed_ = false;
    std::rethrow_exception(std::exchange(error_, nullptr));
  }
}

void Pool::work(int thread) {
  int done = 0;
  for (int step = 0; step < threads(); step++) {
    Share& share = shares_[(thread + step) % threads()];
    while (share.left.load(std::memory_order_relaxed) > 0) {
      const int64_t left = share.left.fetch_sub(1, std::memory_order_acquire);
      if (left <= 0) break;
      try {
        (*job_)(share.end - left, thread);
      } catch (...) {
        if (!failed_.exchange(true)) error_ = std::current_exception();
      }
      done++;
    }
  }
  if (done > 0 && unfinished_.fetch_sub(done) == done && thread != 0) unfinished_.notify_one();
}

void Pool::serve(int thread) {
  for (int seen = epoch_; !stopping_; seen = epoch_) {
    work(thread);
    awaitChange(epoch_, seen);
  }
}

}  // namespace slipway::cpu
