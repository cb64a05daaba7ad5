#version 450
// LayerNorm of A's rows with the gain B, each row read once. Forward, C is the shift and D the residual. Backward, C is
// the cotangent, and the second output gets the terms of the gain's gradient.
#include "operands.glsl"

#include "rows.glsl"

const uint FORWARD = 0, FORWARD_WITH_RESIDUAL = 1, BACKWARD = 2;
const uint PASS = VARIANT % 3, COLUMNS = VARIANT / 3;

shared Complex shares[2][GROUP_SIZE];

// The means over a row of two quantities, from each lane's sums. Every lane adds them in the same order.
Complex rowMeans(uint turn, Complex own) {
  shares[turn][gl_LocalInvocationIndex] = own;
  barrier();
  uint first = gl_LocalInvocationIndex - ownColumn(0);
  Complex total = Complex(0);
  for (uint lane = 0; lane < size(2); lane++) total += shares[turn][first + lane];
  return total / Real(size(1));
}

void main() {
  // Lanes past the last row repeat it, since all must reach the barriers.
  uint row = min(ownRow(), size(0) - 1);
  Real values[COLUMNS], others[COLUMNS];
  FOR_COLUMNS(COLUMNS) {
    values[j] = loadA(at(A, row, column));
    others[j] = PASS == BACKWARD ? loadC(at(C, row, column)) : PASS == FORWARD ? Real(0) : loadD(at(D, row, column));
  }
#define GAIN loadB(at(B, column, 0))
#define SCALED (PASS == BACKWARD ? others[j] * GAIN : Real(0))
  Complex sums = Complex(0);
  FOR_COLUMNS(COLUMNS) sums += Complex(values[j], SCALED);
  Complex means = rowMeans(0, sums);
  sums = Complex(0);
  FOR_COLUMNS(COLUMNS) {
    values[j] -= means.x;
    sums += values[j] * Complex(values[j], SCALED);
  }
  Complex moments = rowMeans(1, sums);
  if (ownRow() != row) return;

  Real scale = 1 / sqrt(moments.x + scalars.x), slant = moments.y * scale;
  FOR_COLUMNS(COLUMNS) {
    Real standard = values[j] * scale;
    if (PASS == BACKWARD) {
      store(at(OUT, row, column), (SCALED - (standard * slant + means.y)) * scale);
      storeSecond(at(SECOND, row, column), others[j] * standard);
    } else {
      store(at(OUT, row, column), standard * GAIN + loadC(at(C, column, 0)) + others[j]);
    }
  }
}
