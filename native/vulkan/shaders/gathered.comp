#version 450
// A's rows plus up to two gathered ones, from table B by index C and table D by index E. Then perhaps their SiLU.
#include "operands.glsl"

#include "functions.glsl"
#include "rows.glsl"

const uint TABLES = VARIANT % 3, OUTPUTS = VARIANT / 3;
const uint SUM = 0, ACTIVATION = 1, ACTIVATION_AND_SLOPE = 2;

void main() {
  uint row = ownRow();
  if (row >= size(0)) return;
  uint first = TABLES > 0 ? cU32[at(C, row, 0)] : 0, second = TABLES > 1 ? eU32[at(E, row, 0)] : 0;
  Real4 own = Real4(0), fromFirst = Real4(0), fromSecond = Real4(0);
  FOR_COLUMNS(PER_INVOCATION) {
    own[j] = loadA(at(A, row, column));
    if (TABLES > 0 && first < size(3)) fromFirst[j] = loadB(at(B, first, column));
    if (TABLES > 1 && second < size(4)) fromSecond[j] = loadD(at(D, second, column));
  }
  FOR_COLUMNS(PER_INVOCATION) {
    Real sum = own[j] + fromFirst[j] + fromSecond[j], gate = sigmoid(sum), activation = sum * gate;
    store(at(OUT, row, column), OUTPUTS == SUM ? sum : activation);
    if (OUTPUTS == ACTIVATION_AND_SLOPE) storeSecond(at(SECOND, row, column), activation * (1 - gate) + gate);
  }
}
