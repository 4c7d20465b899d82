// Bounds and affine maps, element by element. An infinite bound is no bound.

/// Maps y above the bound lb.
@elementwise
real lower_bound_constrain(real y, real lb) {
  return lb == negative_infinity() ? y : lb + exp(y);
}

/// Maps y above the bound lb, and adds the log Jacobian.
@elementwise
real lower_bound_jacobian(real y, real lb) {
  jacobian += lb == negative_infinity() ? 0 : y;
  return lower_bound_constrain(y, lb);
}

/// The inverse of lower_bound_constrain.
@elementwise
real lower_bound_unconstrain(real x, real lb) {
  check_greater_or_equal(x, lb);
  return lb == negative_infinity() ? x : log(x - lb);
}

/// Maps y below the bound ub.
@elementwise
real upper_bound_constrain(real y, real ub) {
  return ub == positive_infinity() ? y : ub - exp(y);
}

/// Maps y below the bound ub, and adds the log Jacobian.
@elementwise
real upper_bound_jacobian(real y, real ub) {
  jacobian += ub == positive_infinity() ? 0 : y;
  return upper_bound_constrain(y, ub);
}

/// The inverse of upper_bound_constrain.
@elementwise
real upper_bound_unconstrain(real x, real ub) {
  check_less_or_equal(x, ub);
  return ub == positive_infinity() ? x : log(ub - x);
}

/// Maps y between the bounds lb and ub.
@elementwise
real lower_upper_bound_constrain(real y, real lb, real ub) {
  check_less(lb, ub);
  return ub == positive_infinity() ? lower_bound_constrain(y, lb)
       : lb == negative_infinity() ? upper_bound_constrain(y, ub)
       : lb + (ub - lb) * inv_logit(y);
}

/// Maps y between the bounds lb and ub, and adds the log Jacobian.
@elementwise
real lower_upper_bound_jacobian(real y, real lb, real ub) {
  int has_lb = lb != negative_infinity();
  int has_ub = ub != positive_infinity();
  jacobian += has_lb && has_ub ? log(ub - lb) + log_inv_logit_slope(y) : has_lb || has_ub ? y : 0;
  return lower_upper_bound_constrain(y, lb, ub);
}

@internal
real log_inv_logit_slope(real y) {
  return with_partials(-ir_abs(y) - 2 * ir_log1p(ir_exp(-ir_abs(y))), y, 1 - 2 * inv_logit(y));
}

/// The inverse of lower_upper_bound_constrain.
@elementwise
real lower_upper_bound_unconstrain(real x, real lb, real ub) {
  check_bounded(x, lb, ub);
  return ub == positive_infinity() ? lower_bound_unconstrain(x, lb)
       : lb == negative_infinity() ? upper_bound_unconstrain(x, ub)
       : log((x - lb) / (ub - x));
}

@internal
void check_offset_multiplier(real mu, real sigma) {
  check_finite(mu);
  check_positive_finite(sigma);
}

/// mu + sigma * y.
@elementwise
real offset_multiplier_constrain(real y, real mu, real sigma) {
  check_offset_multiplier(mu, sigma);
  return mu + sigma * y;
}

/// mu + sigma * y, and adds the log Jacobian.
@elementwise
real offset_multiplier_jacobian(real y, real mu, real sigma) {
  real x = offset_multiplier_constrain(y, mu, sigma);
  jacobian += log(sigma);
  return x;
}

/// The inverse of offset_multiplier_constrain.
@elementwise
real offset_multiplier_unconstrain(real x, real mu, real sigma) {
  check_offset_multiplier(mu, sigma);
  return (x - mu) / sigma;
}
