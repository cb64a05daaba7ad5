#pragma once

#include "cuda/instructions.cuh"

inline void __pipeline_memcpy_async(void* target, const void* source, int bytes) {
  emulator::startCopy(slipway::cuda::sharedAddress(target), source, bytes);
}
inline void __pipeline_commit() { emulator::commitCopies(); }
inline void __pipeline_wait_prior(int pending) { emulator::awaitCopies(pending); }
