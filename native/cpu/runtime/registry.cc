#include "cpu/runtime/registry.h"

#include <cstdlib>
#include <string_view>

namespace slipway::cpu {
namespace {

std::map<std::string, Kernel>& table(Isa isa) {
  static std::map<Isa, std::map<std::string, Kernel>> tables;
  return tables[isa];
}

bool processorHas(Isa isa) {
#ifdef __x86_64__
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2");
  if (isa == Isa::avx2) return avx2;
  if (isa == Isa::avx512) {
    return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  }
#endif
  return isa == Isa::baseline;
}

}  // namespace

void registerKernel(const char* operation, Isa isa, Kernel kernel) { table(isa)[operation] = kernel; }

const std::map<std::string, Kernel>& kernelsFor(Isa isa) { return table(isa); }

const char* nameOf(Isa isa) { return isa == Isa::avx512 ? "avx512" : isa == Isa::avx2 ? "avx2" : "baseline"; }

Isa chooseIsa() {
  const char* wanted = std::getenv("SLIPWAY_CPU_ISA");
  const bool any = !wanted || !*wanted;
  for (Isa isa : {Isa::avx512, Isa::avx2, Isa::baseline}) {
    if ((any || std::string_view(wanted) == nameOf(isa)) && processorHas(isa) && !table(isa).empty()) return isa;
  }
  if (any) fail("The CPU kernels were built for another processor. Build them again on this one.");
  fail(std::string("SLIPWAY_CPU_ISA is \"") + wanted +
       "\", which this processor or build lacks. Unset it, or try avx512, avx2 or baseline.");
}

}  // namespace slipway::cpu
