#version 450
// Forward (variant 1) or back substitution. The rows of each right-hand side are shared among its lanes.
#include "operands.glsl"

shared Real solved[2][GROUP_SIZE];

uint rowAt(uint turn) { return VARIANT == 1 ? turn : size(0) - 1 - turn; }

void main() {
  uint n = size(0), lanes = size(3), slots = GROUP_SIZE / lanes;
  uint slot = gl_LocalInvocationIndex % slots, lane = gl_LocalInvocationIndex / slots;
  uint side = groupIndex() * slots + slot, batch = side / size(1), column = side % size(1);
  uint rows = side < size(2) ? n : 0, t = locate(A, batch), b = locate(B, batch), x = locate(OUT, batch);

  // A lane reads and writes only its own rows; each solved value reaches the others through shared memory.
  for (uint i = lane; i < rows; i += lanes) {
    store(x + within(OUT, rowAt(i), column), loadB(b + within(B, rowAt(i), column)));
  }
  uint next = lane;
  for (uint turn = 0; turn < n; turn++) {
    uint row = rowAt(turn);
    if (next == turn && turn < rows) {
      uint at = x + within(OUT, row, column);
      solved[turn % 2][slot] = loadOut(at) / loadA(t + within(A, row, row));
      store(at, solved[turn % 2][slot]);
      next += lanes;
    }
    barrier();
    for (uint i = next; i < rows; i += lanes) {
      uint at = x + within(OUT, rowAt(i), column);
      store(at, loadOut(at) - loadA(t + within(A, rowAt(i), row)) * solved[turn % 2][slot]);
    }
  }
}
