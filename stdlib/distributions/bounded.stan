// Distributions on an interval.

@internal
void check_uniform(real alpha, real beta) {
  check_finite(alpha);
  check_finite(beta);
  check_greater(beta, alpha);
}

// log(part / (part + rest)), where a negative length counts as none.
@internal
real log_share(real part, real rest) {
  return part <= 0 ? negative_infinity() : rest <= 0 ? 0.0 : -ir_log1p(rest / part);
}

/// Uniform distribution between alpha and beta.
@vectorized
real uniform_lpdf(real y, real alpha, real beta) {
  check_not_nan(y);
  check_uniform(alpha, beta);
  return term(within(y >= alpha && y <= beta)) - term(log(beta - alpha));
}

/// The uniform distribution function.
@vectorized
real uniform_cdf(real y, real alpha, real beta) {
  check_not_nan(y);
  check_uniform(alpha, beta);
  return y < alpha ? 0.0 : y > beta ? 1.0 : (y - alpha) / (beta - alpha);
}

/// The log of the uniform distribution function.
@vectorized
real uniform_lcdf(real y, real alpha, real beta) {
  check_not_nan(y);
  check_uniform(alpha, beta);
  return log_share(y - alpha, beta - y);
}

/// The log of the uniform mass above y.
@vectorized
real uniform_lccdf(real y, real alpha, real beta) {
  check_not_nan(y);
  check_uniform(alpha, beta);
  return log_share(beta - y, y - alpha);
}

/// A draw from the uniform distribution.
@vectorized
real uniform_rng(real alpha, real beta) {
  check_uniform(alpha, beta);
  return alpha + (beta - alpha) * std_uniform_draw();
}

@internal
void check_beta(real alpha, real beta) {
  check_positive_finite(alpha);
  check_positive_finite(beta);
}

// The log of the beta density, for a large alpha + beta and y strictly between 0 and 1.
@internal
real log_beta_density(real y, real alpha, real beta) {
  return log_beta_kernel(alpha, beta, logit(y)) - log(y) - ir_log1p(-y);
}

/// Beta distribution with shapes alpha and beta.
@vectorized
real beta_lpdf(real y, real alpha, real beta) {
  check_probability(y);
  check_beta(alpha, beta);
  if (has_large_normalizer(alpha + beta) && y > 0 && y < 1) {
    return log_beta_density(y, alpha, beta) - dropped_term((alpha - 1) * log(y)) + dropped_term(lgamma(alpha))
           - dropped_term((beta - 1) * ir_log1p(-y)) + dropped_term(lgamma(beta));
  }
  return term(weighted(alpha - 1, log(y))) + term(weighted(beta - 1, ir_log1p(-y)))
         + term(lgamma(alpha + beta)) - term(lgamma(alpha)) - term(lgamma(beta));
}

/// The beta distribution function.
@vectorized
real beta_cdf(real y, real alpha, real beta) {
  check_probability(y);
  check_beta(alpha, beta);
  return beta_mass(0, alpha, beta, y);
}

/// The log of the beta distribution function.
@vectorized
real beta_lcdf(real y, real alpha, real beta) {
  check_probability(y);
  check_beta(alpha, beta);
  return log_beta_mass(0, alpha, beta, y);
}

/// The log of the beta mass above y.
@vectorized
real beta_lccdf(real y, real alpha, real beta) {
  check_probability(y);
  check_beta(alpha, beta);
  return log_beta_mass(1, alpha, beta, y);
}

/// A draw from the beta distribution.
@vectorized
real beta_rng(real alpha, real beta) {
  check_beta(alpha, beta);
  return inv_logit(beta_log_odds_draw(alpha, beta));
}

@internal
void check_beta_proportion(real mu, real kappa) {
  require(mu > 0 && mu < 1, mu, "strictly between 0 and 1");
  check_positive_finite(kappa);
}

/// Beta distribution with mean mu and precision kappa.
@vectorized
real beta_proportion_lpdf(real y, real mu, real kappa) {
  check_probability(y);
  check_beta_proportion(mu, kappa);
  real alpha = mu * kappa;
  real beta = (1 - mu) * kappa;
  if (has_large_normalizer(kappa) && y > 0 && y < 1) return log_beta_density(y, alpha, beta);
  return term(weighted(alpha - 1, log(y)) + weighted(beta - 1, ir_log1p(-y))) + term(lgamma(kappa))
         - term(lgamma(alpha) + lgamma(beta));
}

/// The log of the beta proportion distribution function.
@vectorized
real beta_proportion_lcdf(real y, real mu, real kappa) {
  check_probability(y);
  check_beta_proportion(mu, kappa);
  return log_beta_mass(0, mu * kappa, (1 - mu) * kappa, y);
}

/// The log of the beta proportion mass above y.
@vectorized
real beta_proportion_lccdf(real y, real mu, real kappa) {
  check_probability(y);
  check_beta_proportion(mu, kappa);
  return log_beta_mass(1, mu * kappa, (1 - mu) * kappa, y);
}

/// A draw from the beta proportion distribution.
@vectorized
real beta_proportion_rng(real mu, real kappa) {
  check_beta_proportion(mu, kappa);
  return inv_logit(beta_log_odds_draw(mu * kappa, (1 - mu) * kappa));
}

@internal
void check_von_mises(real mu, real kappa) {
  check_finite(mu);
  check_nonnegative_finite(kappa);
}

@primitive
real c_log_von_mises_tail(real y, real mu, real kappa, real path);

// The log of the mass between -pi and y.
@internal
real log_von_mises_tail(real y, real mu, real kappa, int path) {
  return with_partials(c_log_von_mises_tail(y, mu, kappa, path),
                       y, log_von_mises_tail(y, mu, kappa, 10 * path + 1),
                       mu, log_von_mises_tail(y, mu, kappa, 10 * path + 2),
                       kappa, log_von_mises_tail(y, mu, kappa, 10 * path + 3));
}

/// Von Mises distribution with location mu and concentration kappa.
@vectorized
real von_mises_lpdf(real y, real mu, real kappa) {
  check_finite(y);
  check_von_mises(mu, kappa);
  if (has_large_normalizer(kappa)) {
    // The asymptotic series of log(I0(kappa)), whose leading term kappa is subtracted from kappa * cos(y -
    // mu).
    real log_scaled_bessel = (0.125 + 0.0625 / kappa) / kappa - 0.5 * log(kappa) - log_sqrt_two_pi();
    return -2 * kappa * square(sin(0.5 * (y - mu))) - log_scaled_bessel - term(log(2 * pi()));
  }
  return term(kappa * cos(y - mu)) - term(log_bessel_i(0, kappa, 0)) - term(log(2 * pi()));
}

/// The von Mises distribution function.
@vectorized
real von_mises_cdf(real y, real mu, real kappa) {
  return exp(von_mises_lcdf(y | mu, kappa));
}

/// The log of the von Mises distribution function.
@vectorized
real von_mises_lcdf(real y, real mu, real kappa) {
  check_bounded(y, -pi(), pi());
  check_von_mises(mu, kappa);
  return log_von_mises_tail(y, mu, kappa, 0);
}

/// The log of the von Mises mass above y.
@vectorized
real von_mises_lccdf(real y, real mu, real kappa) {
  check_bounded(y, -pi(), pi());
  check_von_mises(mu, kappa);
  return log_von_mises_tail(-y, -mu, kappa, 0);
}

/// A draw from the von Mises distribution.
@vectorized
real von_mises_rng(real mu, real kappa) {
  check_von_mises(mu, kappa);
  return mu + von_mises_draw(kappa);
}
