// Distributions whose tails go by a power of y.

// log((y / scale)^power), from logs that are each computed once. A density that keeps the terms in its power is
// written in this value, since power * log(y) and power * log(scale) would cancel for a large power.
@internal
real log_scaled_power(real y, real scale, real power) {
  return power * (log(y) - log(scale));
}

@internal
void check_weibull(real alpha, real sigma) {
  check_positive_finite(alpha);
  check_positive_finite(sigma);
}

/// Weibull distribution with shape alpha and scale sigma.
@vectorized
real weibull_lpdf(real y, real alpha, real sigma) {
  check_finite(y);
  check_weibull(alpha, sigma);
  if (!is_dropped(alpha) && y > 0) {
    real z = log_scaled_power(y, sigma, alpha);
    return z - exp(z) + log(alpha) - log(y);
  }
  real x = y < 0 ? 1.0 : y;
  return term(within(y >= 0) - exp(log_scaled_power(x, sigma, alpha))) + term(weighted(alpha - 1, log(x)))
         + term(log(alpha)) - term(alpha * log(sigma));
}

/// The Weibull distribution function.
@vectorized
real weibull_cdf(real y, real alpha, real sigma) {
  return exp(weibull_lcdf(y | alpha, sigma)) + boundary_tangent(y, alpha, inv(sigma));
}

/// The log of the Weibull distribution function.
@vectorized
real weibull_lcdf(real y, real alpha, real sigma) {
  check_nonnegative(y);
  check_weibull(alpha, sigma);
  return log_inv_cloglog(log_scaled_power(y, sigma, alpha));
}

/// The log of the Weibull mass above y.
@vectorized
real weibull_lccdf(real y, real alpha, real sigma) {
  check_nonnegative(y);
  check_weibull(alpha, sigma);
  return -exp(log_scaled_power(y, sigma, alpha)) - boundary_tangent(y, alpha, inv(sigma));
}

/// A draw from the Weibull distribution.
@vectorized
real weibull_rng(real alpha, real sigma) {
  check_weibull(alpha, sigma);
  return sigma * pow(std_exponential_draw(), inv(alpha));
}

@internal
void check_frechet(real alpha, real sigma) {
  check_positive_finite(alpha);
  check_positive_finite(sigma);
}

/// Frechet distribution with shape alpha and scale sigma.
@vectorized
real frechet_lpdf(real y, real alpha, real sigma) {
  check_positive(y);
  check_frechet(alpha, sigma);
  if (!is_dropped(alpha)) {
    real z = log_scaled_power(y, sigma, alpha);
    return -z - exp(-z) + log(alpha) - log(y);
  }
  return term(-exp(-log_scaled_power(y, sigma, alpha))) - term((alpha + 1) * log(y)) + term(log(alpha))
         + term(alpha * log(sigma));
}

/// The Frechet distribution function.
@vectorized
real frechet_cdf(real y, real alpha, real sigma) {
  return exp(frechet_lcdf(y | alpha, sigma));
}

/// The log of the Frechet distribution function.
@vectorized
real frechet_lcdf(real y, real alpha, real sigma) {
  check_positive(y);
  check_frechet(alpha, sigma);
  return -exp(-log_scaled_power(y, sigma, alpha));
}

/// The log of the Frechet mass above y.
@vectorized
real frechet_lccdf(real y, real alpha, real sigma) {
  check_positive(y);
  check_frechet(alpha, sigma);
  return log_inv_cloglog(-log_scaled_power(y, sigma, alpha));
}

/// A draw from the Frechet distribution.
@vectorized
real frechet_rng(real alpha, real sigma) {
  check_frechet(alpha, sigma);
  return sigma * pow(std_exponential_draw(), -inv(alpha));
}

/// Rayleigh distribution with scale sigma.
@vectorized
real rayleigh_lpdf(real y, real sigma) {
  check_positive(y);
  check_positive(sigma);
  return term(-0.5 * square(y * inv(sigma))) + term(finite_or_zero(log(y))) - term(2 * log(sigma));
}

/// The Rayleigh distribution function.
@vectorized
real rayleigh_cdf(real y, real sigma) {
  return exp(rayleigh_lcdf(y | sigma));
}

/// The log of the Rayleigh distribution function.
@vectorized
real rayleigh_lcdf(real y, real sigma) {
  check_nonnegative(y);
  check_positive(sigma);
  return log_inv_cloglog(log_scaled_power(y, sigma, 2) - log2());
}

/// The log of the Rayleigh mass above y.
@vectorized
real rayleigh_lccdf(real y, real sigma) {
  check_nonnegative(y);
  check_positive(sigma);
  return -0.5 * square(y * inv(sigma));
}

/// A draw from the Rayleigh distribution.
@vectorized
real rayleigh_rng(real sigma) {
  check_positive(sigma);
  check_finite(sigma);
  return sigma * sqrt(2 * std_exponential_draw());
}

