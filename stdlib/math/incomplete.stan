// The incomplete gamma and beta functions.
//
// Their primitives differentiate themselves: the digits of `path` are the positions of the arguments to
// differentiate by, and 0 asks for the value.

@primitive
real c_log_gamma_tail(real above, real a, real x, real path);

@primitive
real c_log_beta_tail(real a, real b, real log_odds, real path);

@primitive
real c_beta_quantile_log_odds(real a, real b, real p);

// The slope of a log tail is the density over the tail, which saves summing the series again. The quotient
// is taken only where neither it nor the log density cancels.
@internal
int has_plain_slope(real shape, real log_density) {
  return shape < 200 && ir_abs(log_density) < 1000;
}

// The log of the mass that a standard gamma distribution has below x, or above it.
@internal
real log_gamma_tail(int above, real a, real x, int path) {
  return with_partials(c_log_gamma_tail(above, a, x, path),
                       a, log_gamma_tail(above, a, x, 10 * path + 2),
                       x, log_gamma_tail(above, a, x, 10 * path + 3));
}

@internal
real log_gamma_slope(int above, real a, real x) {
  real log_density = (a - 1) * log(x) - x - lgamma(a);
  real plain = exp(log_density - log_gamma_tail(above, a, x, 0));
  if (x == 0) return above && a == 1 ? -1.0 : 0.0;
  return has_plain_slope(a, log_density) ? (above ? -plain : plain) : log_gamma_tail(above, a, x, 3);
}

@internal
real log_gamma_mass(int above, real a, real x) {
  return with_partials(c_log_gamma_tail(above, a, x, 0),
                       a, log_gamma_tail(above, a, x, 2), x, log_gamma_slope(above, a, x));
}

@internal
real log_gamma_p(real a, real x) {
  return log_gamma_mass(0, a, x);
}

@internal
real log_gamma_q(real a, real x) {
  return log_gamma_mass(1, a, x);
}

// Returns zero, with the derivative `slope` in `distance` where that is zero and `shape` is 1, and no
// derivative elsewhere. A tail mass is linear in the distance from the end of the support there, but its log
// has no slope.
@internal
real boundary_tangent(real distance, real shape, real slope) {
  return distance == 0 && shape == 1 ? slope * distance : 0.0;
}

// The mass that a standard gamma distribution has below x.
@internal
real gamma_lower_mass(real a, real x) {
  return exp(log_gamma_p(a, x)) + boundary_tangent(x, a, 1);
}

/// The regularized lower incomplete gamma function.
@elementwise
real gamma_p(real a, real x) {
  require(!(a <= 0), a, "positive");
  check_at_least_or_nan(x, 0);
  return gamma_lower_mass(a, x);
}

/// The regularized upper incomplete gamma function.
@elementwise
real gamma_q(real a, real x) {
  require(!(a <= 0), a, "positive");
  check_at_least_or_nan(x, 0);
  return exp(log_gamma_q(a, x));
}

@internal
real log_beta_tail(real a, real b, real log_odds, int path) {
  return with_partials(c_log_beta_tail(a, b, log_odds, path),
                       a, log_beta_tail(a, b, log_odds, 10 * path + 1),
                       b, log_beta_tail(a, b, log_odds, 10 * path + 2),
                       log_odds, log_beta_tail(a, b, log_odds, 10 * path + 3));
}

@internal
real log_beta_slope(real a, real b, real log_odds) {
  real log_density = a * log_odds - (a + b) * log1p_exp(log_odds) + lgamma(a + b) - lgamma(a) - lgamma(b);
  real plain = exp(log_density - log_beta_tail(a, b, log_odds, 0));
  return has_plain_slope(a + b, log_density) ? plain : log_beta_tail(a, b, log_odds, 3);
}

// log(inc_beta(a, b, x)) from logit(x), which keeps both ends precise. The complement is (b, a, -log_odds).
@internal
real log_inc_beta(real a, real b, real log_odds) {
  return with_partials(c_log_beta_tail(a, b, log_odds, 0),
                       a, log_beta_tail(a, b, log_odds, 1), b, log_beta_tail(a, b, log_odds, 2),
                       log_odds, log_beta_slope(a, b, log_odds));
}

// The log of the mass that a beta distribution has below x, or above it.
@internal
real log_beta_mass(int above, real a, real b, real x) {
  return above ? log_inc_beta(b, a, -logit(x)) - boundary_tangent(x, a, b)
               : log_inc_beta(a, b, logit(x)) - boundary_tangent(1 - x, b, a);
}

@internal
real beta_mass(int above, real a, real b, real x) {
  return exp(log_beta_mass(above, a, b, x))
         + (above ? boundary_tangent(1 - x, b, a) : boundary_tangent(x, a, b));
}

/// The regularized incomplete beta function.
real inc_beta(real a, real b, real x) {
  check_nonnegative(a);
  check_nonnegative(b);
  check_positive(a + b);
  check_probability(x);
  return beta_mass(0, a, b, x);
}

// The log odds at which inc_beta is p, differentiated as an implicit function.
@internal
real beta_quantile_log_odds(real a, real b, real p) {
  return with_partials(c_beta_quantile_log_odds(a, b, p),
                       a, -beta_quantile_slope(a, b, p, 1) / beta_quantile_slope(a, b, p, 3),
                       b, -beta_quantile_slope(a, b, p, 2) / beta_quantile_slope(a, b, p, 3),
                       p, inv(p * beta_quantile_slope(a, b, p, 3)));
}

@internal
real beta_quantile_slope(real a, real b, real p, int path) {
  return log_beta_tail(a, b, beta_quantile_log_odds(a, b, p), path);
}

/// The x at which inc_beta(a, b, x) is p.
real inv_inc_beta(real a, real b, real p) {
  check_positive_finite(a);
  check_positive_finite(b);
  check_probability(p);
  return inv_logit(beta_quantile_log_odds(a, b, p)) + boundary_tangent(p, a, inv(b))
         - boundary_tangent(1 - p, b, inv(a));
}
