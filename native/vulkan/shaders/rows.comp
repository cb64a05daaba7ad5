#version 450
// A row whose index is out of range is passed over.
#include "operands.glsl"

#include "rows.glsl"

const uint GATHER = 0, SCATTER = 1, SEGMENT_SUM = 2, ORDERED_SEGMENT_SUM = 3;

// A polar node sums hundreds of rows, so several are fetched before the first is added.
const uint AHEAD = 4;

void moveRow(uint from, uint to) {
  Element elements[PER_INVOCATION];
  FOR_COLUMNS(PER_INVOCATION) elements[j] = fetch(at(A, from, column));
  FOR_COLUMNS(PER_INVOCATION) put(at(OUT, to, column), elements[j]);
}

void sumSegment(uint segment, uint begin, uint end, uint rowsIn) {
  Real4 sums = Real4(0);
  for (uint first = begin; first < end; first += AHEAD) {
    uint terms[AHEAD];
    Real4 loaded[AHEAD];
    [[unroll]] for (uint i = 0, k = first; i < AHEAD; i++, k++) {
      terms[i] = k >= end ? rowsIn : VARIANT == ORDERED_SEGMENT_SUM ? cU32[at(C, k, 0)] : k;
    }
    [[unroll]] for (uint i = 0; i < AHEAD; i++) {
      loaded[i] = Real4(0);
      FOR_COLUMNS(PER_INVOCATION) if (terms[i] < rowsIn) loaded[i][j] = loadA(at(A, terms[i], column));
    }
    [[unroll]] for (uint i = 0; i < AHEAD; i++) sums += loaded[i];
  }
  FOR_COLUMNS(PER_INVOCATION) store(at(OUT, segment, column), sums[j]);
}

void main() {
  uint row = ownRow(), rowsIn = size(3), rowsOut = size(4), terms = size(5);
  if (row >= size(0)) return;
  uint index = bU32[at(B, row, 0)];
  if (VARIANT == GATHER) {
    if (index < rowsIn) moveRow(index, row);
  } else if (VARIANT == SCATTER) {
    if (index < rowsOut) moveRow(row, index);
  } else {
    sumSegment(row, index, min(bU32[at(B, row + 1, 0)], terms), rowsIn);
  }
}
