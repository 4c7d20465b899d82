// Distributions on the whole line, other than the normal ones.

@internal
void check_student_t(real nu, real mu, real sigma) {
  check_positive_finite(nu);
  check_finite(mu);
  check_positive_finite(sigma);
}

@primitive
real c_log_student_tail(real t, real nu, real path);

// The log of the mass below t.
@internal
real log_student_tail(real t, real nu, int path) {
  return with_partials(c_log_student_tail(t, nu, path),
                       t, log_student_tail(t, nu, 10 * path + 1), nu, log_student_tail(t, nu, 10 * path + 2));
}

@internal
real log_student_slope(real t, real nu) {
  real log_density = lgamma(0.5 * (nu + 1)) - lgamma(0.5 * nu) - 0.5 * log(nu * pi())
                     - 0.5 * (nu + 1) * log1p(square(t) / nu);
  real plain = exp(log_density - log_student_tail(t, nu, 0));
  return has_plain_slope(0.5 * nu, log_density) ? plain : log_student_tail(t, nu, 1);
}

@internal
real log_student_mass(real t, real nu) {
  return with_partials(c_log_student_tail(t, nu, 0),
                       t, log_student_slope(t, nu), nu, log_student_tail(t, nu, 2));
}

// Returns log1p(square(z) / nu) for the standardized y. If y is data the square may overflow. A parameter gets
// no such test: warm-up often takes one that far, and each model would compile a second gradient.
@internal
real log1p_scaled_square(real y, real mu, real sigma, real nu) {
  real z = standardized(y, mu, sigma);
  if (is_data(y) && is_unlikely(abs(z) > 1e140)) return log1p_exp(2 * log(abs(z)) - log(nu));
  return ir_log1p(square(z) * inv(nu));
}

/// Student's t distribution with nu degrees of freedom, location mu and scale sigma.
@vectorized
real student_t_lpdf(real y, real nu, real mu, real sigma) {
  check_not_nan(y);
  check_student_t(nu, mu, sigma);
  return term(-0.5 * (nu + 1) * log1p_scaled_square(y, mu, sigma, nu))
         + term(lgamma_step(0.5 * nu, 0.5) - 0.5 * log(nu)) - term(log(sigma)) - term(0.5 * log(pi()));
}

/// The Student's t distribution function.
@vectorized
real student_t_cdf(real y, real nu, real mu, real sigma) {
  return exp(student_t_lcdf(y | nu, mu, sigma));
}

/// The log of the Student's t distribution function.
@vectorized
real student_t_lcdf(real y, real nu, real mu, real sigma) {
  check_not_nan(y);
  check_student_t(nu, mu, sigma);
  return log_student_mass(standardized(y, mu, sigma), nu);
}

/// The log of the Student's t mass above y.
@vectorized
real student_t_lccdf(real y, real nu, real mu, real sigma) {
  check_not_nan(y);
  check_student_t(nu, mu, sigma);
  return log_student_mass(-standardized(y, mu, sigma), nu);
}

/// A draw from the Student's t distribution.
@vectorized
real student_t_rng(real nu, real mu, real sigma) {
  check_student_t(nu, mu, sigma);
  real z = std_normal_draw();
  return mu + sigma * z * sqrt(0.5 * nu) * exp(-0.5 * log_std_gamma_draw(0.5 * nu));
}

@internal
void check_cauchy(real mu, real sigma) {
  check_finite(mu);
  check_positive_finite(sigma);
}

@internal
real log_cauchy_tail(real z) {
  // Here the density underflows, but not its ratio to the mass.
  if (is_unlikely(z < -1e140)) return -log(-z) - log(pi());
  return log_or_log1m(z < 0, atan2(1, z < 0 ? -z : z) / pi());
}

/// Cauchy distribution with location mu and scale sigma.
@vectorized
real cauchy_lpdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_cauchy(mu, sigma);
  return term(-log1p_scaled_square(y, mu, sigma, 1)) - term(log(sigma)) - term(log(pi()));
}

/// The Cauchy distribution function.
@vectorized
real cauchy_cdf(real y, real mu, real sigma) {
  return exp(cauchy_lcdf(y | mu, sigma));
}

/// The log of the Cauchy distribution function.
@vectorized
real cauchy_lcdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_cauchy(mu, sigma);
  return log_cauchy_tail(standardized(y, mu, sigma));
}

/// The log of the Cauchy mass above y.
@vectorized
real cauchy_lccdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_cauchy(mu, sigma);
  return log_cauchy_tail(-standardized(y, mu, sigma));
}

/// A draw from the Cauchy distribution.
@vectorized
real cauchy_rng(real mu, real sigma) {
  check_cauchy(mu, sigma);
  return mu + sigma * tan(pi() * (std_uniform_draw() - 0.5));
}

@internal
void check_double_exponential(real mu, real sigma) {
  check_finite(mu);
  check_positive_finite(sigma);
}

// The log of the mass below z, where the masses below and above 0 are tau and complement.
@internal
real log_laplace_tail(real z, real tau, real complement) {
  if (z < 0) return log_or_log1m(tau <= 0.5, tau <= 0.5 ? tau : complement) + 2 * complement * z;
  real above = complement * exp(-2 * tau * z);
  return tau < 0.5 && above > 0.5 ? log(tau + complement * one_minus_exp(-2 * tau * z)) : ir_log1p(-above);
}

@internal
real laplace_draw(real tau) {
  real u = std_uniform_draw();
  return u < tau ? 0.5 * log(u / tau) / (1 - tau) : -0.5 * log((1 - u) / (1 - tau)) / tau;
}

