// The arithmetic of the shallow-water operations, for CPU and CUDA kernels alike: device code may call constexpr
// functions. Layouts are those of main/compute/fused/swe/legendre.ts.
#pragma once

#include "addon/dispatch.h"

namespace slipway::swe {

constexpr int kStateFields = 3;  // Φ, ζ, δ
constexpr int kGridFields = 4;   // Φ, ζ, u, v
constexpr int kFluxFields = 5;   // uΦ, uη, vΦ, vη, kinetic energy

enum Factor { kAbove, kBelow, kOrder, kPotential, kLaplacian };

// The inputs that synthesis and tendency share.
template <class T>
struct Spectrum {
  const T *state, *table, *factors, *scales;
  int orders, rings;

  explicit Spectrum(const Dispatch& dispatch)
      : state(dispatch.inputs[0].as<T>()),
        table(dispatch.inputs[1].as<T>()),
        factors(dispatch.inputs[2].as<T>()),
        scales(dispatch.inputs[3].as<T>()),
        orders(dispatch.inputs[1].extent(0)),
        rings(dispatch.inputs[1].extent(2)) {}

  constexpr int degrees() const { return orders + 1; }
  constexpr const T* legendre(int m, int l) const { return table + (int64_t{m} * degrees() + l) * rings; }
  constexpr const T* scale(bool vector, int m) const { return scales + (vector * orders + m) * rings; }
  constexpr T factor(Factor which, int m, int l) const { return factors[(which * orders + m) * degrees() + l]; }
  constexpr int stateIndex(int m, int part, int field, int l) const {
    return ((2 * m + part) * kStateFields + field) * orders + l;
  }

  // What multiplies row l of the table in Φ, ζ, u or v, for m ≤ l ≤ orders.
  constexpr T coefficient(int m, int part, int field, int l) const {
    if (field < 2) return l < orders ? state[stateIndex(m, part, field, l)] : 0;
    const auto potential = [&](int ofPart, int ofField, int degree, Factor weight) -> T {
      if (degree < m || degree >= orders) return 0;
      return state[stateIndex(m, ofPart, ofField, degree)] * factor(kPotential, m, degree) * factor(weight, m, degree);
    };
    const T meridional = potential(part, field - 1, l - 1, kAbove) - potential(part, field - 1, l + 1, kBelow);
    const T zonal = potential(1 - part, 4 - field, l, kOrder);
    return (field == 2 ? meridional : -meridional) + (part ? zonal : -zonal);
  }

  // One element of d state / dt, from the fluxes' projections on order m's rows of the table, as [l, part, field].
  constexpr T tendency(const T* projected, int m, int part, int field, int l) const {
    if (l < m) return 0;
    const auto at = [&](int ofPart, int flux, int degree) {
      return projected[(2 * degree + ofPart) * kFluxFields + flux];
    };
    const T zonal = (part ? 1 : -1) * factor(kOrder, m, l) * at(1 - part, field == 2 ? 3 : field, l);
    const int flux = field == 2 ? 1 : field + 2;
    const T lower = l > m ? factor(kBelow, m, l) * at(part, flux, l - 1) : 0;
    const T meridional = factor(kAbove, m, l) * at(part, flux, l + 1) - lower;
    if (field < 2) return -zonal - meridional;
    return zonal - meridional - factor(kLaplacian, m, l) * (state[stateIndex(m, part, 0, l)] + at(part, 4, l));
  }
};

// Between the sums over (cosines, sines) × (even, odd orders) at a longitude λ of the first quadrant, and the values at
// λ, π + λ, −λ and π − λ. The same butterfly serves both directions.
template <class V>
constexpr void mirror(V& a, V& b, V& c, V& d) {
  const V cosines = a + b, sines = c + d, shiftedCosines = a - b, shiftedSines = c - d;
  a = cosines + sines;
  b = shiftedCosines + shiftedSines;
  c = cosines - sines;
  d = shiftedCosines - shiftedSines;
}

// Replaces the grid fields at one point by the fluxes.
template <class V>
constexpr void multiplyOut(V* fields, V coriolis) {
  const V geopotential = fields[0], vorticity = fields[1] + coriolis, u = fields[2], v = fields[3];
  fields[0] = u * geopotential;
  fields[1] = u * vorticity;
  fields[2] = v * geopotential;
  fields[3] = v * vorticity;
  fields[4] = (u * u + v * v) / 2;
}

// Sums for [part and parity][field] at one longitude of the first quadrant become those of the fluxes.
template <class V>
constexpr void fluxesAt(V (&sums)[4][kFluxFields], V coriolis) {
  for (int field = 0; field < kGridFields; field++)
    mirror(sums[0][field], sums[1][field], sums[2][field], sums[3][field]);
  for (auto& point : sums) multiplyOut(point, coriolis);
  for (int field = 0; field < kFluxFields; field++)
    mirror(sums[0][field], sums[1][field], sums[2][field], sums[3][field]);
}

template <class T>
struct Plane {
  const T* state;
  T* tendency;
  int sides[2];
  T viscosity;

  explicit Plane(const Dispatch& dispatch)
      : state(dispatch.inputs[0].as<T>()),
        tendency(dispatch.outputs[0].as<T>()),
        sides{int(dispatch.inputs[0].extent(1)), int(dispatch.inputs[0].extent(2))},
        viscosity(dispatch.number("viscosity")) {}

  // Indices wrap, from two before the first to two past the last.
  constexpr int wrap(int axis, int index) const {
    return index < 0 ? index + sides[axis] : index >= sides[axis] ? index - sides[axis] : index;
  }
  constexpr int64_t index(int field, int x, int y) const {
    return (int64_t{field} * sides[0] + wrap(0, x)) * sides[1] + wrap(1, y);
  }

  // d(h, hu, hv)/dt at a point for g = 1, by fourth-order differences. `read(field, axis, shift)` gives its neighbours.
  template <class V, class Read>
  constexpr void rates(Read read, V (&out)[3]) const {
    out[0] = out[1] = out[2] = V{};
    for (int axis = 0; axis < 2; axis++) {
      const T slope[] = {1, -8, 0, 8, -1}, curvature[] = {-1, 16, -30, 16, -1}, side = sides[axis];
      V divergence[3]{}, diffusion[2]{};
      for (int tap = 0; tap < 5; tap++) {
        const V depth = read(0, axis, tap - 2), momentum[] = {read(1, axis, tap - 2), read(2, axis, tap - 2)};
        const V inverse = 1 / depth, pressure = depth * depth / 2;
        divergence[0] += slope[tap] * momentum[axis];
        for (int component = 0; component < 2; component++) {
          const V velocity = momentum[component] * inverse;
          divergence[1 + component] += slope[tap] * (velocity * momentum[axis] + (component == axis ? pressure : V{}));
          diffusion[component] += curvature[tap] * velocity;
        }
      }
      for (int field = 0; field < 3; field++) out[field] -= divergence[field] * (side / 12);
      for (int field = 1; field < 3; field++) out[field] += diffusion[field - 1] * (viscosity * side * side / 12);
    }
  }
};

// A kernel that picks between two instances of itself by the type of the output.
template <auto single, auto wide, class Context>
void byPrecision(const Dispatch& dispatch, Context& context) {
  (dispatch.outputs[0].dtype == DType::float64 ? wide : single)(dispatch, context);
}

}  // namespace slipway::swe
