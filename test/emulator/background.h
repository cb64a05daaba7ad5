// What goes on behind a thread's back: cp.async and wgmma. Each begins as early and ends as late as PTX allows.
#pragma once

#include "tensor-cores.h"

namespace emulator {

// The target is NaN until the copy is awaited. A null `source` gives zeros.
void startCopy(uint32_t target, const void* source, int bytes);
void commitCopies();
void awaitCopies(int pending);

// fence.proxy.async: products may read only what shared memory held at the last one.
void fenceProxy();
// What the copy engine writes needs no such fence.
void writeByProxy(uint32_t target, const std::string& bytes);

// A warp's share of a wgmma, of whose operands `a` may be in registers.
struct Product {
  Fragments registers;
  int columns;
  bool bfloat16, transposedA, transposedB, aInRegisters;
  uint64_t a, b;
};

// The sums change only when the product is awaited, and its operands in shared memory must stay until then.
void beginProducts();
void startProduct(const Product& product);
void commitProducts();
void awaitProducts(int pending);

void resetBackground();
// Faults if the thread, which is about to end, has work under way.
void leaveBackground();

}  // namespace emulator
