#pragma once

#include <sys/mman.h>

#include "addon/backend.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes)
#endif

namespace slipway::cpu {

constexpr int64_t kHugePage = 2 << 20;

// Memory comes from mmap, because Electron's allocator ends the process on a request of a few GiB.
class Pages : public Buffer {
 public:
  explicit Pages(int64_t wanted) {
    const int64_t alignment = wanted >= kHugePage ? kHugePage : 4096;
    length_ = roundUp(wanted, alignment) + alignment;
    mapping_ = mmap(nullptr, length_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED) fail("the system has too little free memory");
    address = reinterpret_cast<void*>(roundUp(reinterpret_cast<intptr_t>(mapping_), alignment));
    bytes = wanted;
#ifdef MADV_HUGEPAGE
    if (wanted >= kHugePage) madvise(address, roundUp(wanted, kHugePage), MADV_HUGEPAGE);
#endif
    ASAN_POISON_MEMORY_REGION(mapping_, length_);
    ASAN_UNPOISON_MEMORY_REGION(address, bytes);
  }
  ~Pages() override {
    ASAN_UNPOISON_MEMORY_REGION(mapping_, length_);
    munmap(mapping_, length_);
  }

 private:
  void* mapping_;
  int64_t length_;
};

}  // namespace slipway::cpu
