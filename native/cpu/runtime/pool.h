#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace slipway::cpu {

// The caller works too, and waits only for tasks that others have begun. So a thread that is asleep or has lost its
// core delays nothing. Idle threads spin briefly, to be ready for the next level, and then sleep.
class Pool {
 public:
  using Job = std::function<void(int64_t task, int thread)>;

  // At most one thread per core that the process may use, since more would only spin in the way of the others.
  explicit Pool(int threads);
  ~Pool();

  int threads() const { return static_cast<int>(shares_.size()); }
  // Runs every task, and then rethrows the first exception.
  void run(int64_t tasks, const Job& job);

 private:
  // A run of tasks, claimed by counting down. A claim that succeeds keeps the job alive, so `end` is then stable.
  struct alignas(64) Share {
    std::atomic<int64_t> left{0};
    int64_t end = 0;
  };

  void work(int thread);
  void serve(int thread);

  std::vector<Share> shares_;
  std::vector<std::thread> workers_;
  const Job* job_ = nullptr;
  std::exception_ptr error_;
  std::atomic<bool> failed_{false}, stopping_{false};
  alignas(64) std::atomic<int> epoch_{0};
  alignas(64) std::atomic<int> unfinished_{0};
};

}  // namespace slipway::cpu
