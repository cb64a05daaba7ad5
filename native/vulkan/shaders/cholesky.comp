#version 450
// Left-looking Cholesky, a column at a time. The rows of each matrix are shared among its lanes.
#define OUTPUT_ACCESS coherent
#include "operands.glsl"

#include "functions.glsl"

shared Real pivots[GROUP_SIZE];

void main() {
  uint n = size(0), lanes = size(2);
  uint matrix = invocationIndex() / lanes, lane = invocationIndex() % lanes, slot = gl_LocalInvocationIndex / lanes;
  uint rows = matrix < size(1) ? n : 0, a = locate(A, matrix), l = locate(OUT, matrix), failed = 0;

  for (uint j = 0; j < n; j++) {
    for (uint i = lane; i < rows; i += lanes) {
      Real rest = 0;
      if (i >= j) {
        rest = loadA(a + within(A, i, j));
        for (uint p = 0; p < j; p++) rest -= loadOut(l + within(OUT, i, p)) * loadOut(l + within(OUT, j, p));
      }
      store(l + within(OUT, i, j), rest);
      if (i == j) pivots[slot] = rest;
    }
    barrier();
    bool positive = !isnan(pivots[slot]) && pivots[slot] > 0;
    Real root = positive ? sqrt(pivots[slot]) : NOT_A_NUMBER;
    if (!positive && failed == 0) failed = j + 1;
    for (uint i = lane; i < rows; i += lanes) {
      uint at = l + within(OUT, i, j);
      if (i >= j) store(at, i == j ? root : loadOut(at) / root);
    }
    memoryBarrierBuffer();
    barrier();
  }
  if (lane == 0 && matrix < size(1)) secondU32[locate(SECOND, matrix)] = failed;
}
