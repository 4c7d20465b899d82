// Log densities for large shapes and counts. The textbook formulas subtract terms of size shape * log(shape),
// and so lose their digits as the shape grows. These write each gamma function as Stirling's formula, and
// combine its large terms with the variate's into a deviance that is small near the mode.

// Returns 1 if a shape or a count needs the formulas in this file.
@internal
int is_large(real shape) {
  return is_unlikely(shape > 1e5);
}

// The same, but 0 if the normalizing constant in the shape is dropped, which leaves nothing to cancel.
@internal
int has_large_normalizer(real shape) {
  return !is_dropped(shape) && is_large(shape);
}

// Returns log(1 + x) - x for abs(x) < 0.1.
@internal
real log1pmx_series(real x) {
  real u = x / (2 + x);
  real v = u * u;
  return u * (2 * v * (1.0 / 3 + v * (0.2 + v * (1.0 / 7 + v * (1.0 / 9 + v * (1.0 / 11))))) - x);
}

// Returns log(shape^shape * exp(-shape) / tgamma(shape)).
@internal
real log_gamma_kernel_peak(real shape) {
  return shape > 1e3 ? 0.5 * log(shape) - log_sqrt_two_pi() - stirling_remainder(shape)
                     : shape * (log(shape) - 1) - lgamma(shape);
}

// Returns log(x^shape * exp(-x) / tgamma(shape)). log_x is log(x), which stays finite where x underflows.
@internal
real log_gamma_kernel(real shape, real x, real log_x) {
  real excess = x - shape;
  real deviance = abs(excess) < 0.1 * shape ? shape * log1pmx_series(excess / shape)
                                            : shape * (log_x - log(shape)) - excess;
  return deviance + log_gamma_kernel_peak(shape);
}

// Returns the log of the Poisson mass, for any real count >= 0.
@internal
real log_poisson_kernel(real count, real rate, real log_rate) {
  return count == 0 ? -rate : log_gamma_kernel(count, rate, log_rate) - log(count);
}

// Returns KERNEL(x, total * p) + KERNEL(y, total * (1 - p)) - KERNEL(total, total), for p =
// inv_logit(log_odds) and total = x + y. That is log(p^x * (1 - p)^y / beta(x, y)), or the log of the
// binomial mass of x in total.
@internal
@each(RESULT KERNEL: log_beta_kernel log_gamma_kernel, log_binomial_kernel log_poisson_kernel)
real RESULT(real x, real y, real log_odds) {
  real total = x + y;
  real log_total = log(total);
  return KERNEL(x, total * inv_logit(log_odds), log_total + log_inv_logit(log_odds))
         + KERNEL(y, total * inv_logit(-log_odds), log_total + log1m_inv_logit(log_odds))
         - KERNEL(total, total, log_total);
}

// The same for a simplex theta with the logarithm log_theta: the log of the Dirichlet density times
// prod(theta), or the log of the multinomial mass.
@internal
@each(RESULT KERNEL: log_dirichlet_kernel log_gamma_kernel, log_multinomial_kernel log_poisson_kernel)
real RESULT(vector x, vector theta, vector log_theta) {
  real total = sum(x);
  real log_total = log(total);
  real result = -KERNEL(total, total, log_total);
  for (k in 1:rows(x)) result += KERNEL(x[k], total * theta[k], log_total + log_theta[k]);
  return result;
}

// Returns the log of the mass of n failures before `shape` successes, each with the log odds log_odds.
@internal
real log_neg_binomial_kernel(int n, real shape, real log_odds) {
  return log_binomial_kernel(shape, n, log_odds) + log(shape) - log(shape + n);
}

// Returns the log of the prior over the posterior density of a probability with a beta(alpha, beta) prior, at
// log_odds. By Bayes' theorem, adding the log likelihood there gives the log marginal likelihood.
@internal
real log_beta_prior_ratio(real alpha, real beta, real successes, real failures, real log_odds) {
  return log_beta_kernel(alpha, beta, log_odds)
         - log_beta_kernel(alpha + successes, beta + failures, log_odds);
}
