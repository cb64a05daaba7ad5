// The operands of solverProduct, for one right-hand side in float64.
#pragma once

#include "addon/dispatch.h"

namespace slipway::solver {

struct Product {
  explicit Product(const Dispatch& dispatch)
      : diagonal(dispatch.inputs.at(0).as<double>()),
        lower(dispatch.inputs.at(1).as<double>()),
        x(dispatch.inputs.at(2).as<double>()),
        next(dispatch.inputs.at(3).as<double>()),
        out(dispatch.outputs.at(0).as<double>()),
        spill(dispatch.outputs.at(1).as<double>()),
        systems(dispatch.inputs[0].extent(0)),
        blocks(dispatch.inputs[0].extent(1)),
        size(dispatch.inputs[0].extent(2)) {}

  const double *diagonal, *lower, *x, *next;
  double *out, *spill;
  int64_t systems, blocks, size;
};

}  // namespace slipway::solver
