#version 450
#include "operands.glsl"

#include "functions.glsl"

const uint COPY = 0, NEG = 1, ABS = 2, EXP = 3, LOG = 4, SQRT = 5, RSQRT = 6, SIGMOID = 7, SILU = 8, ADD = 9, SUB = 10,
           MUL = 11, DIV = 12, MAX = 13, MIN = 14, LESS = 15, EQUAL = 16, FMA = 17, SELECT = 18, FILL = 19, AFFINE = 20;

Real formula(uint i) {
  if (VARIANT == FILL) return scalars.x;
  Real x = loadA(locate(A, i));
  if (VARIANT == AFFINE) return x * scalars.x + scalars.y;
  if (VARIANT == NEG) return -x;
  if (VARIANT == ABS) return abs(x);
  if (VARIANT == EXP) return exponential(x);
  if (VARIANT == LOG) return logarithm(x);
  if (VARIANT == SQRT) return sqrt(x);
  if (VARIANT == RSQRT) return 1 / sqrt(x);
  if (VARIANT == SIGMOID) return 1 / (1 + exponential(-x));
  if (VARIANT == SILU) return x / (1 + exponential(-x));
  Real y = loadB(locate(B, i));
  if (VARIANT == ADD) return x + y;
  if (VARIANT == SUB) return x - y;
  if (VARIANT == MUL) return x * y;
  if (VARIANT == DIV) return x / y;
  if (VARIANT == MAX) return greater(x, y);
  if (VARIANT == MIN) return lesser(x, y);
  if (VARIANT == LESS) return Real(x < y);
  if (VARIANT == EQUAL) return Real(x == y);
  Real z = loadC(locate(C, i));
  if (VARIANT == FMA) return x * y + z;
  return x != 0 || isnan(x) ? y : z;
}

void main() {
  uint i = invocationIndex();
  if (i >= size(0)) return;
  if (VARIANT == COPY) {
    move(locate(A, i), locate(OUT, i));
  } else if (VARIANT == FILL && TYPE_OUT == INT32) {
    outU32[locate(OUT, i)] = size(1);
  } else {
    store(locate(OUT, i), formula(i));
  }
}
