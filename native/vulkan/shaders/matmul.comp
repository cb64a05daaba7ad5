#version 450
// A matrix product with a 64 × 64 tile per group, and 4 × 4 of its elements per invocation.
#include "operands.glsl"
#include "partials.glsl"
#include "product.glsl"

const uint ROWS = 4, ELEMENTS = ROWS * ROWS, SIDE = 16, TILE = ROWS * SIDE;
// Vulkan guarantees only 16 KiB of shared memory, so float64 panels are half as deep.
const uint DEPTH = 16 * 32 / BITS;

// An invocation's rows and columns are SIDE apart, so that a warp writes neighbouring columns.
shared Real4 panelA[DEPTH][SIDE + 1], panelB[DEPTH][SIDE + 1];

// Neighbouring invocations read along whichever dimension is closer in memory.
uvec2 share(bool alongDepth) {
  uint index = gl_LocalInvocationIndex;
  return alongDepth ? uvec2(index / DEPTH, index % DEPTH) : uvec2(index % SIDE, index / SIDE);
}

// Which columns and rows an invocation sums. NVIDIA's shared memory serves a warp's vectors in two turns, not four, if
// invocations 1 or 2 apart read the same one. So the former share their columns, and the latter their rows.
uvec2 ownElements() {
  uint pair = gl_LocalInvocationIndex / 2;
  return uvec2(pair % SIDE, pair / SIDE * 2 + gl_LocalInvocationIndex % 2);
}

Real4 fromA, fromB, sums[ROWS];

// The sum for an invocation's element e, in row-major order.
#define sumOf(e) sums[(e) / 4][(e) % 4]

void main() {
  if (groupIndex() >= groups) return;
  uint m = size(0), n = size(1), splits = size(3), chunk = size(4);
  uint tile = groupIndex() / splits, split = groupIndex() % splits;
  uint begin = split * chunk, end = min(size(2), begin + chunk);
  uint across = (n + TILE - 1) / TILE, down = (m + TILE - 1) / TILE;
  uint left = tile % across * TILE, top = tile / across % down * TILE, batch = tile / (across * down);
  uint a = locate(A, batch), b = locate(B, batch);
  uvec2 mine = ownElements();
  uvec2 ofA = share(views[A].steps.y < views[A].steps.x), ofB = share(views[B].steps.x < views[B].steps.y);
  bool fetches = DEPTH * SIDE == GROUP_SIZE || gl_LocalInvocationIndex < DEPTH * SIDE;

  // Each turn fetches one panel while it multiplies the one before.
  [[unroll]] for (uint e = 0; e < ELEMENTS; e++) sumOf(e) = 0;
  for (uint p = begin; p < end + DEPTH; p += DEPTH) {
    [[unroll]] for (uint j = 0; j < ROWS; j++) {
      uint row = top + ofA.x + SIDE * j, column = left + ofB.x + SIDE * j;
      fromA[j] = fetches && row < m && p + ofA.y < end ? loadA(a + within(A, row, p + ofA.y)) : Real(0);
      fromB[j] = fetches && column < n && p + ofB.y < end ? loadB(b + within(B, p + ofB.y, column)) : Real(0);
    }
    if (p > begin) {
      [[unroll]] for (uint q = 0; q < DEPTH; q++) {
        Real4 rows = panelA[q][mine.y], columns = panelB[q][mine.x];
        [[unroll]] for (uint r = 0; r < ROWS; r++) sums[r] += rows[r] * columns;
      }
    }
    barrier();
    if (fetches) {
      panelA[ofA.y][ofA.x] = fromA;
      panelB[ofB.y][ofB.x] = fromB;
    }
    barrier();
  }

  if (splits > 1) {
    uint first = tile * splits * TILE * TILE + gl_LocalInvocationIndex;
    [[unroll]] for (uint e = 0; e < ELEMENTS; e++) partials[first + (split * ELEMENTS + e) * GROUP_SIZE] = sumOf(e);
    if (!finishesLast(tile, splits)) return;
    [[unroll]] for (uint e = 0; e < ELEMENTS; e++) sumOf(e) = 0;
    for (uint part = 0; part < splits; part++) {
      [[unroll]] for (uint e = 0; e < ELEMENTS; e++) sumOf(e) += partials[first + (part * ELEMENTS + e) * GROUP_SIZE];
    }
  }
  // The output may be C itself, so a load could not pass a store: all loads come first.
  uint startC = locate(C, batch), startOut = locate(OUT, batch);
  [[unroll]] for (uint e = 0; e < ELEMENTS; e++) {
    uvec2 at = uvec2(top, left) + mine.yx + SIDE * uvec2(e / ROWS, e % ROWS);
    if (at.x < m && at.y < n) sumOf(e) = productOf(startC, at.x, at.y, sumOf(e));
  }
  [[unroll]] for (uint e = 0; e < ELEMENTS; e++) {
    uvec2 at = uvec2(top, left) + mine.yx + SIDE * uvec2(e / ROWS, e % ROWS);
    if (at.x < m && at.y < n) store(startOut + within(OUT, at.x, at.y), sumOf(e));
  }
}
