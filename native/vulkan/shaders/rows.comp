#version 450
// A row whose index is out of range is passed over.
#include "operands.glsl"

const uint GATHER = 0, SCATTER = 1, SEGMENT_SUM = 2, ORDERED_SEGMENT_SUM = 3;

uint at(uint operand, uint row, uint column) { return views[operand].offset + within(operand, row, column); }

void main() {
  if (invocationIndex() >= size(0)) return;
  uint row = invocationIndex() / size(1), column = invocationIndex() % size(1);
  uint rowsIn = size(2), rowsOut = size(3), index = bU32[at(B, row, 0)];
  if (VARIANT == GATHER) {
    if (index < rowsIn) move(at(A, index, column), at(OUT, row, column));
  } else if (VARIANT == SCATTER) {
    if (index < rowsOut) move(at(A, row, column), at(OUT, index, column));
  } else {
    Real sum = 0;
    uint end = min(bU32[at(B, row + 1, 0)], size(4));
    for (uint k = index; k < end; k++) {
      uint term = VARIANT == ORDERED_SEGMENT_SUM ? cU32[at(C, k, 0)] : k;
      if (term < rowsIn) sum += loadA(at(A, term, column));
    }
    store(at(OUT, row, column), sum);
  }
}
