// The Dirichlet distribution, and distributions of counts in categories.

/// Dirichlet distribution with concentrations alpha.
@each(T: vector, row_vector, array[] vector, array[] row_vector)
@each(A: vector, row_vector, array[] vector, array[] row_vector)
real dirichlet_lpdf(T theta, A alpha) {
  check_simplex(theta);
  check_all_positive_finite(alpha);
  real total = 0;
  for (n in 1:pair_up(theta, alpha)) total += dirichlet_of_one(sample_at(theta, n), sample_at(alpha, n));
  return total;
}

@internal
real dirichlet_of_one(vector theta, vector alpha) {
  check_size(alpha, rows(theta));
  if (has_large_normalizer(sum(alpha)) && min(theta) > 0) {
    return log_dirichlet_kernel(alpha, theta, log(theta)) - sum(log(theta));
  }
  return term(lgamma(sum(alpha)) - sum(lgamma(alpha))) + term(sum(lmultiply(alpha - 1, theta)));
}

/// A draw from the dirichlet distribution.
vector dirichlet_rng(vector alpha) {
  check_all_positive_finite(alpha);
  vector[rows(alpha)] log_weights;
  for (k in 1:rows(alpha)) log_weights[k] = log_std_gamma_draw(alpha[k]);
  return softmax(log_weights);
}

@internal
void check_counts(array[] int counts, vector weights) {
  check_size(weights, size(counts));
  for (k in 1:size(counts)) check_nonnegative(counts[k]);
}

@internal
real log_multinomial_coefficient(array[] int counts) {
  return lgamma(sum(counts) + 1) - sum(lgamma(to_vector(counts) + 1));
}

/// Multinomial distribution with probabilities theta.
real multinomial_lpmf(array[] int y, vector theta) {
  check_counts(y, theta);
  check_simplex(theta);
  if (has_large_normalizer(sum(y))) return log_multinomial_kernel(to_vector(y), theta, log(theta));
  return term(log_multinomial_coefficient(y)) + term(sum(lmultiply(to_vector(y), theta)));
}

/// Multinomial distribution with probabilities softmax(beta).
real multinomial_logit_lpmf(array[] int y, vector beta) {
  check_counts(y, beta);
  check_all_finite(beta);
  if (has_large_normalizer(sum(y))) {
    return log_multinomial_kernel(to_vector(y), softmax(beta), log_softmax(beta));
  }
  return term(log_multinomial_coefficient(y)) + term(dot_product(to_vector(y), log_softmax(beta)));
}

// Written with beta functions, which divides it into a constant and the rest where Stan does.
@internal
real log_polya_weight(real alpha, int count) {
  return count > 0 ? -lbeta(alpha, count) : 0;
}

@internal
real polya_kernel(array[] int y, vector alpha) {
  real total = -log_polya_weight(sum(alpha), sum(y));
  for (k in 1:size(y)) total += log_polya_weight(alpha[k], y[k]);
  return total;
}

/// Multinomial distribution whose probabilities are drawn from dirichlet(alpha).
real dirichlet_multinomial_lpmf(array[] int y, vector alpha) {
  check_counts(y, alpha);
  check_all_positive_finite(alpha);
  real constant = log(max(sum(y), 1)) - sum(log(fmax(to_vector(y), 1)));
  if (is_large(sum(y))) {
    // Bayes' theorem, at the posterior mean theta.
    vector[size(y)] posterior = alpha + to_vector(y);
    vector[size(y)] theta = posterior / sum(posterior);
    return term(log_multinomial_kernel(to_vector(y), theta, log(theta)) - dropped_term(constant)
                + log_dirichlet_kernel(alpha, theta, log(theta))
                - log_dirichlet_kernel(posterior, theta, log(theta)));
  }
  return term(constant) + term(polya_kernel(y, alpha));
}

/// A draw from the multinomial distribution, with N trials.
array[] int multinomial_rng(vector theta, int N) {
  check_simplex(theta);
  check_nonnegative(N);
  vector[rows(theta)] mass = cumulative_sum(theta);
  array[rows(theta)] int counts;
  int left = N;
  for (step in 1:rows(theta)) {
    int k = rows(theta) + 1 - step;
    counts[k] = left > 0 ? binomial_draw(left, theta[k] / mass[k]) : 0;
    left -= counts[k];
  }
  return counts;
}

/// A draw from the multinomial_logit distribution, with N trials.
array[] int multinomial_logit_rng(vector beta, int N) {
  check_all_finite(beta);
  return multinomial_rng(softmax(beta), N);
}

/// A draw from the dirichlet_multinomial distribution, with N trials.
array[] int dirichlet_multinomial_rng(vector alpha, int N) {
  return multinomial_rng(dirichlet_rng(alpha), N);
}
