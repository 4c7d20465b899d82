// The gamma distribution, its special cases and their reciprocals.

/// Exponential distribution with rate beta.
@vectorized
real exponential_lpdf(real y, real beta) {
  check_nonnegative(y);
  check_positive_finite(beta);
  return term(log(beta)) - term(beta * y);
}

/// The exponential distribution function.
@vectorized
real exponential_cdf(real y, real beta) {
  return one_minus_exp(exponential_lccdf(y | beta));
}

/// The log of the exponential distribution function.
@vectorized
real exponential_lcdf(real y, real beta) {
  check_nonnegative(y);
  check_positive_finite(beta);
  return log1m_exp(-beta * y);
}

/// The log of the exponential mass above y.
@vectorized
real exponential_lccdf(real y, real beta) {
  check_nonnegative(y);
  check_positive_finite(beta);
  return -beta * y;
}

/// A draw from the exponential distribution.
@vectorized
real exponential_rng(real beta) {
  check_positive_finite(beta);
  return std_exponential_draw() / beta;
}

@internal
void check_gamma(real alpha, real beta) {
  check_positive_finite(alpha);
  check_positive_finite(beta);
}

/// Gamma distribution with shape alpha and rate beta.
@vectorized
real gamma_lpdf(real y, real alpha, real beta) {
  check_positive_finite(y);
  check_gamma(alpha, beta);
  if (has_large_normalizer(alpha)) {
    return log_gamma_kernel(alpha, beta * y, log(beta) + log(y)) - log(y) + dropped_term(beta * y);
  }
  return term((alpha - 1) * log(y)) - term(beta * y) + term(alpha * log(beta)) - term(lgamma(alpha));
}

/// The gamma distribution function.
@vectorized
real gamma_cdf(real y, real alpha, real beta) {
  check_nonnegative(y);
  check_gamma(alpha, beta);
  return gamma_lower_mass(alpha, beta * y);
}

/// The log of the gamma distribution function.
@vectorized
real gamma_lcdf(real y, real alpha, real beta) {
  check_nonnegative(y);
  check_gamma(alpha, beta);
  return log_gamma_p(alpha, beta * y);
}

/// The log of the gamma mass above y.
@vectorized
real gamma_lccdf(real y, real alpha, real beta) {
  check_nonnegative(y);
  check_gamma(alpha, beta);
  return log_gamma_q(alpha, beta * y);
}

/// A draw from the gamma distribution.
@vectorized
real gamma_rng(real alpha, real beta) {
  check_gamma(alpha, beta);
  return std_gamma_draw(alpha) / beta;
}

/// Chi-square distribution with nu degrees of freedom.
@vectorized
real chi_square_lpdf(real y, real nu) {
  check_nonnegative(y);
  check_positive_finite(nu);
  real shape = 0.5 * nu;
  if (has_large_normalizer(shape) && is_positive_finite(y)) {
    return log_gamma_kernel(shape, 0.5 * y, log(y) - log2()) - log(y) + dropped_term(0.5 * y);
  }
  return term(weighted(shape - 1, log(is_inf(y) ? 1.0 : y))) - term(0.5 * y)
         - term(shape * log2() + lgamma(shape));
}

/// The chi-square distribution function.
@vectorized
real chi_square_cdf(real y, real nu) {
  check_nonnegative(y);
  check_positive_finite(nu);
  return gamma_lower_mass(0.5 * nu, 0.5 * y);
}

/// The log of the chi-square distribution function.
@vectorized
real chi_square_lcdf(real y, real nu) {
  check_nonnegative(y);
  check_positive_finite(nu);
  return log_gamma_p(0.5 * nu, 0.5 * y);
}

/// The log of the chi-square mass above y.
@vectorized
real chi_square_lccdf(real y, real nu) {
  check_nonnegative(y);
  check_positive_finite(nu);
  return log_gamma_q(0.5 * nu, 0.5 * y);
}

/// A draw from the chi-square distribution.
@vectorized
real chi_square_rng(real nu) {
  check_positive_finite(nu);
  return 2 * std_gamma_draw(0.5 * nu);
}

// A reciprocal density vanishes unless y is positive. These two make each of its terms in y say so.
@internal
real log_or_infinity(real y) {
  return log(y > 0 ? y : positive_infinity());
}

@internal
real inv_or_infinity(real y) {
  return inv(y > 0 ? y : 0.0);
}

// The log of the inverse gamma density, for a large alpha and a positive finite y.
@internal
real log_inv_gamma_density(real y, real alpha, real beta) {
  return log_gamma_kernel(alpha, beta / y, log(beta) - log(y)) - log(y);
}

@internal
void check_inv_gamma(real alpha, real beta) {
  check_positive_finite(alpha);
  check_positive_finite(beta);
}

