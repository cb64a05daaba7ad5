// Runs a kernel's blocks one after another, with a fiber for each thread.
//
// A warp runs for as long as it can, and the next is drawn at random. So warps drift as far apart as the barriers let
// them, and so do a warp's lanes between the instructions that they take together.
#pragma once

#include <cstdint>
#include <functional>
#include <source_location>
#include <string>

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

constexpr int kLanes = 32, kMaxThreads = 1024, kMaxSharedBytes = 227 * 1024;

// Full of NaN when a block starts. A shared address is an offset into it.
alignas(1024) inline char shared[kMaxSharedBytes + 1024];

// The running thread's number in its block.
inline int thread;

void runGrid(dim3 grid, dim3 block, size_t sharedBytes, const std::function<void()>& kernel);

template <class Kernel, class... Arguments>
void launch(dim3 grid, dim3 block, size_t sharedBytes, Kernel kernel, Arguments... arguments) {
  runGrid(grid, block, sharedBytes, [&] { kernel(arguments...); });
}

// Ends the launch with an error.
[[noreturn]] void fault(const std::string& what);

// Faults unless the bytes are aligned to their size, and lie in what the launch asked for.
char* sharedAt(uint32_t address, int bytes);

using Site = std::source_location;

// Seeds a bug: the barrier or wait on the line that $SLIPWAY_EMULATOR_OMIT names, as FILE:LINE, does nothing.
bool omitted(const Site& site);

// Waits at one of the block's 16 barriers for `count` threads, or for all. Says whether any of them voted.
bool barrier(int number, int count = 0, bool vote = false);

// Lets other warps run. For a thread that polls.
void yield();

// Waits for the whole warp. `action` then runs once, with every lane's `item`.
void meetWarp(void* item, void (*action)(void** items));

template <class Item, class Action>
Item acrossWarp(Item item, Action) {
  meetWarp(&item, [](void** items) { Action()(reinterpret_cast<Item**>(items)); });
  return item;
}

}  // namespace emulator
