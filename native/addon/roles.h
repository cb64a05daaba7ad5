// Finds a dispatch's operands by the roles that main/compute/fused/mlp/roles.ts gave them.
#pragma once

#include "addon/dispatch.h"

namespace slipway {

class Roles {
 public:
  static Roles given(const Dispatch& dispatch) { return {dispatch.inputs, dispatch.text("inputRoles")}; }
  static Roles results(const Dispatch& dispatch) { return {dispatch.outputs, dispatch.text("outputRoles")}; }

  // Null if nothing has the role.
  const Operand* operator()(const std::string& role) const;
  const Operand* operator()(const std::string& role, int term) const { return (*this)(role + char('0' + term)); }

  // The operands that follow those with roles. Null if there are too few.
  const Operand* scratch(size_t index) const;

  const std::vector<Operand>& operands;
  const std::string& names;
};

template <class T>
T* dataOf(const Operand* operand) {
  return operand ? operand->as<T>() : nullptr;
}

}  // namespace slipway
