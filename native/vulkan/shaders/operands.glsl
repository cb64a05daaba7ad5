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
// With one element each, invocations keep too few loads in flight to fill a GPU's memory bus.
const uint PER_INVOCATION = 4;
layout(local_size_x = GROUP_SIZE) in;

const uint FLOAT64 = 0, FLOAT32 = 1, BFLOAT16 = 2, INT32 = 3;
const uint A = 0, B = 1, C = 2, D = 3, E = 4, OUT = 5, SECOND = 6, PARTIALS = 7, TICKETS = 8, PARAMETERS = 9,
           TABLE = 10;

layout(constant_id = 0) const uint VARIANT = 0;
layout(constant_id = 1) const uint TYPE_A = FLOAT32;
layout(constant_id = 2) const uint TYPE_B = FLOAT32;
layout(constant_id = 3) const uint TYPE_C = FLOAT32;
layout(constant_id = 4) const uint TYPE_D = FLOAT32;
layout(constant_id = 5) const uint TYPE_E = FLOAT32;
layout(constant_id = 6) const uint TYPE_OUT = FLOAT32;
layout(constant_id = 7) const uint TYPE_SECOND = FLOAT32;

// `multiplier` and `shift` divide by the extent.
struct Dimension {
  uint extent, stride, multiplier, shift;
};

struct View {
  Dimension dims[8];
  uvec2 steps;
  uint offset;
  uint rank;
};

layout(binding = PARAMETERS) uniform Parameters {
  View views[7];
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
#define WIDE_STORE(type, name) \
  if (type == FLOAT64) name##F64[at] = value;
#else
#define WIDE_ARRAY(slot, access, name)
#define WIDE_LOAD(type, name)
#define WIDE_STORE(type, name)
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
OPERAND(D, readonly, TYPE_D, d, loadD)
OPERAND(E, readonly, TYPE_E, e, loadE)
OPERAND(OUT, OUTPUT_ACCESS, TYPE_OUT, out, loadOut)
OPERAND(SECOND, OUTPUT_ACCESS, TYPE_SECOND, second, loadSecond)

#define STORE(type, name, store)                                                                     \
  void store(uint at, Real value) {                                                                  \
    uint bits = floatBitsToUint(float(value)), rounded = (bits + 0x7fff + ((bits >> 16) & 1)) >> 16; \
    WIDE_STORE(type, name)                                                                           \
    if (type == FLOAT32) name##U32[at] = bits;                                                       \
    if (type == INT32) name##U32[at] = uint(int(value));                                             \
    if (type == BFLOAT16) name##U16[at] = uint16_t(isnan(value) ? 0x7fc0 : rounded);                 \
  }

STORE(TYPE_OUT, out, store)
STORE(TYPE_SECOND, second, storeSecond)

// On its way from A to the output. Between integers it goes as a word, since a floating type could round it.
struct Element {
  Real value;
  uint word;
};

const bool INTEGERS = TYPE_A == INT32 && TYPE_OUT == INT32;

Element fetch(uint at) { return INTEGERS ? Element(0, aU32[at]) : Element(loadA(at), 0); }

void put(uint at, Element element) {
  if (INTEGERS) {
    outU32[at] = element.word;
  } else {
    store(at, element.value);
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
    Dimension each = views[operand].dims[dim];
    uint high, low;
    umulExtended(item, each.multiplier, high, low);
    uint outer = (high + item) >> each.shift;
    at += (item - outer * each.extent) * each.stride;
    item = outer;
  }
  return at + item * views[operand].dims[0].stride;
}

uint locate(uint operand, uint item) { return views[operand].offset + distanceOf(operand, item); }

// How far an element is from its item's first.
uint within(uint operand, uint row, uint column) {
  return row * views[operand].steps.x + column * views[operand].steps.y;
}
