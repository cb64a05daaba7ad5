// Weights too wide for shared memory are staged in device memory, and pass through a ring of slots a slab at a time.
// A block has 256 threads.
#pragma once

#include "cuda/mlp/ring.cuh"
#include "cuda/mlp/staged.cuh"

namespace slipway::cuda::mlp {

// Set by `SharedPlan`.
struct Supply {
  // How many weights, or slabs of them, shared memory holds.
  int slots;
  // For weights that are streamed: their staged slabs, in the order in which each tile uses them.
  const char* slabs;
  int slabCount;
  // 2^32 / slabCount, rounded up.
  unsigned reciprocal;
};

// A slab has all of a weight's outputs, and 128 bytes of their inputs.
constexpr int kWidest = 256, kSlabBytes = kWidest * 128;
template <class T>
constexpr int kSlabInputs = 128 / sizeof(T);
template <class T>
using Slab = Staged<T, kWidest, kSlabInputs<T>>;

// On Ampere all threads copy, and the whole block meets at each slab.
struct CopiedSlabs {
  static constexpr int kShallowRing = 2, kDeepRing = 4;
  char* memory;
  Supply supply;
  int requested = 0, nextSlab = 0;

  // A block must not leave its shared memory to the next while copies are under way.
  SLIPWAY_INLINE ~CopiedSlabs() { awaitCopies<0>(); }

  SLIPWAY_INLINE void start(int) {
    while (supply.slabCount > 0 && requested < supply.slots - 1) request();
  }

  template <class T>
  SLIPWAY_INLINE void multiplyByNext(Sums<kWidest>& sums, const Piece<T> (&pieces)[kSlabInputs<T> / kChunk]) {
    if (supply.slots == kDeepRing)
      awaitCopies<kDeepRing - 2>();
    else
      awaitCopies<kShallowRing - 2>();
    publishShared();
    request();
    Slab<T>{slotOf(requested)}.template multiply<false>(sums, pieces);
  }

 private:
  SLIPWAY_INLINE char* slotOf(int slab) const { return memory + (slab & (supply.slots - 1)) * kSlabBytes; }

  SLIPWAY_INLINE void request() {
    const char* source = supply.slabs + nextSlab * kSlabBytes + 16 * threadIdx.x;
    nextSlab = nextSlab + 1 < supply.slabCount ? nextSlab + 1 : 0;
    const uint32_t target = sharedAddress(slotOf(requested++)) + 16 * threadIdx.x;
    SLIPWAY_UNROLL(pass, kSlabBytes / 4096) copyAsync(target + 4096 * pass, source + 4096 * pass, true);
    commitCopies();
  }
};

// On Hopper the copy engine does it, and one warpgroup can multiply while the other does the rest. Slabs that all fit
// are copied only once. Rows of TF32 leave less room, so there a slot has half of a slab's outputs.
template <class T>
struct DeliveredSlabs {
  static constexpr int kParts = sizeof(T) / 2, kSlots = 5, kSlotBytes = kSlabBytes / kParts;
  static constexpr int kBytes = kSlots * kSlotBytes + 128, kSteps = 4;
  char* memory;
  Supply supply;
  unsigned position = 0;
  // The reduction puts it in a uniform register, where products want their operands' addresses.
  uint32_t address = __reduce_max_sync(kAllLanes, sharedAddress(memory));

  // `length` is how many slabs this warpgroup will take.
  SLIPWAY_INLINE void start(int length) {
    ring().start(kParts * (allFit() ? min(length, supply.slabCount) : length), requester());
  }

  SLIPWAY_INLINE void multiplyByNext(Sums<kWidest>& sums, const Piece<T> (&pieces)[kSlabInputs<T> / kChunk]) {
    constexpr int kGroups = kWidest / 64 / kParts;
    uint32_t operands[kSteps][4];
    Slab<T>::toOperands(pieces, operands);
    pin(operands);
    pin(sums.values);
    SLIPWAY_UNROLL(part, kParts) {
      const uint32_t slot = await(part);
      beginProducts();
      SLIPWAY_UNROLL(step, kSteps) SLIPWAY_UNROLL(group, kGroups) {
        warpgroupMultiply<T, false>(sums.values + 32 * (part * kGroups + group), operands[step],
                                    Slab<T>::template operand<false>(slot, step, 8 * group));
      }
      commitProducts();
    }
    if constexpr (kParts > 1) awaitProducts<1>(), leave(0);
    awaitProducts();
    pin(sums.values);
    leave(kParts - 1);
    advance(kParts);
  }

 protected:
  // Gives the address of a slab, once it has arrived.
  SLIPWAY_INLINE uint32_t await(int ahead) const {
    ring().await(position + ahead);
    return address + (position + ahead) % kSlots * kSlotBytes;
  }

  SLIPWAY_INLINE void leave(int ahead) const { ring().leave(position + ahead, requester()); }

  SLIPWAY_INLINE void advance(int slabs) {
    position += slabs;
    if (allFit() && position == kParts * supply.slabCount) position = 0;
  }

 private:
  struct Requester {
    const DeliveredSlabs& slabs;

    SLIPWAY_INLINE void operator()(unsigned position, Delivery& delivery) const {
      const unsigned slab =
          position - __umulhi(position / kParts, slabs.supply.reciprocal) * slabs.supply.slabCount * kParts;
      delivery.announce(kSlotBytes);
      delivery.copy(sharedAddress(slabs.slotOf(position)), slabs.supply.slabs + slab * kSlotBytes, kSlotBytes);
    }
  };

  SLIPWAY_INLINE Requester requester() const { return {*this}; }
  SLIPWAY_INLINE Ring<kSlots>& ring() const { return *reinterpret_cast<Ring<kSlots>*>(memory + kSlots * kSlotBytes); }
  SLIPWAY_INLINE char* slotOf(unsigned position) const { return memory + position % kSlots * kSlotBytes; }
  SLIPWAY_INLINE bool allFit() const { return kParts * supply.slabCount <= kSlots; }
};

}  // namespace slipway::cuda::mlp
