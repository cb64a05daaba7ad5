#version 450
#include "operands.glsl"

#include "functions.glsl"

const uint COPY = 0, NEG = 1, ABS = 2, EXP = 3, LOG = 4, SQRT = 5, RSQRT = 6, SIGMOID = 7, SILU = 8, ADD = 9, SUB = 10,
           MUL = 11, DIV = 12, MAX = 13, MIN = 14, LESS = 15, EQUAL = 16, FMA = 17, SELECT = 18, FILL = 19, AFFINE = 20;
const uint ARITY = VARIANT == FILL ? 0 : VARIANT < ADD || VARIANT == AFFINE ? 1 : VARIANT < FMA ? 2 : 3;

Real formula(Real x, Real y, Real z) {
  if (VARIANT == FILL) return scalars.x;
  if (VARIANT == AFFINE) return x * scalars.x + scalars.y;
  if (VARIANT == NEG) return -x;
  if (VARIANT == ABS) return abs(x);
  if (VARIANT == EXP) return exponential(x);
  if (VARIANT == LOG) return logarithm(x);
  if (VARIANT == SQRT) return sqrt(x);
  if (VARIANT == RSQRT) return 1 / sqrt(x);
  if (VARIANT == SIGMOID) return sigmoid(x);
  if (VARIANT == SILU) return x / (1 + exponential(-x));
  if (VARIANT == ADD) return x + y;
  if (VARIANT == SUB) return x - y;
  if (VARIANT == MUL) return x * y;
  if (VARIANT == DIV) return x / y;
  if (VARIANT == MAX) return greater(x, y);
  if (VARIANT == MIN) return lesser(x, y);
  if (VARIANT == LESS) return Real(x < y);
  if (VARIANT == EQUAL) return Real(x == y);
  if (VARIANT == FMA) return x * y + z;
  return x != 0 || isnan(x) ? y : z;
}

// An invocation's elements are a group apart, and all are loaded before the first is used.
#define FOR_ELEMENTS [[unroll]] for (uint j = 0, i = first; j < PER_INVOCATION; j++, i += GROUP_SIZE) if (i < size(0))

void main() {
  uint first = groupIndex() * GROUP_SIZE * PER_INVOCATION + gl_LocalInvocationIndex;
  Element xs[PER_INVOCATION];
  Real4 ys = Real4(0), zs = Real4(0);
  FOR_ELEMENTS {
    xs[j] = ARITY > 0 ? fetch(locate(A, i)) : Element(0, 0);
    if (ARITY > 1) ys[j] = loadB(locate(B, i));
    if (ARITY > 2) zs[j] = loadC(locate(C, i));
  }
  FOR_ELEMENTS {
    uint to = locate(OUT, i);
    if (VARIANT == COPY) {
      put(to, xs[j]);
    } else if (VARIANT == FILL && TYPE_OUT == INT32) {
      outU32[to] = size(1);
    } else {
      store(to, formula(xs[j].value, ys[j], zs[j]));
    }
  }
}
