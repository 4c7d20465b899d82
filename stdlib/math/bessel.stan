// Bessel functions. Their derivatives come from the neighbouring orders.

@primitive
real c_bessel_j(real v, real x);

@primitive
real c_bessel_y(real v, real x);

@primitive
real c_bessel_k(real v, real x);

@primitive
real c_log_bessel_i(real v, real x, real path);

// The recurrences take time in proportion to the order.
@internal
void check_order(int v) {
  check_bounded(v, -1000000, 1000000);
}

/// The Bessel function J of order v.
@elementwise
real bessel_first_kind(int v, real x) {
  check_order(v);
  check_not_nan(x);
  return with_partials(c_bessel_j(v, x), x, 0.5 * (bessel_first_kind(v - 1, x) - bessel_first_kind(v + 1, x)));
}

/// The Bessel function Y of order v.
@elementwise
real bessel_second_kind(int v, real x) {
  check_order(v);
  require(!(x <= 0), x, "positive");
  return with_partials(c_bessel_y(v, x),
                       x, 0.5 * (bessel_second_kind(v - 1, x) - bessel_second_kind(v + 1, x)));
}

/// The modified Bessel function I of order v.
@elementwise
real modified_bessel_first_kind(int v, real x) {
  check_not_nan(x);
  return with_partials((x < 0 && v % 2 != 0 ? -1.0 : 1.0) * exp(c_log_bessel_i(abs(v), abs(x), 0)),
                       x, 0.5 * (modified_bessel_first_kind(v - 1, x) + modified_bessel_first_kind(v + 1, x)));
}

/// The modified Bessel function K of order v.
@elementwise
real modified_bessel_second_kind(int v, real x) {
  check_order(v);
  require(!(x <= 0), x, "positive");
  return with_partials(c_bessel_k(v, x), x,
                       -0.5 * (modified_bessel_second_kind(v - 1, x) + modified_bessel_second_kind(v + 1, x)));
}

@internal
real log_bessel_i(real v, real x, int path) {
  return with_partials(c_log_bessel_i(v, x, path),
                       v, log_bessel_i(v, x, 10 * path + 1), x, log_bessel_i(v, x, 10 * path + 2));
}

/// The logarithm of the modified Bessel function I, for any real order from -1 up.
@elementwise
real log_modified_bessel_first_kind(real v, real x) {
  check_greater_or_equal(v, -1.0);
  check_nonnegative(x);
  return log_bessel_i(v, x, 0);
}
