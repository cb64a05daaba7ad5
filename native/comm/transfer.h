// This module is plain C++17 and needs nothing from addon/, so that a cluster's own mpicxx can build it.
#pragma once

#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace slipway::comm {

// As Transfer in main/compute/native/communicator.ts.
struct Transfer {
  std::string kind, dtype, combine;
  std::vector<int64_t> sendBytes, receiveBytes;
  int root = 0;
  const char* send = nullptr;
  char* receive = nullptr;
};

struct Group {
  MPI_Comm ranks;
  int rank, size;
  std::shared_ptr<void> nccl;
};

// Throws, naming the step, unless the status is success.
void check(int status, const char* step);

std::vector<MPI_Request> startMpi(const Group& group, const Transfer& transfer);

// Null on every rank unless all have NCCL and a GPU of their own. The GPU is the thread's current one.
std::shared_ptr<void> openNccl(const Group& group);
void enqueueNccl(const Group& group, const Transfer& transfer, void* stream);

}  // namespace slipway::comm
