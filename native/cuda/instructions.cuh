// The PTX instructions that kernels use. test/emulator has a twin of this file, for the host.
#pragma once

#include "cuda/elements.cuh"

namespace slipway::cuda {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool kHasWarpgroups = true;
#else
constexpr bool kHasWarpgroups = false;
#endif

template <class T = char>
SLIPWAY_INLINE T* sharedMemory() {
  extern __shared__ __align__(1024) char memory[];
  return reinterpret_cast<T*>(memory);
}

// threadIdx.x, read afresh. Addresses derived from it are then not kept across tiles, which would spill registers.
SLIPWAY_INLINE uint32_t freshThread() {
  uint32_t thread;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
  return thread;
}

SLIPWAY_INLINE uint32_t sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

SLIPWAY_INLINE uint32_t packBfloat16(float low, float high) {
  uint32_t word;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  return word;
}

SLIPWAY_INLINE uint32_t packFloat16(float low, float high) {
  uint32_t word;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  return word;
}

SLIPWAY_INLINE float unpackFloat16(uint16_t bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

SLIPWAY_INLINE uint32_t addBfloat16Pairs(uint32_t a, uint32_t b) {
  constexpr uint32_t kOnes = 0x3f803f80;
  asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(kOnes), "r"(b));
  return a;
}

// a b + c. The default is minus zero, which changes nothing.
SLIPWAY_INLINE uint32_t multiplyBfloat16Pairs(uint32_t a, uint32_t b, uint32_t c = 0x80008000) {
  asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
  return a;
}

SLIPWAY_INLINE float roundToTf32(float value) {
  uint32_t bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return __uint_as_float(bits);
}

SLIPWAY_INLINE float fastTanh(float x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

SLIPWAY_INLINE float fastExp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

SLIPWAY_INLINE float fastReciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// These two are good to about 20 bits.
SLIPWAY_INLINE double roughReciprocal(double x) {
  double y;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  return y;
}

SLIPWAY_INLINE double roughInverseRoot(double x) {
  double y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  return y;
}

// Starts 16-byte aligned memory on its way to the L2 cache. Hopper only.
SLIPWAY_INLINE void prefetchBytes(const void* address, int bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(address), "r"(bytes));
}

SLIPWAY_INLINE void prefetchSector(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

// Gives zeros unless `wanted`. As one instruction it cannot become a branch, which would keep loads apart.
SLIPWAY_INLINE void loadVectorIf(bool wanted, uint32_t (&words)[4], const void* source) {
  words[0] = words[1] = words[2] = words[3] = 0;
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %5, 0; @p ld.global.v4.b32 {%0,%1,%2,%3}, [%4]; }"
               : "+r"(words[0]), "+r"(words[1]), "+r"(words[2]), "+r"(words[3])
               : "l"(source), "r"(int(wanted)));
}

template <bool ReadAgain>
SLIPWAY_INLINE void storeVectorIf(bool wanted, void* target, const uint32_t (&words)[4]) {
  if (!wanted) return;
  const uint4 vector{words[0], words[1], words[2], words[3]};
  ReadAgain ? __stcg(static_cast<uint4*>(target), vector) : __stcs(static_cast<uint4*>(target), vector);
}

// Adds to device memory without waiting. One thread's additions to a place keep their order. Hopper only.
SLIPWAY_INLINE void addPair(float2* target, float x, float y) {
  asm volatile("red.global.add.v2.f32 [%0], {%1, %2};" ::"l"(target), "f"(x), "f"(y) : "memory");
}

// Copies 16 bytes to shared memory in the background, or zeros when not `valid`.
SLIPWAY_INLINE void copyAsync(uint32_t target, const void* source, bool valid) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target), "l"(source), "r"(valid ? 16 : 0));
}

SLIPWAY_INLINE void copyWordAsync(uint32_t target, const void* source, bool valid) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(target), "l"(source), "r"(valid ? 4 : 0));
}

SLIPWAY_INLINE void commitCopies() { asm volatile("cp.async.commit_group;"); }

template <int Pending>
SLIPWAY_INLINE void awaitCopies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

template <bool Transposed>
SLIPWAY_INLINE void loadMatrices(uint32_t (&m)[4], uint32_t address) {
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                 : "r"(address));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                 : "r"(address));
  }
}

SLIPWAY_INLINE void storeMatrices(uint32_t address, const uint32_t (&m)[4]) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(address), "r"(m[0]), "r"(m[1]),
               "r"(m[2]), "r"(m[3]));
}

#define SLIPWAY_SUMS4(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SLIPWAY_SUMS16(d, i) \
  SLIPWAY_SUMS4(d, i), SLIPWAY_SUMS4(d, i + 4), SLIPWAY_SUMS4(d, i + 8), SLIPWAY_SUMS4(d, i + 12)
#define SLIPWAY_SUMS32(d) SLIPWAY_SUMS16(d, 0), SLIPWAY_SUMS16(d, 16)
#define SLIPWAY_OPERAND(a) "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3])
#define SLIPWAY_REGISTERS32                                 \
  "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
  "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}"
#define SLIPWAY_SUMS128(d) \
  SLIPWAY_SUMS32(d), SLIPWAY_SUMS32((d + 32)), SLIPWAY_SUMS32((d + 64)), SLIPWAY_SUMS32((d + 96))
#define SLIPWAY_REGISTERS128                                                                                  \
  "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,"   \
  "%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,"  \
  "%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,"  \
  "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101,%102,%103,%104," \
  "%105,%106,%107,%108,%109,%110,%111,%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125," \
  "%126,%127}"

