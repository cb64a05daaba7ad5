#version 450
// A real Fourier transform of any length, one signal per group, by Stockham's mixed-radix passes.
#include "operands.glsl"

const bool INVERSE = VARIANT % 2 == 1;
// The signal's length, or 0 when it does not fit in shared memory.
const uint CAPACITY = VARIANT / 2;

layout(binding = TABLE) readonly buffer Table { Complex roots[]; };

shared Complex stages[CAPACITY == 0 ? 1 : 2 * CAPACITY];

Complex times(Complex x, Complex y) { return Complex(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x); }

// Element j of the complex sequence to transform. A spectrum is extended by its conjugate.
Complex source(uint start, uint j) {
  if (!INVERSE) return Complex(loadA(start + within(A, j, 0)), 0);
  uint n = size(0), mode = min(j, n - j);
  if (mode >= size(1)) return Complex(0);
  Real imaginary = mode == 0 || 2 * mode == n ? Real(0) : loadA(start + within(A, mode, 1));
  return Complex(loadA(start + within(A, mode, 0)), mode == j ? imaginary : -imaginary);
}

uint radixOf(uint rest) {
  if (rest % 4 == 0) return 4;
  for (uint radix = 2; radix * radix <= rest; radix++) {
    if (rest % radix == 0) return radix;
  }
  return rest;
}

// Returns where in `stages` the result is.
uint transform(uint start) {
  uint n = size(0), from = 0;
  for (uint j = gl_LocalInvocationIndex; j < n; j += GROUP_SIZE) stages[j] = source(start, j);
  for (uint done = 1; done < n;) {
    uint radix = radixOf(n / done), span = done * radix;
    barrier();
    for (uint j = gl_LocalInvocationIndex; j < n; j += GROUP_SIZE) {
      uint first = from + j / span * done + j % done, turn = j % span * (n / span);
      Complex sum = stages[first];
      for (uint t = 1; t < radix; t++) sum += times(stages[first + t * (n / radix)], roots[t * turn % n]);
      stages[n - from + j] = sum;
    }
    from = n - from;
    done = span;
  }
  barrier();
  return from;
}

Complex directSum(uint start, uint j) {
  Complex sum = Complex(0);
  for (uint t = 0, turn = 0; t < size(0); t++, turn = (turn + j) % size(0)) sum += times(source(start, t), roots[turn]);
  return sum;
}

void main() {
  if (groupIndex() >= groups) return;
  uint start = locate(A, groupIndex()), to = locate(OUT, groupIndex());
  uint result = CAPACITY == 0 ? 0 : transform(start);
  for (uint j = gl_LocalInvocationIndex; j < (INVERSE ? size(0) : size(1)); j += GROUP_SIZE) {
    Complex value = scalars.x * (CAPACITY == 0 ? directSum(start, j) : stages[result + j]);
    store(to + within(OUT, j, 0), value.x);
    if (!INVERSE) store(to + within(OUT, j, 1), value.y);
  }
}