@internal
void check_loglogistic(real alpha, real beta) {
  check_positive_finite(alpha);
  check_positive_finite(beta);
}

/// Log-logistic distribution with scale alpha and shape beta.
@vectorized
real loglogistic_lpdf(real y, real alpha, real beta) {
  check_positive_finite(y);
  check_loglogistic(alpha, beta);
  if (!is_dropped(beta)) {
    real z = log_scaled_power(y, alpha, beta);
    return log_inv_logit(z) + log1m_inv_logit(z) + log(beta) - log(y);
  }
  return term((beta - 1) * log(y) - 2 * log1p_exp(log_scaled_power(y, alpha, beta)))
         + term(log(beta) - beta * log(alpha));
}

/// The log-logistic distribution function.
@vectorized
real loglogistic_cdf(real y, real alpha, real beta) {
  check_nonnegative(y);
  check_loglogistic(alpha, beta);
  return inv_logit(log_scaled_power(y, alpha, beta)) + boundary_tangent(y, beta, inv(alpha));
}

/// A draw from the log-logistic distribution.
@vectorized
real loglogistic_rng(real alpha, real beta) {
  check_loglogistic(alpha, beta);
  return alpha * exp(logit(std_uniform_draw()) / beta);
}

@internal
void check_pareto(real y_min, real alpha) {
  check_positive_finite(y_min);
  check_positive_finite(alpha);
}

/// Pareto distribution with minimum y_min and shape alpha.
@vectorized
real pareto_lpdf(real y, real y_min, real alpha) {
  check_not_nan(y);
  check_pareto(y_min, alpha);
  if (!is_dropped(alpha)) {
    return within(y >= y_min) + log(alpha) - log_or_infinity(y)
           - alpha * (log_or_infinity(y) - log(y_min));
  }
  // The bound names alpha so that it stays for as long as any other term does.
  return term(y < y_min ? negative_infinity() * alpha : 0.0) - term((alpha + 1) * log_or_infinity(y))
         + term(log(alpha)) + term(alpha * log(y_min));
}

/// The Pareto distribution function.
@vectorized
real pareto_cdf(real y, real y_min, real alpha) {
  return one_minus_exp(pareto_lccdf(y | y_min, alpha));
}

/// The log of the Pareto distribution function.
@vectorized
real pareto_lcdf(real y, real y_min, real alpha) {
  check_nonnegative(y);
  check_pareto(y_min, alpha);
  return log1m_exp(pareto_lccdf(y | y_min, alpha));
}

/// The log of the Pareto mass above y.
@vectorized
real pareto_lccdf(real y, real y_min, real alpha) {
  check_nonnegative(y);
  check_pareto(y_min, alpha);
  return y < y_min ? 0.0 : -alpha * ir_log1p((y - y_min) / y_min);
}

/// A draw from the Pareto distribution.
@vectorized
real pareto_rng(real y_min, real alpha) {
  check_pareto(y_min, alpha);
  return y_min * exp(std_exponential_draw() / alpha);
}

@internal
void check_pareto_type_2(real mu, real lambda, real alpha) {
  check_finite(mu);
  check_positive_finite(lambda);
  check_positive_finite(alpha);
}

/// Pareto type 2 distribution with location mu, scale lambda and shape alpha.
@vectorized
real pareto_type_2_lpdf(real y, real mu, real lambda, real alpha) {
  check_greater_or_equal(y, mu);
  check_pareto_type_2(mu, lambda, alpha);
  return term(-(alpha + 1) * ir_log1p(standardized(y, mu, lambda))) + term(log(alpha)) - term(log(lambda));
}

/// The Pareto type 2 distribution function.
@vectorized
real pareto_type_2_cdf(real y, real mu, real lambda, real alpha) {
  return one_minus_exp(pareto_type_2_lccdf(y | mu, lambda, alpha));
}

/// The log of the Pareto type 2 distribution function.
@vectorized
real pareto_type_2_lcdf(real y, real mu, real lambda, real alpha) {
  check_greater_or_equal(y, mu);
  check_pareto_type_2(mu, lambda, alpha);
  return log1m_exp(pareto_type_2_lccdf(y | mu, lambda, alpha));
}

/// The log of the Pareto type 2 mass above y.
@vectorized
real pareto_type_2_lccdf(real y, real mu, real lambda, real alpha) {
  check_greater_or_equal(y, mu);
  check_pareto_type_2(mu, lambda, alpha);
  return -alpha * ir_log1p(standardized(y, mu, lambda));
}

/// A draw from the Pareto type 2 distribution.
@vectorized
real pareto_type_2_rng(real mu, real lambda, real alpha) {
  check_pareto_type_2(mu, lambda, alpha);
  return mu + lambda * expm1(std_exponential_draw() / alpha);
}
