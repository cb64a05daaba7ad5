#version 450
// A holds the dimensions that are kept, and view B those that are reduced. Several lanes share each output.
#include "operands.glsl"

#include "functions.glsl"
#include "partials.glsl"

#define IDENTITY (VARIANT % 2 == 0 ? Real(0) : -INFINITY)

// Whether the reduced dimensions have become one.
const bool STRIDED = VARIANT >= 2;
const uint AHEAD = 8;

shared Real values[GROUP_SIZE];

Real combine(Real x, Real y) { return VARIANT % 2 == 0 ? x + y : greater(x, y); }

Real acrossLanes(Real value, uint lane, uint lanes, uint laneStep) {
  uint me = gl_LocalInvocationIndex;
  values[me] = value;
  for (uint gap = lanes / 2; gap > 0; gap /= 2) {
    barrier();
    if (lane < gap) values[me] = combine(values[me], values[me + gap * laneStep]);
  }
  return values[me];
}

void main() {
  if (groupIndex() >= groups) return;
  uint outputs = size(0), terms = size(1), lanes = size(2), splits = size(4), chunk = size(5);
  bool alongLanes = size(3) != 0;
  uint slots = GROUP_SIZE / lanes, me = gl_LocalInvocationIndex;
  uint lane = alongLanes ? me % lanes : me / slots, slot = alongLanes ? me / lanes : me % slots;
  uint laneStep = alongLanes ? 1 : slots;
  uint tile = groupIndex() / splits, split = groupIndex() % splits, item = tile * slots + slot;

  Real value = IDENTITY;
  uint start = locate(A, item), end = item < outputs ? min(terms, (split + 1) * chunk) : 0;
  // Several loads are under way before the first is used.
  for (uint i = split * chunk + lane; i < end; i += AHEAD * lanes) {
    Real loaded[AHEAD];
    [[unroll]] for (uint j = 0; j < AHEAD; j++) {
      uint term = i + j * lanes;
      loaded[j] =
          term < end ? loadA(start + (STRIDED ? term * views[B].dims[0].stride : distanceOf(B, term))) : IDENTITY;
    }
    [[unroll]] for (uint j = 0; j < AHEAD; j++) value = combine(value, loaded[j]);
  }
  value = acrossLanes(value, lane, lanes, laneStep);

  if (splits > 1) {
    if (lane == 0) partials[groupIndex() * slots + slot] = value;
    if (!finishesLast(tile, splits)) return;
    value = IDENTITY;
    for (uint i = lane; i < splits; i += lanes) value = combine(value, partials[(tile * splits + i) * slots + slot]);
    value = acrossLanes(value, lane, lanes, laneStep);
  }
  if (lane == 0 && item < outputs) store(locate(OUT, item), value);
}
