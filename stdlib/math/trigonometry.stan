// Circular and hyperbolic functions.

@primitive
real c_sin(real x);

@primitive
real c_cos(real x);

@primitive
real c_tan(real x);

@primitive
real c_asin(real x);

@primitive
real c_acos(real x);

@primitive
real c_atan(real x);

@primitive
real c_atan2(real y, real x);

@primitive
real c_sinh(real x);

@primitive
real c_cosh(real x);

@primitive
real c_asinh(real x);

@primitive
real c_acosh(real x);

@primitive
real c_atanh(real x);

/// The sine of x radians.
@elementwise
real sin(real x) {
  return with_partials(c_sin(x), x, cos(x));
}

/// The cosine of x radians.
@elementwise
real cos(real x) {
  return with_partials(c_cos(x), x, -sin(x));
}

/// The tangent of x radians.
@elementwise
real tan(real x) {
  return with_partials(c_tan(x), x, 1 + square(tan(x)));
}

/// The inverse sine.
@elementwise
real asin(real x) {
  return with_partials(c_asin(x), x, inv_or_zero(sqrt((1 - x) * (1 + x))));
}

/// The inverse cosine.
@elementwise
real acos(real x) {
  return with_partials(c_acos(x), x, -inv_or_zero(sqrt((1 - x) * (1 + x))));
}

/// The inverse tangent.
@elementwise
real atan(real x) {
  return with_partials(c_atan(x), x, inv(1 + x * x));
}

/// The angle of the point (x, y), between -pi and pi.
@elementwise
real atan2(real y, real x) {
  // The coordinates are scaled so that their squares neither overflow nor underflow.
  real scale = inv_or_zero(abs(x) > abs(y) ? abs(x) : abs(y));
  real u = weighted(scale, x);
  real v = weighted(scale, y);
  real factor = scale * inv_or_zero(u * u + v * v);
  return with_partials(c_atan2(y, x), y, u * factor, x, -v * factor);
}

/// The hyperbolic sine.
@elementwise
real sinh(real x) {
  return with_partials(c_sinh(x), x, cosh(x));
}

/// The hyperbolic cosine.
@elementwise
real cosh(real x) {
  return with_partials(c_cosh(x), x, sinh(x));
}

/// The hyperbolic tangent.
@elementwise
real tanh(real x) {
  real exponent = -2 * abs(x);
  real decay = exp(exponent);
  real share = inv(1 + decay);
  real magnitude = one_minus_exp(exponent) * share;
  return with_partials(x < 0 ? -magnitude : magnitude, x, 4 * decay * square(share));
}

/// The inverse hyperbolic sine.
@elementwise
real asinh(real x) {
  return with_partials(c_asinh(x), x, inv(abs(x) > 1e100 ? abs(x) : sqrt(1 + x * x)));
}

/// The inverse hyperbolic cosine.
@elementwise
real acosh(real x) {
  check_at_least_or_nan(x, 1);
  return with_partials(c_acosh(x), x, inv_or_zero(x > 1e100 ? x : sqrt((x - 1) * (x + 1))));
}

/// The inverse hyperbolic tangent.
@elementwise
real atanh(real x) {
  check_bounded_or_nan(x, -1, 1);
  return with_partials(c_atanh(x), x, inv((1 - x) * (1 + x)));
}
