#version 450
// A matrix product with a 64 × 64 tile per group, and 4 × 4 of its elements per invocation.
#include "operands.glsl"

#include "partials.glsl"
#include "product.glsl"

const uint TILE = 64, DEPTH = 16, SIDE = TILE / 4;

// Component j of entry i is row or column i + 16 j, so neighbouring invocations write neighbouring columns.
shared Real4 panelA[DEPTH][SIDE + 1], panelB[DEPTH][SIDE + 1];

// Neighbouring invocations read along whichever dimension is closer in memory.
uvec2 share(bool alongDepth) {
  uvec2 both = uvec2(gl_LocalInvocationIndex % SIDE, gl_LocalInvocationIndex / SIDE);
  return alongDepth ? both.yx : both;
}

void main() {
  if (groupIndex() >= groups) return;
  uint m = size(0), n = size(1), splits = size(3), chunk = size(4);
  uint tile = groupIndex() / splits, split = groupIndex() % splits, end = min(size(2), (split + 1) * chunk);
  uint across = (n + TILE - 1) / TILE, down = (m + TILE - 1) / TILE;
  uint left = tile % across * TILE, top = tile / across % down * TILE, batch = tile / (across * down);
  uint a = locate(A, batch), b = locate(B, batch);
  uvec2 mine = share(false);
  uvec2 ofA = share(views[A].steps.y < views[A].steps.x), ofB = share(views[B].steps.x < views[B].steps.y);

  Real4 sums[4] = Real4[](Real4(0), Real4(0), Real4(0), Real4(0));
  for (uint p = split * chunk; p < end; p += DEPTH) {
    Real4 fromA = Real4(0), fromB = Real4(0);
    [[unroll]] for (uint j = 0; j < 4; j++) {
      uint row = top + ofA.x + SIDE * j, column = left + ofB.x + SIDE * j;
      if (row < m && p + ofA.y < end) fromA[j] = loadA(a + within(A, row, p + ofA.y));
      if (column < n && p + ofB.y < end) fromB[j] = loadB(b + within(B, p + ofB.y, column));
    }
    barrier();
    panelA[ofA.y][ofA.x] = fromA;
    panelB[ofB.y][ofB.x] = fromB;
    barrier();
    [[unroll]] for (uint q = 0; q < DEPTH; q++) {
      Real4 rows = panelA[q][mine.y], columns = panelB[q][mine.x];
      [[unroll]] for (uint i = 0; i < 4; i++) sums[i] += rows[i] * columns;
    }
  }

  if (splits > 1) {
    uint first = tile * splits * TILE * TILE + gl_LocalInvocationIndex;
    [[unroll]] for (uint e = 0; e < 16; e++) partials[first + (split * 16 + e) * GROUP_SIZE] = sums[e / 4][e % 4];
    if (!finishesLast(tile, splits)) return;
    sums = Real4[](Real4(0), Real4(0), Real4(0), Real4(0));
    for (uint part = 0; part < splits; part++) {
      [[unroll]] for (uint e = 0; e < 16; e++) sums[e / 4][e % 4] += partials[first + (part * 16 + e) * GROUP_SIZE];
    }
  }
  uint startC = locate(C, batch), startOut = locate(OUT, batch);
  [[unroll]] for (uint e = 0; e < 16; e++) {
    uint row = top + mine.y + SIDE * (e / 4), column = left + mine.x + SIDE * (e % 4);
    if (row < m && column < n) storeProduct(startC, startOut, row, column, sums[e / 4][e % 4]);
  }
}