/// Inverse gamma distribution with shape alpha and scale beta.
@vectorized
real inv_gamma_lpdf(real y, real alpha, real beta) {
  check_not_nan(y);
  check_inv_gamma(alpha, beta);
  if (has_large_normalizer(alpha) && is_positive_finite(y)) {
    return log_inv_gamma_density(y, alpha, beta) + dropped_term(beta / y);
  }
  return term(alpha * log(beta)) - term(lgamma(alpha)) - term((alpha + 1) * log_or_infinity(y))
         - term(beta * inv_or_infinity(y));
}

/// The inverse gamma distribution function.
@vectorized
real inv_gamma_cdf(real y, real alpha, real beta) {
  return exp(inv_gamma_lcdf(y | alpha, beta));
}

/// The log of the inverse gamma distribution function.
@vectorized
real inv_gamma_lcdf(real y, real alpha, real beta) {
  check_nonnegative(y);
  check_inv_gamma(alpha, beta);
  return log_gamma_q(alpha, beta / y);
}

/// The log of the inverse gamma mass above y.
@vectorized
real inv_gamma_lccdf(real y, real alpha, real beta) {
  check_nonnegative(y);
  check_inv_gamma(alpha, beta);
  return log_gamma_p(alpha, beta / y);
}

/// A draw from the inverse gamma distribution.
@vectorized
real inv_gamma_rng(real alpha, real beta) {
  check_inv_gamma(alpha, beta);
  return beta / std_gamma_draw(alpha);
}

/// Inverse chi-square distribution with nu degrees of freedom.
@vectorized
real inv_chi_square_lpdf(real y, real nu) {
  check_not_nan(y);
  check_positive_finite(nu);
  real shape = 0.5 * nu;
  if (has_large_normalizer(shape) && is_positive_finite(y)) {
    return log_inv_gamma_density(y, shape, 0.5) + dropped_term(0.5 / y);
  }
  return -term((shape + 1) * log_or_infinity(y)) - term(0.5 * inv_or_infinity(y))
         - term(shape * log2() + lgamma(shape));
}

/// The inverse chi-square distribution function.
@vectorized
real inv_chi_square_cdf(real y, real nu) {
  return exp(inv_chi_square_lcdf(y | nu));
}

/// The log of the inverse chi-square distribution function.
@vectorized
real inv_chi_square_lcdf(real y, real nu) {
  check_nonnegative(y);
  check_positive_finite(nu);
  return log_gamma_q(0.5 * nu, 0.5 / y);
}

/// The log of the inverse chi-square mass above y.
@vectorized
real inv_chi_square_lccdf(real y, real nu) {
  check_nonnegative(y);
  check_positive_finite(nu);
  return log_gamma_p(0.5 * nu, 0.5 / y);
}

/// A draw from the inverse chi-square distribution.
@vectorized
real inv_chi_square_rng(real nu) {
  check_positive_finite(nu);
  return 0.5 / std_gamma_draw(0.5 * nu);
}

@internal
void check_scaled_inv_chi_square(real nu, real s) {
  check_positive_finite(nu);
  check_positive_finite(s);
}

/// Scaled inverse chi-square distribution with nu degrees of freedom and scale s.
@vectorized
real scaled_inv_chi_square_lpdf(real y, real nu, real s) {
  check_not_nan(y);
  check_scaled_inv_chi_square(nu, s);
  real shape = 0.5 * nu;
  if (has_large_normalizer(shape) && is_positive_finite(y)) {
    return log_inv_gamma_density(y, shape, shape * square(s));
  }
  return term(shape * log(shape) - lgamma(shape)) + term(nu * log(s)) - term((shape + 1) * log_or_infinity(y))
         - term(shape * square(s) * inv_or_infinity(y));
}

/// The scaled inverse chi-square distribution function.
@vectorized
real scaled_inv_chi_square_cdf(real y, real nu, real s) {
  return exp(scaled_inv_chi_square_lcdf(y | nu, s));
}

/// The log of the scaled inverse chi-square distribution function.
@vectorized
real scaled_inv_chi_square_lcdf(real y, real nu, real s) {
  check_nonnegative(y);
  check_scaled_inv_chi_square(nu, s);
  return log_gamma_q(0.5 * nu, 0.5 * nu * square(s) / y);
}

/// The log of the scaled inverse chi-square mass above y.
@vectorized
real scaled_inv_chi_square_lccdf(real y, real nu, real s) {
  check_nonnegative(y);
  check_scaled_inv_chi_square(nu, s);
  return log_gamma_p(0.5 * nu, 0.5 * nu * square(s) / y);
}

/// A draw from the scaled inverse chi-square distribution.
@vectorized
real scaled_inv_chi_square_rng(real nu, real s) {
  check_scaled_inv_chi_square(nu, s);
  return 0.5 * nu * square(s) / std_gamma_draw(0.5 * nu);
}
