#version 450
#include "operands.glsl"

#include "functions.glsl"

// Philox4x32-10 of Salmon, Moraes, Dror and Shaw (2011).
uvec4 philox(uvec4 counter, uvec2 key) {
  [[unroll]] for (int i = 0; i < 10; i++) {
    uvec2 high, low;
    umulExtended(uvec2(0xcd9e8d57u, 0xd2511f53u), counter.zx, high, low);
    counter = uvec4(high.x ^ counter.y ^ key.x, low.x, high.y ^ counter.w ^ key.y, low.y);
    key += uvec2(0x9e3779b9u, 0xbb67ae85u);
  }
  return counter;
}

void main() {
  uint i = invocationIndex();
  if (i >= size(0)) return;
  uvec2 key = uvec2(aU32[views[A].offset], aU32[views[A].offset + views[A].steps.x]);
  Complex uniforms = (Complex(philox(uvec4(i, 0, size(1), 0), key).xy >> 9) + 0.5) / Real(1 << 23);
  store(locate(OUT, i), sqrt(-2 * logarithm(uniforms.x)) * cosineOfTurns(uniforms.y));
}
