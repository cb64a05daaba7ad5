#include "comm/progress.h"

#include <chrono>

namespace slipway::comm {

// Each look takes a few microseconds from the rank's kernels, and a message needs a few looks.
constexpr std::chrono::microseconds kBetweenLooks{200};
constexpr std::chrono::microseconds kSpin{200};

bool Progress::Pending::advance() {
  if (!done && status == MPI_SUCCESS) status = MPI_Testall(pieces.size(), pieces.data(), &done, MPI_STATUSES_IGNORE);
  return done || status != MPI_SUCCESS;
}

Progress::Progress(bool threaded) {
  if (threaded) thread_ = std::thread(&Progress::serve, this);
}

Progress::~Progress() {
  {
    const auto held = lock();
    stopping_ = true;
  }
  started_.notify_one();
  if (thread_.joinable()) thread_.join();
}

int Progress::start(const Group& group, const Transfer& transfer) {
  {
    const auto held = lock();
    lastRequest_ = (lastRequest_ + 1) % INT32_MAX;
    pending_[lastRequest_] = {startMpi(group, transfer)};
  }
  started_.notify_one();
  return lastRequest_;
}

void Progress::wait(int request) {
  const auto held = lock();
  Pending pending = std::move(pending_.at(request));
  pending_.erase(request);
  // MPI_Waitall would spin through its time slice, even when the awaited rank needs this very core.
  const auto patience = std::chrono::steady_clock::now() + kSpin;
  while (!pending.advance()) {
    if (std::chrono::steady_clock::now() > patience) std::this_thread::yield();
  }
  check(pending.status, "waiting for other ranks");
}

void Progress::serve() {
  for (auto held = lock(); !stopping_;) {
    bool idle = true;
    for (auto& entry : pending_) idle &= entry.second.advance();
    if (idle) {
      started_.wait(held);
    } else {
      started_.wait_for(held, kBetweenLooks);
    }
  }
}

}  // namespace slipway::comm
