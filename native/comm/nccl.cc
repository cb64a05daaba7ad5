// NCCL is loaded at run time, so the module builds and works where it is absent. Only its stable core is used.
#include <dlfcn.h>

#include <stdexcept>

#include "comm/transfer.h"

namespace slipway::comm {
namespace {

struct UniqueId {
  char bytes[128];
};

// NCCL's ncclDataType_t and ncclRedOp_t.
enum DataType { kByte = 1, kInt32 = 2, kFloat32 = 7, kFloat64 = 8 };
enum Combine { kSum = 0, kMax = 2 };

void* library() {
  static void* const handle = dlopen("libnccl.so.2", RTLD_NOW);
  return handle;
}

// The argument types must be exactly those of the function.
template <class Result = int, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  void* function = dlsym(library(), name);
  if (!function) throw std::runtime_error(std::string("This NCCL lacks ") + name + ". Version 2.7 or later is needed.");
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

template <class... Arguments>
void require(const char* name, Arguments... arguments) {
  if (const int status = call(name, arguments...)) {
    throw std::runtime_error(std::string(name) + " failed: " + call<const char*>("ncclGetErrorString", status) +
                             ". Set NCCL_DEBUG=WARN to see why.");
  }
}

bool everywhere(const Group& group, bool here) {
  int all = here;
  check(MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, group.ranks), "agreeing on NCCL");
  return all;
}

}  // namespace

std::shared_ptr<void> openNccl(const Group& group) {
  UniqueId id{};
  if (!everywhere(group, library() && (group.rank > 0 || call("ncclGetUniqueId", &id) == 0))) return nullptr;
  check(MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, group.ranks), "introducing the ranks to NCCL");
  // This fails where two ranks share a GPU.
  void* opened = nullptr;
  const bool ready = call("ncclCommInitRank", &opened, group.size, id, group.rank) == 0;
  std::shared_ptr<void> nccl;
  // Unlike destroying it, aborting a communicator does not wait for ranks that may have died.
  if (ready) nccl.reset(opened, [](void* handle) { call("ncclCommAbort", handle); });
  return everywhere(group, ready) ? nccl : nullptr;
}

void enqueueNccl(const Group& group, const Transfer& transfer, void* stream) {
  void* nccl = group.nccl.get();
  if (!nccl) throw std::runtime_error("The communicator has been closed.");
  const char* from = transfer.send;
  char* to = transfer.receive;
  const size_t bytes = transfer.receiveBytes.at(0);
  if (transfer.kind == "broadcast")
    return require("ncclBroadcast", from, to, bytes, kByte, transfer.root, nccl, stream);
  if (transfer.kind == "allReduce") {
    const DataType type = transfer.dtype == "float64" ? kFloat64 : transfer.dtype == "int32" ? kInt32 : kFloat32;
    const Combine combine = transfer.combine == "max" ? kMax : kSum;
    return require("ncclAllReduce", from, to, bytes / (type == kFloat64 ? 8 : 4), type, combine, nccl, stream);
  }
  require("ncclGroupStart");
  for (int peer = 0; peer < group.size; peer++) {
    const size_t out = transfer.sendBytes.at(peer), in = transfer.receiveBytes.at(peer);
    if (out > 0) require("ncclSend", from, out, kByte, peer, nccl, stream);
    if (in > 0) require("ncclRecv", to, in, kByte, peer, nccl, stream);
    from += out;
    to += in;
  }
  require("ncclGroupEnd");
}

}  // namespace slipway::comm