// A warp's d[16 x 8] += a b, over 32 bytes of the inner dimension.
template <class T>
SLIPWAY_INLINE void warpMultiply(float* d, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  if constexpr (kIsBfloat16<T>) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : SLIPWAY_SUMS4(d, 0)
        : SLIPWAY_OPERAND(a), "r"(b0), "r"(b1));
  } else {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : SLIPWAY_SUMS4(d, 0)
        : SLIPWAY_OPERAND(a), "r"(b0), "r"(b1));
  }
}

// The same in float64, for d[8 x 8].
SLIPWAY_INLINE void warpMultiply(double (&d)[2], double a, double b) {
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+d"(d[0]), "+d"(d[1])
      : "d"(a), "d"(b));
}

// Two of those, one above the other.
SLIPWAY_INLINE void warpMultiply(double (&upper)[2], double (&lower)[2], double a0, double a1, double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
      : "d"(a0), "d"(a1), "d"(b));
#else
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
      : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
      : "d"(a0), "d"(a1), "d"(b));
#endif
}

// Four warps' d[64 x 64] += a b, in the background. Each warp's registers are laid out as for `warpMultiply`.
template <class T, bool Transposed>
SLIPWAY_INLINE void warpgroupMultiply(float* d, const uint32_t (&a)[4], uint64_t b) {
  if constexpr (kIsBfloat16<T>) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 " SLIPWAY_REGISTERS32
                 ", {%32,%33,%34,%35}, %36, 1, 1, 1, %37;"
                 : SLIPWAY_SUMS32(d)
                 : SLIPWAY_OPERAND(a), "l"(b), "n"(int(Transposed)));
  } else {
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k8.f32.tf32.tf32 " SLIPWAY_REGISTERS32
                 ", {%32,%33,%34,%35}, %36, 1, 1, 1;"
                 : SLIPWAY_SUMS32(d)
                 : SLIPWAY_OPERAND(a), "l"(b));
  }
}

// The same for bfloat16 d[64 x 256].
SLIPWAY_INLINE void warpgroupMultiplyWide(float (&d)[128], const uint32_t (&a)[4], uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 " SLIPWAY_REGISTERS128
               ", {%128,%129,%130,%131}, %132, 1, 1, 1, 0;"
               : SLIPWAY_SUMS128(d)
               : SLIPWAY_OPERAND(a), "l"(b));
}

// The same for d[64 x 256], [64 x 128] or [64 x 8], with both operands in shared memory.
template <bool TransposedA, bool TransposedB>
SLIPWAY_INLINE void warpgroupMultiply(float (&d)[128], uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 " SLIPWAY_REGISTERS128
               ", %128, %129, 1, 1, 1, %130, %131;"
               : SLIPWAY_SUMS128(d)
               : "l"(a), "l"(b), "n"(int(TransposedA)), "n"(int(TransposedB)));
}

template <bool TransposedA, bool TransposedB>
SLIPWAY_INLINE void warpgroupMultiply(float (&d)[64], uint64_t a, uint64_t b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 "
      "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
      "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,"
      "%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, %64, %65, 1, 1, 1, %66, %67;"
      : SLIPWAY_SUMS32(d), SLIPWAY_SUMS16(d, 32), SLIPWAY_SUMS16(d, 48)
      : "l"(a), "l"(b), "n"(int(TransposedA)), "n"(int(TransposedB)));
}

template <bool TransposedA, bool TransposedB>
SLIPWAY_INLINE void warpgroupMultiply(float (&d)[4], uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, %6, %7;"
               : SLIPWAY_SUMS4(d, 0)
               : "l"(a), "l"(b), "n"(int(TransposedA)), "n"(int(TransposedB)));
}

// Keeps the compiler from moving work on a register across the start or end of a background product.
SLIPWAY_INLINE void pin(float& value) { asm volatile("" : "+f"(value)::"memory"); }
SLIPWAY_INLINE void pin(uint32_t& value) { asm volatile("" : "+r"(value)::"memory"); }

template <class Value, int N>
SLIPWAY_INLINE void pin(Value (&values)[N]) {
#pragma unroll
  for (int i = 0; i < N; ++i) pin(values[i]);
}

// The assembler starts work as early as it can, even if that spills. It moves none above this branch, which it cannot
// know is never taken.
SLIPWAY_INLINE void separate() {
  asm volatile("{ .reg .pred p; .reg .b32 n; mov.u32 n, %ntid.y; setp.eq.u32 p, n, 77; @p trap; }");
}

// After a lane went its own way, since a warp takes the instructions below together.
SLIPWAY_INLINE void reconverge() { __syncwarp(); }

SLIPWAY_INLINE void beginProducts() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
SLIPWAY_INLINE void commitProducts() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int Pending = 0>
SLIPWAY_INLINE void awaitProducts() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// For a kernel that was allowed to start early. It lets the next one start, too.
SLIPWAY_INLINE void awaitPreviousKernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

template <int Count>
SLIPWAY_INLINE void syncThreads(int barrier) {
  asm volatile("barrier.sync %0, %1;" ::"r"(barrier), "n"(Count) : "memory");
}

// A barrier after which the tensor cores, too, see what the block wrote to shared memory.
SLIPWAY_INLINE void publishShared() {
  if constexpr (kHasWarpgroups) asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
}

// The same among four warps.
SLIPWAY_INLINE void publishToWarpgroup() {
  asm volatile("fence.proxy.async.shared::cta;\nbar.sync %0, 128;" ::"r"(1 + threadIdx.x / 128) : "memory");
}

}  // namespace slipway::cuda
