// Lambert's W: the solutions of w * exp(w) = x.

@primitive
real c_lambert_w0(real x);

@primitive
real c_lambert_wm1(real x);

@internal
real slope_of_lambert_w(real w) {
  return exp(-w) * inv_or_zero(1 + w);
}

/// The principal branch of Lambert's W.
@elementwise
real lambert_w0(real x) {
  check_greater_or_equal(x, -exp(-1));
  return with_partials(c_lambert_w0(x), x, slope_of_lambert_w(lambert_w0(x)));
}

/// The lower branch of Lambert's W.
@elementwise
real lambert_wm1(real x) {
  check_bounded(x, -exp(-1), 0.0);
  return with_partials(c_lambert_wm1(x), x, slope_of_lambert_w(lambert_wm1(x)));
}
