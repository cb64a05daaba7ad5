// A Vulkan kernel turns a dispatch into one launch of a shader. It calls no Vulkan function itself.
#pragma once

#include <array>
#include <map>

#include "addon/backend.h"

namespace slipway::vulkan {

// As in shaders/operands.glsl.
constexpr int kGroupSize = 256;
constexpr int kInputs = 5;
constexpr int kOperands = kInputs + 2;
constexpr int kPerInvocation = 4;

// Shaders see an operand as items, found from one flat index, each with up to two dimensions of its own.
struct View {
  Operand items;
  std::array<int64_t, 2> steps{};
};

// Splits off the last `ownRank[i]` dimensions of each operand. The rest, which they share, become the items.
std::vector<View> asItems(const std::vector<Operand>& operands, const std::vector<int>& ownRank, bool reorder = false);

struct Launch {
  std::string shader;
  uint32_t variant = 0;  // The shader's VARIANT constant.
  int64_t groups = 0;
  std::array<int64_t, 8> sizes{};
  std::array<double, 2> scalars{};
  std::vector<View> inputs;  // In the order of the dispatch's own, though there may be more of them.
  std::vector<View> outputs;
  std::vector<double> table;  // Constants, which the shader gets in the type of its arithmetic.
  int64_t partials = 0;       // Values that groups hand to one another; see shaders/partials.glsl.
  int64_t tickets = 0;
  int64_t iterations = 0;  // A bound on the loop iterations of one invocation, where that can be large.
};

// A launch of a shader that includes rows.glsl, over the rows of `dealt`. Its operands are matrices and vectors. By
// default a row has as many lanes as leave each kPerInvocation columns.
Launch byRows(const char* shader, const Dispatch& dispatch, const Operand& dealt, int64_t lanes = 0);

// Whether the arithmetic is in float64.
bool isWide(const Dispatch& dispatch);

// The power of two, at most `limit`, that covers `count`.
int64_t lanesFor(int64_t count, int64_t limit);

// Into how many parts to cut a sum of `length` terms, each part at least `shortest`, so that a GPU has enough groups.
// It depends on the shapes alone, so results repeat.
int64_t splitsFor(int64_t groups, int64_t length, int64_t shortest);

using Kernel = Launch (*)(const Dispatch&, const DeviceInfo&);

std::map<std::string, Kernel>& kernels();

struct Registration {
  Registration(std::initializer_list<const char*> names, Kernel kernel) {
    for (const char* name : names) kernels()[name] = kernel;
  }
};

}  // namespace slipway::vulkan
