// Most MPI libraries move a message only while the process is in one of their calls. So a thread looks in on the
// transfers that have been started, and they travel while the rank computes.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "comm/transfer.h"

namespace slipway::comm {

class Progress {
 public:
  // The thread needs MPI_THREAD_SERIALIZED. Without it, transfers advance only while they are awaited.
  explicit Progress(bool threaded);
  ~Progress();

  // Hold this during any other call to MPI.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  int start(const Group& group, const Transfer& transfer);
  void wait(int request);

 private:
  struct Pending {
    std::vector<MPI_Request> pieces;
    int done = 0, status = MPI_SUCCESS;

    // Says whether the transfer has ended, well or badly.
    bool advance();
  };

  void serve();

  std::mutex mutex_;
  std::condition_variable started_;
  std::map<int, Pending> pending_;
  int lastRequest_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace slipway::comm
