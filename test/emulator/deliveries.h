// Bulk copies and their mbarriers, named by shared address. A copy's target is NaN until a thread awaits its phase.
#pragma once

#include <cstdint>

namespace emulator {

void prepareDelivery(uint32_t barrier);
void announceDelivery(uint32_t barrier, int bytes);
void startDelivery(uint32_t barrier, uint32_t target, const void* source, int bytes);
void awaitDelivery(uint32_t barrier, bool parity);

// Forgets the barriers of the block that ran last, and says whether it awaited every copy.
bool closeDeliveries();

}  // namespace emulator
