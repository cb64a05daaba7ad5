#include "deliveries.h"

#include <algorithm>
#include <map>
#include <utility>

#include "background.h"

namespace emulator {
namespace {

struct Phase {
  bool parity, announced;
  int missingBytes;
  std::map<uint32_t, std::string> copies;
};

std::map<uint32_t, Phase> phases;

Phase& phaseOf(uint32_t barrier) {
  if (!phases.contains(barrier)) fault("an mbarrier was not initialised");
  return phases[barrier];
}

}  // namespace

void prepareDelivery(uint32_t barrier) {
  sharedAt(barrier, 8);
  phases[barrier] = {};
}

void announceDelivery(uint32_t barrier, int bytes) {
  Phase& phase = phaseOf(barrier);
  if (std::exchange(phase.announced, true)) fault("a slot is refilled before anything awaited it");
  phase.missingBytes += bytes;
}

void startDelivery(uint32_t barrier, uint32_t target, const void* source, int bytes) {
  phaseOf(barrier).missingBytes -= bytes;
  phaseOf(barrier).copies[target].assign(static_cast<const char*>(source), bytes);
  writeByProxy(target, std::string(bytes, char(0xff)));
}

void awaitDelivery(uint32_t barrier, bool parity) {
  while (phaseOf(barrier).parity == parity) {
    Phase& phase = phaseOf(barrier);
    if (!phase.announced || phase.missingBytes != 0) {
      yield();
      continue;
    }
    for (const auto& [target, data] : phase.copies) writeByProxy(target, data);
    phase = {!parity};
  }
}

bool closeDeliveries() {
  return std::ranges::none_of(std::exchange(phases, {}), [](const auto& each) { return each.second.announced; });
}

}  // namespace emulator
