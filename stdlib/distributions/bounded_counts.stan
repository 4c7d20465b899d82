// Discrete distributions with a largest outcome.

/// Bernoulli distribution with chance theta.
@vectorized
real bernoulli_lpmf(int n, real theta) {
  check_bounded(n, 0, 1);
  check_probability(theta);
  return term(log_or_log1m(n == 1, theta));
}

/// The Bernoulli distribution function.
@vectorized
real bernoulli_cdf(int n, real theta) {
  check_probability(theta);
  return n < 0 ? 0.0 : n > 0 ? 1.0 : 1 - theta;
}

/// The log of the Bernoulli distribution function.
@vectorized
real bernoulli_lcdf(int n, real theta) {
  check_probability(theta);
  return n < 0 ? negative_infinity() : n > 0 ? 0.0 : ir_log1p(-theta);
}

/// The log of the Bernoulli mass above n.
@vectorized
real bernoulli_lccdf(int n, real theta) {
  check_probability(theta);
  return n < 0 ? 0.0 : n > 0 ? negative_infinity() : log(theta);
}

/// A draw from the Bernoulli distribution.
@vectorized
int bernoulli_rng(real theta) {
  check_probability(theta);
  return std_uniform_draw() < theta;
}

/// Bernoulli distribution with log odds alpha.
@vectorized
real bernoulli_logit_lpmf(int n, real alpha) {
  check_bounded(n, 0, 1);
  check_not_nan(alpha);
  return term(log_inv_logit((2 * n - 1) * alpha));
}

/// A draw from the Bernoulli distribution with log odds alpha.
@vectorized
int bernoulli_logit_rng(real alpha) {
  check_finite(alpha);
  return std_uniform_draw() < inv_logit(alpha);
}

@internal
void check_binomial(int N, real theta) {
  check_nonnegative(N);
  check_probability(theta);
}

/// Binomial distribution of N trials with chance theta.
@vectorized
real binomial_lpmf(int n, int N, real theta) {
  check_bounded(n, 0, N);
  check_binomial(N, theta);
  if (has_large_normalizer(min(n, N - n))) return log_binomial_kernel(n, N - n, logit(theta));
  return term(weighted(n, log(theta)) + weighted(N - n, ir_log1p(-theta))) + term(log_binomial(N, n));
}

/// The binomial distribution function.
@vectorized
real binomial_cdf(int n, int N, real theta) {
  check_binomial(N, theta);
  return n < 0 ? 0.0 : n >= N ? 1.0 : beta_mass(1, n + 1, N - n, theta);
}

/// The log of the binomial distribution function.
@vectorized
real binomial_lcdf(int n, int N, real theta) {
  check_binomial(N, theta);
  return n < 0 ? negative_infinity() : n >= N ? 0.0 : log_beta_mass(1, n + 1, N - n, theta);
}

/// The log of the binomial mass above n.
@vectorized
real binomial_lccdf(int n, int N, real theta) {
  check_binomial(N, theta);
  return n < 0 ? 0.0 : n >= N ? negative_infinity() : log_beta_mass(0, n + 1, N - n, theta);
}

/// A draw from the binomial distribution.
@vectorized
int binomial_rng(int N, real theta) {
  check_binomial(N, theta);
  return binomial_draw(N, theta);
}

/// Binomial distribution of N trials with log odds alpha.
@vectorized
real binomial_logit_lpmf(int n, int N, real alpha) {
  check_bounded(n, 0, N);
  check_finite(alpha);
  if (has_large_normalizer(min(n, N - n))) return log_binomial_kernel(n, N - n, alpha);
  return term(n * log_inv_logit(alpha) + (N - n) * log1m_inv_logit(alpha)) + term(log_binomial(N, n));
}

@internal
void check_beta_binomial(int N, real alpha, real beta) {
  check_nonnegative(N);
  check_positive_finite(alpha);
  check_positive_finite(beta);
}

@primitive
real c_log_beta_binomial_tail(real n, real N, real alpha, real beta, real path);

