// GLSL has no float64 exp, log or cos, and allows its float32 log and cos large errors near their zeros.

#define INFINITY Real(uintBitsToFloat(0x7f800000))
#define NOT_A_NUMBER Real(uintBitsToFloat(0x7fc00000))

#if BITS == 64
const int TERMS = 12;
const Real LN2 = 0.6931471805599453lf, PI = 3.141592653589793lf;

Real exponential(Real x) {
  if (isnan(x)) return x;
  if (x > 709.782712893384lf) return INFINITY;
  if (x < -745.2) return 0;
  // The first part of ln 2 has trailing zeros, so its product is exact.
  Real power = roundEven(x / LN2);
  precise Real rest = (x - power * 6.93147180369123816490e-1lf) - power * 1.90821492927058770002e-10lf;
  Real sum = 1;
  [[unroll]] for (int k = 14; k > 0; k--) sum = 1 + sum * rest * (Real(1) / k);
  int first = int(power) / 2;
  precise Real scaled = sum * packDouble2x32(uvec2(0, (1023 + first) << 20));
  return scaled * packDouble2x32(uvec2(0, (1023 + int(power) - first) << 20));
}
#else
const int TERMS = 7;
const Real LN2 = 0.69314718, PI = 3.14159265;

Real exponential(Real x) { return exp(x); }
#endif

// ln m = 2 atanh((m - 1) / (m + 1)), with m between √½ and √2.
Real logarithm(Real x) {
  if (isnan(x) || x < 0) return NOT_A_NUMBER;
  if (x == 0) return -INFINITY;
  if (isinf(x)) return x;
  int power;
  Real m = frexp(x, power);
  if (m < 0.70710678) {
    m *= 2;
    power--;
  }
  Real s = (m - 1) / (m + 1), sum = 0;
  [[unroll]] for (int k = TERMS - 1; k >= 0; k--) sum = Real(1) / (2 * k + 1) + sum * s * s;
  return 2 * s * sum + power * LN2;
}

// cos 2πt for t from 0 to 1, as the sine of an angle within ±π/2.
Real cosineOfTurns(Real t) {
  Real x = 2 * PI * (abs(t - 0.5) - 0.25), sum = 1;
  [[unroll]] for (int k = TERMS; k > 0; k--) sum = 1 - sum * x * x * (Real(1) / (2 * k * (2 * k + 1)));
  return x * sum;
}

Real sigmoid(Real x) { return 1 / (1 + exponential(-x)); }

Real greater(Real x, Real y) { return isnan(x) || x > y ? x : y; }
Real lesser(Real x, Real y) { return isnan(x) || x < y ? x : y; }
