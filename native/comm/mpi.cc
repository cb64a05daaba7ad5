#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "comm/transfer.h"

namespace slipway::comm {
namespace {

// MPI counts are ints, so a long message goes in pieces.
template <class Start>
void inPieces(int64_t bytes, std::vector<MPI_Request>& requests, Start start) {
  constexpr int64_t kPiece = 1 << 30;
  for (int64_t done = 0; done < bytes; done += kPiece) {
    check(start(done, static_cast<int>(std::min(kPiece, bytes - done)), &requests.emplace_back()),
          "starting a transfer");
  }
}

// A halo involves few neighbours, so messages go only between the pairs that have something to say.
void startAllToAll(const Group& group, const Transfer& transfer, std::vector<MPI_Request>& requests) {
  char *to = transfer.receive, *own = nullptr;
  for (int peer = 0; peer < group.size; to += transfer.receiveBytes.at(peer++)) {
    if (peer == group.rank) {
      own = to;
      continue;
    }
    inPieces(transfer.receiveBytes.at(peer), requests, [&](int64_t done, int bytes, MPI_Request* request) {
      return MPI_Irecv(to + done, bytes, MPI_BYTE, peer, 0, group.ranks, request);
    });
  }
  const char* from = transfer.send;
  for (int peer = 0; peer < group.size; from += transfer.sendBytes.at(peer++)) {
    if (peer == group.rank) {
      if (transfer.sendBytes.at(peer) > 0) std::memcpy(own, from, transfer.sendBytes[peer]);
      continue;
    }
    inPieces(transfer.sendBytes.at(peer), requests, [&](int64_t done, int bytes, MPI_Request* request) {
      return MPI_Isend(from + done, bytes, MPI_BYTE, peer, 0, group.ranks, request);
    });
  }
}

}  // namespace

void check(int status, const char* step) {
  if (status == MPI_SUCCESS) return;
  char reason[MPI_MAX_ERROR_STRING];
  int length;
  MPI_Error_string(status, reason, &length);
  throw std::runtime_error(std::string("MPI failed while ") + step + ": " + reason +
                           ". Another rank may have ended; see its log.");
}

std::vector<MPI_Request> startMpi(const Group& group, const Transfer& transfer) {
  std::vector<MPI_Request> requests;
  if (transfer.kind == "allToAll") {
    startAllToAll(group, transfer, requests);
    return requests;
  }
  const bool wide = transfer.dtype == "float64";
  const MPI_Datatype type = wide ? MPI_DOUBLE : transfer.dtype == "int32" ? MPI_INT32_T : MPI_FLOAT;
  const MPI_Op combine = transfer.combine == "max" ? MPI_MAX : MPI_SUM;
  inPieces(transfer.receiveBytes.at(0), requests, [&](int64_t done, int bytes, MPI_Request* request) {
    char* data = transfer.receive + done;
    if (transfer.kind == "broadcast") return MPI_Ibcast(data, bytes, MPI_BYTE, transfer.root, group.ranks, request);
    return MPI_Iallreduce(MPI_IN_PLACE, data, bytes / (wide ? 8 : 4), type, combine, group.ranks, request);
  });
  return requests;
}

}  // namespace slipway::comm
