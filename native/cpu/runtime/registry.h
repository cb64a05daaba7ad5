#pragma once

#include <map>
#include <string>

#include "cpu/kernel.h"

namespace slipway::cpu {

// The widest instruction set that was built and that this processor has. SLIPWAY_CPU_ISA names a narrower one.
Isa chooseIsa();
const char* nameOf(Isa isa);
const std::map<std::string, Kernel>& kernelsFor(Isa isa);

}  // namespace slipway::cpu
