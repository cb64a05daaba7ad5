#include "block.h"

#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>
#include <vector>

#include "addon/dispatch.h"
#include "background.h"
#include "deliveries.h"

namespace emulator {
namespace {

// Only a fiber's first start goes through ucontext, whose every switch costs a system call.
struct Fiber {
  jmp_buf start, resume;
  bool created;
  char stack[128 * 1024];
};

struct Warp {
  // A bit for each lane.
  uint32_t live, ready, met, polling;
  void* items[kLanes];
  void (*action)(void**);
};

struct Barrier {
  std::vector<int> waiting;
  int count;
  bool votes, outcome;
};

Fiber fibers[kMaxThreads];
jmp_buf scheduler;
std::vector<Warp> warps;
std::vector<Barrier> barriers;
int liveThreads, idleTurns;
size_t sharedLimit;
const std::function<void()>* body;
std::string problem, omission;
std::minstd_rand chance;

uint32_t bitOf(int thread) { return 1u << thread % kLanes; }

void suspend() {
  if (!_setjmp(fibers[thread].resume)) _longjmp(scheduler, 1);
}

void live() {
  if (!_setjmp(fibers[thread].start)) _longjmp(scheduler, 1);
  (*body)();
  leaveBackground();
  warps[thread / kLanes].live &= ~bitOf(thread);
  liveThreads--;
  _longjmp(scheduler, 1);
}

void create(Fiber& fiber) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = fiber.stack, .ss_size = sizeof fiber.stack};
  makecontext(&context, live, 0);
  fiber.created = true;
  if (!_setjmp(scheduler)) setcontext(&context);
}

void resume(int number) {
  thread = number;
  threadIdx = dim3(number % blockDim.x, number / blockDim.x % blockDim.y, number / blockDim.x / blockDim.y);
  if (!_setjmp(scheduler)) _longjmp(fibers[thread].resume, 1);
  if (!problem.empty()) slipway::fail(std::exchange(problem, ""));
}

void runWarp(int number) {
  Warp& warp = warps[number];
  const int order = chance() % kLanes;
  while (warp.ready) {
    for (int step = 0; step < kLanes; step++) {
      if (warp.ready & bitOf(step ^ order)) resume(number * kLanes + (step ^ order));
    }
    warp.ready = warp.met == warp.live ? std::exchange(warp.met, 0) : 0;
    if (warp.ready) warp.action(warp.items), idleTurns = 0;
  }
  warp.ready = std::exchange(warp.polling, 0);
}

void openBarriers() {
  for (Barrier& barrier : barriers) {
    if (int(barrier.waiting.size()) < (barrier.count ? barrier.count : liveThreads)) continue;
    idleTurns = 0;
    for (int waiter : std::exchange(barrier.waiting, {})) warps[waiter / kLanes].ready |= bitOf(waiter);
    barrier.outcome = std::exchange(barrier.votes, false);
  }
}

void runBlock() {
  liveThreads = blockDim.x * blockDim.y * blockDim.z;
  warps.assign(slipway::ceilDiv(liveThreads, kLanes), {});
  barriers.assign(16, {});
  std::memset(shared, 0xff, sizeof shared);
  resetBackground();
  closeDeliveries();
  idleTurns = 0;
  for (thread = 0; thread < liveThreads; thread++) {
    Fiber& fiber = fibers[thread];
    if (!fiber.created) create(fiber);
    std::memcpy(fiber.resume, fiber.start, sizeof(jmp_buf));
    warps[thread / kLanes].ready = warps[thread / kLanes].live |= bitOf(thread);
  }
  while (liveThreads > 0) {
    std::vector<int> ready;
    for (size_t number = 0; number < warps.size(); number++) {
      if (warps[number].ready) ready.push_back(number);
    }
    if (ready.empty() || ++idleTurns > 1000) fault("threads wait for each other for ever");
    runWarp(ready[chance() % ready.size()]);
    openBarriers();
  }
  if (!closeDeliveries()) fault("a block ends with a bulk copy under way");
  if (std::any_of(shared + sharedLimit, std::end(shared), [](char byte) { return byte != char(0xff); })) {
    fault("a store went past the block's shared memory");
  }
}

}  // namespace

void runGrid(dim3 grid, dim3 block, size_t sharedBytes, const std::function<void()>& kernel) {
  const char* omit = getenv("SLIPWAY_EMULATOR_OMIT");
  omission = omit ? omit : "";
  gridDim = grid, blockDim = block, sharedLimit = sharedBytes, body = &kernel;
  if (block.x * block.y * block.z > kMaxThreads || std::max(grid.y, grid.z) > 65535) fault("the launch is too large");
  std::vector<dim3> blocks;
  for (unsigned i = 0; i < grid.x * grid.y * grid.z; i++) {
    blocks.emplace_back(i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y);
  }
  std::shuffle(blocks.begin(), blocks.end(), chance);
  for (dim3 each : blocks) blockIdx = each, runBlock();
}

void fault(const std::string& what) {
  const std::string message = "In block " + std::to_string(blockIdx.x) + ", " + what + ".";
  // An exception cannot leave a fiber.
  const void* frame = __builtin_frame_address(0);
  if (frame < fibers || frame >= std::end(fibers)) slipway::fail(message);
  problem = message;
  _longjmp(scheduler, 1);
}

char* sharedAt(uint32_t address, int bytes) {
  if (address % bytes || size_t{address} + bytes > sharedLimit) fault("a shared address is misaligned or too large");
  return shared + address;
}

bool omitted(const Site& site) {
  return !omission.empty() && (site.file_name() + (":" + std::to_string(site.line()))).ends_with("/" + omission);
}

bool barrier(int number, int count, bool vote) {
  Barrier& barrier = barriers.at(number);
  barrier.waiting.push_back(thread);
  barrier.count = count;
  barrier.votes |= vote;
  suspend();
  return barrier.outcome;
}

void yield() {
  warps[thread / kLanes].polling |= bitOf(thread);
  suspend();
}

void meetWarp(void* item, void (*action)(void**)) {
  Warp& warp = warps[thread / kLanes];
  if (warp.met && warp.action != action) fault("a warp's lanes reach different instructions");
  warp.met |= bitOf(thread);
  warp.items[thread % kLanes] = item;
  warp.action = action;
  suspend();
}

}  // namespace emulator
