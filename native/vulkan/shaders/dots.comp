#version 450
// A matrix product with an invocation per element.
#include "operands.glsl"

#include "product.glsl"

void main() {
  uint m = size(0), n = size(1), k = size(2), i = invocationIndex();
  if (i >= size(3)) return;
  uint column = i % n, row = i / n % m, batch = i / (m * n);
  uint a = locate(A, batch), b = locate(B, batch);
  Real sum = 0;
  for (uint p = 0; p < k; p++) sum += loadA(a + within(A, row, p)) * loadB(b + within(B, p, column));
  store(locate(OUT, batch) + within(OUT, row, column), productOf(locate(C, batch), row, column, sum));
}
