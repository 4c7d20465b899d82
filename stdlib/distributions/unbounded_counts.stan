// Discrete distributions with no largest outcome.

// A Poisson draw, for rates up to Stan's limit.
@internal
int count_draw(real rate) {
  require(rate < 1073741824, rate, "below 2^30 to draw a count");
  return poisson_draw(rate);
}

// An infinite rate outweighs its logarithm.
@internal
real log_poisson_mass(int n, real rate, real log_rate) {
  real finite_log_rate = log_rate < positive_infinity() ? log_rate : 0.0;
  if (has_large_normalizer(n)) return log_poisson_kernel(n, rate, finite_log_rate);
  return term(weighted(n, finite_log_rate) - rate) - term(lgamma(n + 1));
}

/// Poisson distribution with rate lambda.
@vectorized
real poisson_lpmf(int n, real lambda) {
  check_nonnegative(n);
  check_nonnegative(lambda);
  return log_poisson_mass(n, lambda, log(lambda));
}

/// The Poisson distribution function.
@vectorized
real poisson_cdf(int n, real lambda) {
  return exp(poisson_lcdf(n | lambda));
}

/// The log of the Poisson distribution function.
@vectorized
real poisson_lcdf(int n, real lambda) {
  check_nonnegative(lambda);
  return n < 0 ? negative_infinity() : log_gamma_q(n + 1, lambda);
}

/// The log of the Poisson mass above n.
@vectorized
real poisson_lccdf(int n, real lambda) {
  check_nonnegative(lambda);
  return n < 0 ? 0.0 : log_gamma_p(n + 1, lambda);
}

/// A draw from the Poisson distribution.
@vectorized
int poisson_rng(real lambda) {
  check_nonnegative(lambda);
  return count_draw(lambda);
}

/// Poisson distribution with log rate alpha.
@vectorized
real poisson_log_lpmf(int n, real alpha) {
  check_nonnegative(n);
  check_not_nan(alpha);
  return log_poisson_mass(n, exp(alpha), alpha);
}

/// A draw from the Poisson distribution with log rate alpha.
@vectorized
int poisson_log_rng(real alpha) {
  check_finite(alpha);
  return count_draw(exp(alpha));
}

// The log of the negative binomial coefficient.
@internal
real log_multiset(real shape, int n) {
  return lgamma_step(shape, n) - lgamma(n + 1);
}

// The log of the negative binomial mass of a large n, without the coefficient if that is dropped.
@internal
real log_neg_binomial_mass(int n, real shape, real log_odds) {
  return log_neg_binomial_kernel(n, shape, log_odds) + dropped_term(log_abs_beta(shape, n) + log(n));
}

@internal
void check_neg_binomial(real alpha, real beta) {
  check_positive_finite(alpha);
  check_positive_finite(beta);
}

/// Negative binomial distribution with shape alpha and rate beta.
@vectorized
real neg_binomial_lpmf(int n, real alpha, real beta) {
  check_nonnegative(n);
  check_neg_binomial(alpha, beta);
  if (is_large(n)) return term(log_neg_binomial_mass(n, alpha, log(beta)));
  return term(log_multiset(alpha, n)) - term(alpha * ir_log1p(inv(beta)) + n * ir_log1p(beta));
}

/// The negative binomial distribution function.
@vectorized
real neg_binomial_cdf(int n, real alpha, real beta) {
  return exp(neg_binomial_lcdf(n | alpha, beta));
}

/// The log of the negative binomial distribution function.
@vectorized
real neg_binomial_lcdf(int n, real alpha, real beta) {
  check_neg_binomial(alpha, beta);
  return n < 0 ? negative_infinity() : log_inc_beta(alpha, n + 1, log(beta));
}

/// The log of the negative binomial mass above n.
@vectorized
real neg_binomial_lccdf(int n, real alpha, real beta) {
  check_neg_binomial(alpha, beta);
  return n < 0 ? 0.0 : log_inc_beta(n + 1, alpha, -log(beta));
}

/// A draw from the negative binomial distribution.
@vectorized
int neg_binomial_rng(real alpha, real beta) {
  check_neg_binomial(alpha, beta);
  return count_draw(std_gamma_draw(alpha) / beta);
}

@internal
void check_neg_binomial_2(real mu, real phi) {
  check_positive_finite(mu);
  check_positive_finite(phi);
}

/// Negative binomial distribution with mean mu and precision phi.
@vectorized
real neg_binomial_2_lpmf(int n, real mu, real phi) {
  check_nonnegative(n);
  check_neg_binomial_2(mu, phi);
  if (is_large(n)) return term(log_neg_binomial_mass(n, phi, log(phi / mu)) - dropped_term(n * log(mu)));
  return term(log_multiset(phi, n)) + term(n * log(mu))
         - term((n + phi) * ir_log1p(mu * inv(phi)) + n * log(phi));
}

/// The neg_binomial_2 distribution function.
@vectorized
real neg_binomial_2_cdf(int n, real mu, real phi) {
  return exp(neg_binomial_2_lcdf(n | mu, phi));
}

/// The log of the neg_binomial_2 distribution function.
@vectorized
real neg_binomial_2_lcdf(int n, real mu, real phi) {
  check_neg_binomial_2(mu, phi);
  return n < 0 ? negative_infinity() : log_inc_beta(phi, n + 1, log(phi / mu));
}

/// The log of the neg_binomial_2 mass above n.
@vectorized
real neg_binomial_2_lccdf(int n, real mu, real phi) {
  check_neg_binomial_2(mu, phi);
  return n < 0 ? 0.0 : log_inc_beta(n + 1, phi, -log(phi / mu));
}