/// Double exponential distribution, or Laplace's, with location mu and scale sigma.
@vectorized
real double_exponential_lpdf(real y, real mu, real sigma) {
  check_finite(y);
  check_double_exponential(mu, sigma);
  return term(-abs(y - mu) * inv(sigma)) - term(log(sigma)) - term(log2());
}

/// The double exponential distribution function.
@vectorized
real double_exponential_cdf(real y, real mu, real sigma) {
  return exp(double_exponential_lcdf(y | mu, sigma));
}

/// The log of the double exponential distribution function.
@vectorized
real double_exponential_lcdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_double_exponential(mu, sigma);
  return log_laplace_tail(standardized(y, mu, sigma), 0.5, 0.5);
}

/// The log of the double exponential mass above y.
@vectorized
real double_exponential_lccdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_double_exponential(mu, sigma);
  return log_laplace_tail(-standardized(y, mu, sigma), 0.5, 0.5);
}

/// A draw from the double exponential distribution.
@vectorized
real double_exponential_rng(real mu, real sigma) {
  check_double_exponential(mu, sigma);
  return mu + sigma * laplace_draw(0.5);
}

@internal
void check_skew_double_exponential(real mu, real sigma, real tau) {
  check_finite(mu);
  check_positive_finite(sigma);
  check_probability(tau);
}

/// Skew double exponential distribution with location mu, scale sigma and mass tau below mu.
@vectorized
real skew_double_exponential_lpdf(real y, real mu, real sigma, real tau) {
  check_not_nan(y);
  check_skew_double_exponential(mu, sigma, tau);
  real z = standardized(y, mu, sigma);
  return term(-2 * (z < 0 ? tau - 1 : tau) * z) + term(log(tau * (1 - tau))) - term(log(sigma))
         + term(log2());
}

/// The skew double exponential distribution function.
@vectorized
real skew_double_exponential_cdf(real y, real mu, real sigma, real tau) {
  return exp(skew_double_exponential_lcdf(y | mu, sigma, tau));
}

/// The log of the skew double exponential distribution function.
@vectorized
real skew_double_exponential_lcdf(real y, real mu, real sigma, real tau) {
  check_not_nan(y);
  check_skew_double_exponential(mu, sigma, tau);
  return log_laplace_tail(standardized(y, mu, sigma), tau, 1 - tau);
}

/// The log of the skew double exponential mass above y.
@vectorized
real skew_double_exponential_lccdf(real y, real mu, real sigma, real tau) {
  check_not_nan(y);
  check_skew_double_exponential(mu, sigma, tau);
  return log_laplace_tail(-standardized(y, mu, sigma), 1 - tau, tau);
}

/// A draw from the skew double exponential distribution.
@vectorized
real skew_double_exponential_rng(real mu, real sigma, real tau) {
  check_skew_double_exponential(mu, sigma, tau);
  return mu + sigma * laplace_draw(tau);
}

@internal
void check_logistic(real mu, real sigma) {
  check_finite(mu);
  check_positive_finite(sigma);
}

/// Logistic distribution with location mu and scale sigma.
@vectorized
real logistic_lpdf(real y, real mu, real sigma) {
  check_finite(y);
  check_logistic(mu, sigma);
  real z = standardized(y, mu, sigma);
  return term(log_inv_logit(z) + log1m_inv_logit(z)) - term(log(sigma));
}

/// The logistic distribution function.
@vectorized
real logistic_cdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_logistic(mu, sigma);
  return inv_logit(standardized(y, mu, sigma));
}

/// The log of the logistic distribution function.
@vectorized
real logistic_lcdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_logistic(mu, sigma);
  return log_inv_logit(standardized(y, mu, sigma));
}

/// The log of the logistic mass above y.
@vectorized
real logistic_lccdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_logistic(mu, sigma);
  return log1m_inv_logit(standardized(y, mu, sigma));
}

/// A draw from the logistic distribution.
@vectorized
real logistic_rng(real mu, real sigma) {
  check_logistic(mu, sigma);
  return mu + sigma * logit(std_uniform_draw());
}

@internal
void check_gumbel(real mu, real beta) {
  check_finite(mu);
  check_positive(beta);
}

/// Gumbel distribution with location mu and scale beta.
@vectorized
real gumbel_lpdf(real y, real mu, real beta) {
  check_not_nan(y);
  check_gumbel(mu, beta);
  real z = standardized(y, mu, beta);
  return term(z > negative_infinity() ? -z - exp(-z) : z) - term(log(beta));
}

/// The Gumbel distribution function.
@vectorized
real gumbel_cdf(real y, real mu, real beta) {
  return exp(gumbel_lcdf(y | mu, beta));
}

/// The log of the Gumbel distribution function.
@vectorized
real gumbel_lcdf(real y, real mu, real beta) {
  check_not_nan(y);
  check_gumbel(mu, beta);
  return -exp(-standardized(y, mu, beta));
}

/// The log of the Gumbel mass above y.
@vectorized
real gumbel_lccdf(real y, real mu, real beta) {
  check_not_nan(y);
  check_gumbel(mu, beta);
  return log_inv_cloglog(-standardized(y, mu, beta));
}

/// A draw from the Gumbel distribution.
@vectorized
real gumbel_rng(real mu, real beta) {
  check_gumbel(mu, beta);
  check_finite(beta);
  return mu - beta * log(std_exponential_draw());
}
