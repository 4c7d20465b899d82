// The normal distribution and those built on it.

// A product, so that one reciprocal serves every element and every derivative.
@internal
real standardized(real y, real mu, real sigma) {
  return (y - mu) * inv(sigma);
}

/// Normal distribution with location 0 and scale 1.
@vectorized
real std_normal_lpdf(real y) {
  check_not_nan(y);
  return term(-0.5 * square(y)) - term(log_sqrt_two_pi());
}

/// The standard normal distribution function.
@vectorized
real std_normal_cdf(real y) {
  return Phi(y);
}

/// The log of the standard normal distribution function.
@vectorized
real std_normal_lcdf(real y) {
  check_not_nan(y);
  return log_Phi(y);
}

/// The log of the standard normal mass above y.
@vectorized
real std_normal_lccdf(real y) {
  check_not_nan(y);
  return log_Phi(-y);
}

/// A draw from the standard normal distribution.
real std_normal_rng() {
  return std_normal_draw();
}

@internal
void check_normal(real mu, real sigma) {
  check_finite(mu);
  check_positive(sigma);
}

/// Normal distribution with location mu and scale sigma.
@vectorized
real normal_lpdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_normal(mu, sigma);
  return term(-0.5 * square(standardized(y, mu, sigma))) - term(log(sigma)) - term(log_sqrt_two_pi());
}

/// The normal distribution function.
@vectorized
real normal_cdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_normal(mu, sigma);
  return Phi(standardized(y, mu, sigma));
}

/// The log of the normal distribution function.
@vectorized
real normal_lcdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_normal(mu, sigma);
  return log_Phi(standardized(y, mu, sigma));
}

/// The log of the normal mass above y.
@vectorized
real normal_lccdf(real y, real mu, real sigma) {
  check_not_nan(y);
  check_normal(mu, sigma);
  return log_Phi(-standardized(y, mu, sigma));
}

/// A draw from the normal distribution.
@vectorized
real normal_rng(real mu, real sigma) {
  check_normal(mu, sigma);
  check_finite(sigma);
  return mu + sigma * std_normal_draw();
}

@internal
void check_lognormal(real mu, real sigma) {
  check_finite(mu);
  check_positive_finite(sigma);
}

/// Lognormal distribution: log(y) is normal with location mu and scale sigma.
@vectorized
real lognormal_lpdf(real y, real mu, real sigma) {
  check_nonnegative(y);
  check_lognormal(mu, sigma);
  // Stan drops the constant only together with the square.
  return term(log_phi(standardized(log(y), mu, sigma))) - term(log(sigma)) - term(finite_or_zero(log(y)));
}

/// The lognormal distribution function.
@vectorized
real lognormal_cdf(real y, real mu, real sigma) {
  return exp(lognormal_lcdf(y | mu, sigma));
}

/// The log of the lognormal distribution function.
@vectorized
real lognormal_lcdf(real y, real mu, real sigma) {
  check_nonnegative(y);
  check_lognormal(mu, sigma);
  return log_Phi(standardized(log(y), mu, sigma));
}

/// The log of the lognormal mass above y.
@vectorized
real lognormal_lccdf(real y, real mu, real sigma) {
  check_nonnegative(y);
  check_lognormal(mu, sigma);
  return log_Phi(-standardized(log(y), mu, sigma));
}

/// A draw from the lognormal distribution.
@vectorized
real lognormal_rng(real mu, real sigma) {
  check_lognormal(mu, sigma);
  return exp(mu + sigma * std_normal_draw());
}

@internal
void check_skew_normal(real xi, real omega, real alpha) {
  check_finite(xi);
  check_positive(omega);
  check_finite(alpha);
}

@primitive
real c_log_skew_normal_tail(real z, real alpha);

@primitive
real c_log_skew_normal_integral(real z, real alpha, real path);

// The log of the mass below a negative z, with derivatives from the same quadrature.
@internal
real log_skew_normal_integral(real z, real alpha, int path) {
  return with_partials(c_log_skew_normal_integral(z, alpha, path),
                       z, log_skew_normal_integral(z, alpha, 10 * path + 1),
                       alpha, log_skew_normal_integral(z, alpha, 10 * path + 2));
}

// The log of the mass below z. Far in the tail the log density and the log mass would cancel in the partials.
@internal
real log_skew_normal_mass(real z, real alpha) {
  int is_far = is_unlikely(z * fmax(alpha, 1) < -300 && z > negative_infinity());
  return is_far ? log_skew_normal_integral(z, alpha, 0) : log_skew_normal_tail(z, alpha);
}

@internal
real log_skew_normal_tail(real z, real alpha) {
  real spread = 1 + square(alpha);
  return with_partials(c_log_skew_normal_tail(z, alpha),
                       z, 2 * exp(log_phi(z) + log_Phi(weighted(alpha, z)) - log_skew_normal_tail(z, alpha)),
                       alpha, -exp(-0.5 * z * z * spread - log_skew_normal_tail(z, alpha)) / (pi() * spread));
}

