// Distributions over unordered categories.

@internal
void check_categories(array[] int y, int K) {
  for (n in 1:size(y)) check_bounded(y[n], 1, K);
}

/// Categorical distribution with probabilities theta.
real categorical_lpmf(int y, vector theta) {
  check_bounded(y, 1, rows(theta));
  check_simplex(theta);
  return term(log(theta[y]));
}

real categorical_lpmf(array[] int y, vector theta) {
  check_categories(y, rows(theta));
  check_simplex(theta);
  vector[rows(theta)] log_theta = log(theta);
  return term(sum(log_theta[y]));
}

/// Categorical distribution with probabilities softmax(beta).
real categorical_logit_lpmf(int y, vector beta) {
  check_bounded(y, 1, rows(beta));
  check_all_finite(beta);
  return term(beta[y] - log_sum_exp(beta));
}

real categorical_logit_lpmf(array[] int y, vector beta) {
  check_categories(y, rows(beta));
  check_all_finite(beta);
  return term(sum(beta[y]) - size(y) * log_sum_exp(beta));
}

// An index with a probability proportional to its weight.
@internal
int weighted_index_rng(vector weights) {
  vector[rows(weights)] mass = cumulative_sum(weights);
  real u = std_uniform_draw() * mass[rows(mass)];
  int index = 1;
  for (k in 1:(rows(mass) - 1)) index += mass[k] < u;
  return index;
}

/// A draw from the categorical distribution.
int categorical_rng(vector theta) {
  check_simplex(theta);
  return weighted_index_rng(theta);
}

/// A draw from the categorical_logit distribution.
int categorical_logit_rng(vector beta) {
  check_not_empty(beta);
  check_all_finite(beta);
  return weighted_index_rng(softmax(beta));
}
