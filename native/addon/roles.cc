#include "addon/roles.h"

#include <algorithm>

namespace slipway {

const Operand* Roles::operator()(const std::string& role) const {
  const size_t start = (' ' + names + ' ').find(' ' + role + ' ');
  if (start == std::string::npos) return nullptr;
  return &operands.at(std::count(names.begin(), names.begin() + start, ' '));
}

const Operand* Roles::scratch(size_t index) const {
  index += std::ranges::count(names, ' ') + 1;
  return index < operands.size() ? &operands[index] : nullptr;
}

}  // namespace slipway