// The log of the mass up to n.
@internal
real log_beta_binomial_tail(int n, int N, real alpha, real beta, int path) {
  return with_partials(c_log_beta_binomial_tail(n, N, alpha, beta, path),
                       alpha, log_beta_binomial_tail(n, N, alpha, beta, 10 * path + 3),
                       beta, log_beta_binomial_tail(n, N, alpha, beta, 10 * path + 4));
}

/// Beta-binomial distribution of N trials whose chance is beta with shapes alpha and beta.
@vectorized
real beta_binomial_lpmf(int n, int N, real alpha, real beta) {
  check_beta_binomial(N, alpha, beta);
  int possible = n >= 0 && n <= N;
  int k = possible ? n : 0;
  if (is_large(N) && possible) {
    real log_odds = log((alpha + n) / (beta + (N - n)));
    return term(log_binomial_kernel(n, N - n, log_odds) - dropped_term(log_binomial(N, n))
                + log_beta_prior_ratio(alpha, beta, n, N - n, log_odds));
  }
  return term(within(possible) + lgamma_step(alpha, k) + lgamma_step(beta, N - k)
              - lgamma_step(alpha + beta, N))
         + term(log_binomial(N, k));
}

/// The beta-binomial distribution function.
@vectorized
real beta_binomial_cdf(int n, int N, real alpha, real beta) {
  return exp(beta_binomial_lcdf(n | N, alpha, beta));
}

/// The log of the beta-binomial distribution function.
@vectorized
real beta_binomial_lcdf(int n, int N, real alpha, real beta) {
  check_beta_binomial(N, alpha, beta);
  return log_beta_binomial_tail(n, N, alpha, beta, 0);
}

/// The log of the beta-binomial mass above n.
@vectorized
real beta_binomial_lccdf(int n, int N, real alpha, real beta) {
  check_beta_binomial(N, alpha, beta);
  return log_beta_binomial_tail(N - n - 1, N, beta, alpha, 0);
}

/// A draw from the beta-binomial distribution.
@vectorized
int beta_binomial_rng(int N, real alpha, real beta) {
  check_beta_binomial(N, alpha, beta);
  return binomial_draw(N, inv_logit(beta_log_odds_draw(alpha, beta)));
}

@internal
void check_hypergeometric(int N, int a, int b) {
  check_nonnegative(a);
  check_nonnegative(b);
  check_bounded(N, 0, a + b);
}

/// Hypergeometric distribution of the successes in N draws from a successes and b failures.
real hypergeometric_lpmf(int n, int N, int a, int b) {
  check_hypergeometric(N, a, b);
  check_bounded(n, max(0, N - b), min(N, a));
  if (has_large_normalizer(min(N, a + b - N))) {
    // A ratio of binomial masses, which is the same for any log odds.
    real log_odds = log(N) - log(a + b - N);
    return log_binomial_kernel(n, a - n, log_odds) + log_binomial_kernel(N - n, b - (N - n), log_odds)
           - log_binomial_kernel(N, a + b - N, log_odds);
  }
  return term(log_binomial(a, n) + log_binomial(b, N - n) - log_binomial(a + b, N));
}

/// A draw from the hypergeometric distribution.
int hypergeometric_rng(int N, int a, int b) {
  check_hypergeometric(N, a, b);
  return hypergeometric_draw(N, a, b);
}

/// Discrete uniform distribution on low:high.
@vectorized
real discrete_range_lpmf(int n, int low, int high) {
  check_greater_or_equal(high, low);
  return term(within(n >= low && n <= high) - log(high - low + 1));
}

/// The discrete uniform distribution function.
@vectorized
real discrete_range_cdf(int n, int low, int high) {
  return exp(discrete_range_lcdf(n | low, high));
}

/// The log of the discrete uniform distribution function.
@vectorized
real discrete_range_lcdf(int n, int low, int high) {
  check_greater_or_equal(high, low);
  return log_share(n - low + 1, high - n);
}

/// The log of the discrete uniform mass above n.
@vectorized
real discrete_range_lccdf(int n, int low, int high) {
  check_greater_or_equal(high, low);
  return log_share(high - n, n - low + 1);
}

/// A draw from the discrete uniform distribution.
@vectorized
int discrete_range_rng(int low, int high) {
  check_greater_or_equal(high, low);
  return integer_draw(low, high);
}
