// Powers, roots, exponentials and logarithms.
//
// Where a function is finite and its derivative is not, the derivative is defined as 0. An argument that is
// constant there, such as 0 * parameter, then contributes nothing to the gradient instead of 0 * infinity.

@primitive
real c_cbrt(real x);

@primitive
real c_exp2(real x);

@primitive
real c_expm1(real x);

@primitive
real c_fma(real x, real y, real z);

@primitive
real c_hypot(real x, real y);

@primitive
real c_ldexp(real x, real n);

@primitive
real c_log10(real x);

@primitive
real c_log2(real x);

@primitive
real c_pow(real x, real y);

// weight * x, except that a weight of zero cancels even an infinite x.
@internal
real weighted(real weight, real x) {
  return ir_scale(weight, x);
}

// Returns 1 / x, or 0 if x is 0: for a derivative that is otherwise infinite there.
@internal
real inv_or_zero(real x) {
  return x == 0 ? 0.0 : 1 / x;
}

/// x * y + z, which for scalars is rounded once.
real fma(real x, real y, real z) {
  return with_partials(c_fma(x, y, z), x, y, y, x, z, 1.0);
}

@each(X Y Z: V V V, V V real, V real V, real V V, V real real, real V real, real real V)
@each(V: vector, row_vector, matrix)
V fma(X x, Y y, Z z) {
  return x .* y + z;
}

/// x * x.
@elementwise
real square(real x) {
  return x * x;
}

/// The square root. Its slope at 0 is taken to be 0.
@elementwise
real sqrt(real x) {
  real root = ir_sqrt(x);
  return with_partials(root, x, x == 0 ? 0 : 0.5 / root);
}

/// The cube root. Its slope at 0 is taken to be 0.
@elementwise
real cbrt(real x) {
  return with_partials(c_cbrt(x), x, inv_or_zero(3 * square(cbrt(x))));
}

/// 1 / x.
@elementwise
real inv(real x) {
  return 1 / x;
}

/// 1 / sqrt(x).
@elementwise
real inv_sqrt(real x) {
  return 1 / sqrt(x);
}

/// 1 / (x * x).
@elementwise
real inv_square(real x) {
  return 1 / (x * x);
}

/// sqrt(x * x + y * y), without overflow on the way.
@elementwise
real hypot(real x, real y) {
  return with_partials(c_hypot(x, y), x, x == 0 && y == 0 ? 0.0 : x / hypot(x, y),
                       y, x == 0 && y == 0 ? 0.0 : y / hypot(x, y));
}

/// x to the power y. Its slope at x = 0 is taken to be 0 for y between 0 and 1.
@elementwise
real pow(real x, real y) {
  if (is_constant(y)) {
    return y == 2 ? x * x : y == 3 ? x * x * x : y == 1 ? x : y == 0.5 ? sqrt(x) : y == -1 ? 1 / x
           : general_pow(x, y);
  }
  return general_pow(x, y);
}

@internal
real general_pow(real x, real y) {
  return with_partials(c_pow(x, y),
                       x, x == 0 ? slope_of_power_at_zero(y) : y * general_pow(x, y) / x,
                       y, x == 0 ? 0.0 : weighted(general_pow(x, y), log(x)));
}

@internal
real slope_of_power_at_zero(real y) {
  return y == 1 ? 1.0 : y >= 0 ? 0.0 : y * positive_infinity();
}

/// The natural exponential.
@elementwise
real exp(real x) {
  return ir_exp(x);
}

/// 2 to the power x.
@elementwise
real exp2(real x) {
  return with_partials(c_exp2(x), x, log2() * exp2(x));
}

/// exp(x) - 1, accurate near 0.
@elementwise
real expm1(real x) {
  return with_partials(c_expm1(x), x, exp(x));
}

// 1 - exp(x) for x <= 0, to 15 digits, at the price of the one exp that its callers need anyway.
@internal
real one_minus_exp(real x) {
  real high_terms = 1.0 / 120 + x * (1.0 / 720 + x * (1.0 / 5040 + x * (1.0 / 40320)));
  real series = -x * (1 + x * (0.5 + x * (1.0 / 6 + x * (1.0 / 24 + x * high_terms))));
  real power = exp(x);
  return with_partials(x > -0.0625 ? series : 1 - power, x, -power);
}

/// x times 2 to the power n.
@elementwise
real ldexp(real x, int n) {
  return with_partials(c_ldexp(x, n), x, c_ldexp(1, n));
}

/// The natural logarithm.
@elementwise
real log(real x) {
  return ir_log(x);
}

/// The logarithm to base 2; with no argument, log(2).
@elementwise
real log2(real x) {
  return with_partials(c_log2(x), x, inv(log2() * x));
}

real log2() {
  return 0.6931471805599453;
}

/// The logarithm to base 10; with no argument, log(10).
@elementwise
real log10(real x) {
  return with_partials(c_log10(x), x, inv(log10() * x));
}

real log10() {
  return 2.302585092994046;
}

/// log(1 + x), accurate near 0.
@elementwise
real log1p(real x) {
  check_at_least_or_nan(x, -1);
  return ir_log1p(x);
}

/// log(1 - x), accurate near 0.
@elementwise
real log1m(real x) {
  check_at_most_or_nan(x, 1);
  return ir_log1p(-x);
}

// log(p) if `direct`, else log(1 - p), by one log. The last summand restores what rounding 1 - p lost.
@internal
real log_or_log1m(int direct, real p) {
  real chosen = direct ? p : 1 - p;
  real lost = direct ? 0.0 : (1 - chosen) - p;
  return with_partials(log(chosen) + lost, p, (direct ? 1.0 : -1.0) / chosen);
}

/// x * log(y), which is 0 when both are 0.
@elementwise
real lmultiply(real x, real y) {
  return x * log(x == 0 && y == 0 ? 1.0 : y);
}
