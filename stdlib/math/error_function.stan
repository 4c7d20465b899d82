// The error function, and the standard normal distribution function with its inverse.

@primitive
real c_erf(real x);

@primitive
real c_erfc(real x);

@primitive
real c_erfc_inv(real x);

@primitive
real c_owens_t(real h, real a);

@internal
real slope_of_erf(real x) {
  return 2 / sqrt(pi()) * exp(-x * x);
}

/// The error function.
@elementwise
real erf(real x) {
  return with_partials(c_erf(x), x, slope_of_erf(x));
}

/// 1 - erf(x), accurate for large x.
@elementwise
real erfc(real x) {
  return with_partials(c_erfc(x), x, -slope_of_erf(x));
}

/// The inverse of erfc.
@elementwise
real inv_erfc(real x) {
  check_bounded_or_nan(x, 0, 2);
  return with_partials(c_erfc_inv(x), x, -inv(slope_of_erf(inv_erfc(x))));
}

@internal
real log_phi(real z) {
  return -0.5 * square(z) - log_sqrt_two_pi();
}

/// The standard normal distribution function.
@elementwise
real Phi(real z) {
  check_not_nan(z);
  return 0.5 * erfc(-sqrt(0.5) * z);
}

/// A logistic approximation to Phi.
@elementwise
real Phi_approx(real z) {
  return inv_logit(z * (1.5976 + 0.07056 * z * z));
}

// Phi(z) / phi(z), by its asymptotic series, for z below -37.
@internal
real mills_ratio(real z) {
  real u = inv(z);
  real r = u * u;
  return -u * (1 - r * (1 - 3 * r * (1 - 5 * r * (1 - 7 * r * (1 - 9 * r * (1 - 11 * r))))));
}

// log(Phi(z)). Where erfc would underflow, Phi is the density times Mills' ratio.
@internal
real log_Phi(real z) {
  int far = z < -37;
  real far_tail = mills_ratio(z);
  real near_tail = 0.5 * erfc(sqrt(0.5) * (z < 0 ? -z : z));
  real tail = far ? far_tail : near_tail;
  real log_density = log_phi(z);
  return with_partials(log_or_log1m(z < 0, tail) + (far ? log_density : 0.0),
                       z, exp(far ? 0.0 : log_density) / (z < 0 ? tail : 1 - tail));
}

/// The inverse of Phi.
@elementwise
real inv_Phi(real p) {
  check_probability(p);
  return -sqrt2() * inv_erfc(2 * p);
}

/// The standard normal quantile function: the same as inv_Phi.
@elementwise
real std_normal_qf(real p) {
  return inv_Phi(p);
}

/// The standard normal quantile of exp(log_p), which may be too small to represent.
@elementwise
real std_normal_log_qf(real log_p) {
  check_less_or_equal(log_p, 0.0);
  if (log_p > -log2()) {
    return -inv_Phi(one_minus_exp(log_p));
  }
  if (log_p > -700 || is_inf(log_p)) {
    return inv_Phi(exp(log_p));
  }
  // Newton's method from the leading asymptotic terms, with -z - 1 / z for the slope of log_Phi.
  real z = -sqrt(-2 * log_p - log(-4 * pi() * log_p));
  for (pass in 1:3) {
    z += (log_Phi(z) - log_p) / (z + inv(z));
  }
  return z;
}

/// Owen's T function.
@elementwise
real owens_t(real h, real a) {
  real spread = 1 + a * a;
  return with_partials(c_owens_t(h, a),
                       h, -0.5 * exp(log_phi(h)) * erf(sqrt(0.5) * a * h),
                       a, exp(-0.5 * h * h * spread) / (2 * pi() * spread));
}