/// Skew normal distribution with location xi, scale omega and shape alpha.
@vectorized
real skew_normal_lpdf(real y, real xi, real omega, real alpha) {
  check_not_nan(y);
  check_skew_normal(xi, omega, alpha);
  real z = standardized(y, xi, omega);
  return term(log_Phi(weighted(alpha, z)) + log2()) - term(0.5 * square(z)) - term(log(omega))
         - term(log_sqrt_two_pi());
}

/// The skew normal distribution function.
@vectorized
real skew_normal_cdf(real y, real xi, real omega, real alpha) {
  return exp(skew_normal_lcdf(y | xi, omega, alpha));
}

/// The log of the skew normal distribution function.
@vectorized
real skew_normal_lcdf(real y, real xi, real omega, real alpha) {
  check_not_nan(y);
  check_skew_normal(xi, omega, alpha);
  return log_skew_normal_mass(standardized(y, xi, omega), alpha);
}

/// The log of the skew normal mass above y.
@vectorized
real skew_normal_lccdf(real y, real xi, real omega, real alpha) {
  check_not_nan(y);
  check_skew_normal(xi, omega, alpha);
  return log_skew_normal_mass(-standardized(y, xi, omega), -alpha);
}

/// A draw from the skew normal distribution.
@vectorized
real skew_normal_rng(real xi, real omega, real alpha) {
  check_skew_normal(xi, omega, alpha);
  check_finite(omega);
  real folded = abs(std_normal_draw());
  return xi + omega * (alpha * folded + std_normal_draw()) / hypot(1, alpha);
}

@internal
void check_exp_mod_normal(real mu, real sigma, real lambda) {
  check_finite(mu);
  check_positive_finite(sigma);
  check_positive_finite(lambda);
}

// The log of the chance that a standard normal is below z until an exponential is added to it.
@internal
real log_delayed_mass(real z, real rate) {
  if (z - rate < -37) {
    return log_phi(z) + log(mills_ratio(z - rate));  // The two squares of the rate below would cancel.
  }
  return is_inf(z) ? negative_infinity() : rate * (0.5 * rate - z) + log_Phi(z - rate);
}

@primitive
real c_log_mills_ratio_increment(real z, real width, real path);

// Returns log(log_Phi(z) - log_delayed_mass(z, width)), without cancellation.
@internal
real log_mills_ratio_increment(real z, real width, int path) {
  return with_partials(c_log_mills_ratio_increment(z, width, path),
                       z, log_mills_ratio_increment(z, width, 10 * path + 1),
                       width, log_mills_ratio_increment(z, width, 10 * path + 2));
}

/// Exponentially modified normal distribution: a normal (mu, sigma) plus an exponential with rate lambda.
@vectorized
real exp_mod_normal_lpdf(real y, real mu, real sigma, real lambda) {
  check_not_nan(y);
  check_exp_mod_normal(mu, sigma, lambda);
  return term(log_delayed_mass(standardized(y, mu, sigma), lambda * sigma) + log2()) + term(log(lambda))
         - term(log2());
}

/// The exponentially modified normal distribution function.
@vectorized
real exp_mod_normal_cdf(real y, real mu, real sigma, real lambda) {
  return exp(exp_mod_normal_lcdf(y | mu, sigma, lambda));
}

/// The log of the exponentially modified normal distribution function.
@vectorized
real exp_mod_normal_lcdf(real y, real mu, real sigma, real lambda) {
  check_not_nan(y);
  check_exp_mod_normal(mu, sigma, lambda);
  real z = standardized(y, mu, sigma);
  real log_normal_mass = log_Phi(z);
  real log_delayed = log_delayed_mass(z, lambda * sigma);
  if (is_unlikely(log_normal_mass - log_delayed < 1e-4 * (1 - log_normal_mass))) {
    return log_normal_mass + log_inv_cloglog(log_mills_ratio_increment(z, lambda * sigma, 0));
  }
  return log_diff_exp(log_normal_mass, log_delayed);
}

/// The log of the exponentially modified normal mass above y.
@vectorized
real exp_mod_normal_lccdf(real y, real mu, real sigma, real lambda) {
  check_not_nan(y);
  check_exp_mod_normal(mu, sigma, lambda);
  real z = standardized(y, mu, sigma);
  return log_sum_exp(log_Phi(-z), log_delayed_mass(z, lambda * sigma));
}

/// A draw from the exponentially modified normal distribution.
@vectorized
real exp_mod_normal_rng(real mu, real sigma, real lambda) {
  check_exp_mod_normal(mu, sigma, lambda);
  real start = mu + sigma * std_normal_draw();
  return start + std_exponential_draw() / lambda;
}
