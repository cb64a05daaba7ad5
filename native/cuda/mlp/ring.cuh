// Slots of shared memory that the copy engine fills in turn, for a block of two warpgroups that do not keep in step.
#pragma once

#include "cuda/copy-engine.cuh"

namespace slipway::cuda::mlp {

// Position p of the stream passes through slot p % Slots. No thread is set aside to fill them: the last warp to leave
// a slot calls `request(position, delivery)` for what comes next in it.
template <int Slots>
class Ring {
 public:
  static constexpr int kThreads = 256;

  // Each warpgroup says how many positions it will take.
  template <class Request>
  SLIPWAY_INLINE void start(int length, Request request) {
    if (threadIdx.x < Slots) deliveries_[threadIdx.x].prepare(), leavers_[threadIdx.x] = 0;
    if (threadIdx.x % 128 == 0) lengths_[threadIdx.x / 128] = length;
    publishShared();
#pragma unroll 1
    for (int position = 0; threadIdx.x == 0 && position < min(Slots, max(lengths_[0], lengths_[1])); ++position) {
      request(position, deliveries_[position]);
    }
    reconverge();
  }

  SLIPWAY_INLINE void await(unsigned position) { deliveries_[position % Slots].await(position / Slots); }

  template <class Request>
  SLIPWAY_INLINE void leave(unsigned position, Request request) {
    if (threadIdx.x % 32 == 0 && position + Slots < max(lengths_[0], lengths_[1])) {
      const unsigned slot = position % Slots, others = position < min(lengths_[0], lengths_[1]) ? 7 : 3;
      if (atomicInc(&leavers_[slot], others) == others) request(position + Slots, deliveries_[slot]);
    }
    reconverge();
  }

 private:
  Delivery deliveries_[Slots];
  unsigned leavers_[Slots];
  int lengths_[2];
};

}  // namespace slipway::cuda::mlp
