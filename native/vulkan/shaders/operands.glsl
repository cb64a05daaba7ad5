// What every shader is given. The layout matches Parameters in runtime/step.cc.
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_control_flow_attributes : require

#if BITS == 64
#define Real double
#define Complex dvec2
#define Real4 dvec4
#else
#define Real float
#define Complex vec2
#define Real4 vec4
#endif

const uint GROUP_SIZE = 256;
layout(local_size_x = GROUP_SIZE) in;

const uint FLOAT64 = 0, FLOAT32 = 1, BFLOAT16 = 2, INT32 = 3;
const uint A = 0, B = 1, C = 2, OUT = 3, STATUS = 4;

layout(constant_id = 0) const uint VARIANT = 0;
layout(constant_id = 1) const uint TYPE_A = FLOAT32;
layout(constant_id = 2) const uint TYPE_B = FLOAT32;
layout(constant_id = 3) const uint TYPE_C = FLOAT32;
layout(constant_id = 4) const uint TYPE_OUT = FLOAT32;

struct View {
  uvec4 shape[2];
  uvec4 strides[2];
  uvec2 steps;
  uint offset;
  uint rank;
};

layout(binding = 7) uniform Parameters {
  View views[5];
  uvec4 sizes[2];
#if BITS == 64
  dvec2 wideScalars;
#else
  uvec4 unusedScalars;
#endif
  vec2 narrowScalars;
  uint groups;
};

// One binding under each type that it may hold. Inputs are read-only, which synchronization validation relies on.
#if BITS == 64
#define WIDE_ARRAY(slot, access, name) \
  layout(binding = slot) access buffer name##Wide { double name##F64[]; };
#define WIDE_LOAD(type, name) \
  if (type == FLOAT64) return name##F64[at];
#else
#define WIDE_ARRAY(slot, access, name)
#define WIDE_LOAD(type, name)
#endif

#define OPERAND(slot, access, type, name, load)                              \
  layout(binding = slot) access buffer name##Words { uint name##U32[]; };    \
  layout(binding = slot) access buffer name##Half { uint16_t name##U16[]; }; \
  WIDE_ARRAY(slot, access, name)                                             \
  Real load(uint at) {                                                       \
    WIDE_LOAD(type, name)                                                    \
    if (type == BFLOAT16) return uintBitsToFloat(uint(name##U16[at]) << 16); \
    if (type == INT32) return Real(int(name##U32[at]));                      \
    return uintBitsToFloat(name##U32[at]);                                   \
  }

// A shader whose invocations read one another's output defines this as `coherent`.
#ifndef OUTPUT_ACCESS
#define OUTPUT_ACCESS
#endif

OPERAND(A, readonly, TYPE_A, a, loadA)
OPERAND(B, readonly, TYPE_B, b, loadB)
OPERAND(C, readonly, TYPE_C, c, loadC)
OPERAND(OUT, OUTPUT_ACCESS, TYPE_OUT, out, loadOut)

void store(uint at, Real value) {
  uint bits = floatBitsToUint(float(value));
  if (TYPE_OUT == FLOAT32) outU32[at] = bits;
  if (TYPE_OUT == INT32) outU32[at] = uint(int(value));
  if (TYPE_OUT == BFLOAT16) outU16[at] = uint16_t(isnan(value) ? 0x7fc0 : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
#if BITS == 64
  if (TYPE_OUT == FLOAT64) outF64[at] = value;
#endif
}

// Copies from A to the output. Integers do not pass through a floating type, which could round them.
void move(uint from, uint to) {
  if (TYPE_A == INT32 && TYPE_OUT == INT32) {
    outU32[to] = aU32[from];
  } else {
    store(to, loadA(from));
  }
}

#if BITS == 64
#define scalars wideScalars
#else
#define scalars narrowScalars
#endif

#define size(i) sizes[(i) / 4][(i) % 4]

// Large launches are folded into two dimensions, so a few groups past `groups` exist too.
uint groupIndex() { return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x; }
uint invocationIndex() { return groupIndex() * GROUP_SIZE + gl_LocalInvocationIndex; }

// How far an item is from the operand's first element.
uint distanceOf(uint operand, uint item) {
  uint at = 0;
  for (uint dim = views[operand].rank - 1; dim > 0; dim--) {
    uint extent = views[operand].shape[dim / 4][dim % 4];
    uint outer = item / extent;
    at += (item - outer * extent) * views[operand].strides[dim / 4][dim % 4];
    item = outer;
  }
  return at + item * views[operand].strides[0][0];
}

uint locate(uint operand, uint item) { return views[operand].offset + distanceOf(operand, item); }

// How far an element is from its item's first.
uint within(uint operand, uint row, uint column) {
  return row * views[operand].steps.x + column * views[operand].steps.y;
}