/// A draw from the neg_binomial_2 distribution.
@vectorized
int neg_binomial_2_rng(real mu, real phi) {
  check_neg_binomial_2(mu, phi);
  return count_draw(std_gamma_draw(phi) / phi * mu);
}

@internal
void check_neg_binomial_2_log(real eta, real phi) {
  check_finite(eta);
  check_positive_finite(phi);
}

/// Negative binomial distribution with log mean eta and precision phi.
@vectorized
real neg_binomial_2_log_lpmf(int n, real eta, real phi) {
  check_nonnegative(n);
  check_neg_binomial_2_log(eta, phi);
  if (is_large(n)) return term(log_neg_binomial_mass(n, phi, log(phi) - eta) - dropped_term(n * eta));
  return term(log_multiset(phi, n)) + term(n * eta)
         - term((n + phi) * log1p_exp(eta - log(phi)) + n * log(phi));
}

/// A draw from the neg_binomial_2_log distribution.
@vectorized
int neg_binomial_2_log_rng(real eta, real phi) {
  check_neg_binomial_2_log(eta, phi);
  return count_draw(std_gamma_draw(phi) / phi * exp(eta));
}

@internal
void check_beta_neg_binomial(real r, real alpha, real beta) {
  check_positive_finite(r);
  check_positive_finite(alpha);
  check_positive_finite(beta);
}

@primitive
real c_log_beta_neg_binomial_tail(real above, real n, real r, real alpha, real beta, real path);

// The log of the mass up to n, or above it.
@internal
real log_beta_neg_binomial_tail(int above, int n, real r, real alpha, real beta, int path) {
  return with_partials(c_log_beta_neg_binomial_tail(above, n, r, alpha, beta, path),
                       r, log_beta_neg_binomial_tail(above, n, r, alpha, beta, 10 * path + 3),
                       alpha, log_beta_neg_binomial_tail(above, n, r, alpha, beta, 10 * path + 4),
                       beta, log_beta_neg_binomial_tail(above, n, r, alpha, beta, 10 * path + 5));
}

/// Beta negative binomial distribution of the failures before r successes, whose chance is beta.
@vectorized
real beta_neg_binomial_lpmf(int n, real r, real alpha, real beta) {
  check_nonnegative(n);
  check_beta_neg_binomial(r, alpha, beta);
  if (is_large(n) || is_large(r)) {
    real log_odds = log((alpha + r) / (beta + n));
    return term(log_neg_binomial_kernel(n, r, log_odds) + log_beta_prior_ratio(alpha, beta, r, n, log_odds)
                + dropped_term(lgamma(n + 1)));
  }
  return term(lgamma_step(r, n) + lgamma_step(beta, n) + lgamma_step(alpha, r)
              - lgamma_step(alpha + beta, r + n))
         - term(lgamma(n + 1));
}

/// The beta negative binomial distribution function.
@vectorized
real beta_neg_binomial_cdf(int n, real r, real alpha, real beta) {
  return exp(beta_neg_binomial_lcdf(n | r, alpha, beta));
}

/// The log of the beta negative binomial distribution function.
@vectorized
real beta_neg_binomial_lcdf(int n, real r, real alpha, real beta) {
  check_beta_neg_binomial(r, alpha, beta);
  return log_beta_neg_binomial_tail(0, n, r, alpha, beta, 0);
}

/// The log of the beta negative binomial mass above n.
@vectorized
real beta_neg_binomial_lccdf(int n, real r, real alpha, real beta) {
  check_beta_neg_binomial(r, alpha, beta);
  return log_beta_neg_binomial_tail(1, n, r, alpha, beta, 0);
}

/// A draw from the beta negative binomial distribution.
@vectorized
int beta_neg_binomial_rng(real r, real alpha, real beta) {
  check_beta_neg_binomial(r, alpha, beta);
  real log_odds = beta_log_odds_draw(alpha, beta);
  return count_draw(exp(log_std_gamma_draw(r) - log_odds));
}

/// Yule-Simon distribution on 1, 2, ... with shape alpha.
@vectorized
real yule_simon_lpmf(int n, real alpha) {
  check_positive(n);
  check_positive_finite(alpha);
  if (has_large_normalizer(n)) return log(alpha) + log_abs_beta(n, alpha + 1);
  return term(log(alpha) - lgamma_step(alpha + 1, n)) + term(lgamma(n));
}

/// The Yule-Simon distribution function.
@vectorized
real yule_simon_cdf(int n, real alpha) {
  return exp(yule_simon_lcdf(n | alpha));
}

/// The log of the Yule-Simon distribution function.
@vectorized
real yule_simon_lcdf(int n, real alpha) {
  check_positive_finite(alpha);
  return log1m_exp(yule_simon_lccdf(n | alpha));
}

/// The log of the Yule-Simon mass above n.
@vectorized
real yule_simon_lccdf(int n, real alpha) {
  check_positive_finite(alpha);
  if (n < 1) return 0;
  if (is_unlikely(alpha < 1e-3)) return lgamma_any_step(1, alpha) - lgamma_any_step(n + 1, alpha);
  return log(n) + log_abs_beta(n, alpha + 1);
}

/// A draw from the Yule-Simon distribution.
@vectorized
int yule_simon_rng(real alpha) {
  check_positive_finite(alpha);
  // A geometric count, whose chance is exp(-w) for an exponential w.
  real log_failure = log1m_exp(-std_exponential_draw() / alpha);
  real failures = std_exponential_draw() / abs(log_failure);
  require(failures < 9e18, alpha, "large enough for a draw to fit an int");
  return 1 + ir_to_int(failures);
}
