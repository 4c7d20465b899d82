// Distributions over ordered categories: y is k when eta plus noise lies between cutpoints k - 1 and k.

@internal
void check_cutpoints(vector c) {
  check_ordered(c);
  if (rows(c) > 0) {
    check_finite(c[1]);
    check_finite(c[rows(c)]);
  }
}

// Cutpoint k, which is infinite beyond either end.
@internal
real cutpoint(vector c, int k) {
  return k < 1 ? negative_infinity() : k > rows(c) ? positive_infinity() : c[k];
}

@internal
void check_ordered_outcome(int y, real eta, vector c) {
  check_bounded(y, 1, rows(c) + 1);
  check_finite(eta);
}

// The part of the log probability that does not depend on eta.
@internal
real log_logistic_width(int y, vector c) {
  return log1m_exp(cutpoint(c, y - 1) - cutpoint(c, y));
}

@internal
real log_logistic_tails(int y, real eta, vector c) {
  return log_inv_logit(eta - cutpoint(c, y - 1)) + log1m_inv_logit(eta - cutpoint(c, y));
}

/// Ordered logistic distribution with predictor eta and cutpoints c.
real ordered_logistic_lpmf(int y, real eta, vector c) {
  check_cutpoints(c);
  check_ordered_outcome(y, eta, c);
  return term(log_logistic_tails(y, eta, c) + log_logistic_width(y, c));
}

real ordered_logistic_lpmf(array[] int y, vector eta, vector c) {
  check_size(eta, size(y));
  check_cutpoints(c);
  for (n in 1:size(y)) check_ordered_outcome(y[n], eta[n], c);
  return term(ordered_logistic_total(y, eta, c));
}

@internal
real ordered_logistic_total(array[] int y, vector eta, vector c) {
  vector[rows(c) + 1] widths;
  for (k in 1:rows(widths)) widths[k] = log_logistic_width(k, c);
  real total = 0;
  for (n in 1:size(y)) total += log_logistic_tails(y[n], eta[n], c) + widths[y[n]];
  return total;
}

// An interval is reflected to the left of zero, where the cdf keeps its precision.
@internal
real log_probit_interval(int y, real eta, vector c) {
  real low = cutpoint(c, y - 1) - eta;
  real high = cutpoint(c, y) - eta;
  real width = cutpoint(c, y) - cutpoint(c, y - 1);
  if (is_unlikely(width * (1 + abs(low)) < 1e-4)) {
    // The two cdfs would cancel, so this is the midpoint rule with its second-order correction.
    real middle = low + 0.5 * width;
    return log(width) + log_phi(middle) + square(width) * (square(middle) - 1) / 24;
  }
  int reflect = low + high > 0;
  real log_below_end = log_Phi(reflect ? -low : high);
  return y == 1 || y > rows(c) ? log_below_end : log_diff_exp(log_below_end, log_Phi(reflect ? -high : low));
}

/// Ordered probit distribution with predictor eta and cutpoints c.
real ordered_probit_lpmf(int y, real eta, vector c) {
  check_cutpoints(c);
  check_ordered_outcome(y, eta, c);
  return log_probit_interval(y, eta, c);
}

real ordered_probit_lpmf(array[] int y, vector eta, vector c) {
  check_size(eta, size(y));
  check_cutpoints(c);
  real total = 0;
  for (n in 1:size(y)) {
    check_ordered_outcome(y[n], eta[n], c);
    total += log_probit_interval(y[n], eta[n], c);
  }
  return total;
}

@each(C: vector, array[] vector)
real ordered_probit_lpmf(array[] int y, real eta, C c) {
  return ordered_probit_lupmf(y | rep_vector(eta, size(y)), c);
}

@each(LPMF LUPMF: ordered_logistic_lpmf ordered_logistic_lupmf, ordered_probit_lpmf ordered_probit_lupmf)
real LPMF(array[] int y, vector eta, array[] vector c) {
  check_size(eta, size(y));
  require_size(size(c) == size(y) || size(c) == 1, "sizes must match, but there are ", size(y),
               " outcomes and ", size(c), " vectors of cutpoints");
  real total = 0;
  for (n in 1:size(y)) total += LUPMF(y[n] | eta[n], c[size(c) == 1 ? 1 : n]);
  return total;
}

@internal
int category_of(real eta, real noise, vector c) {
  check_finite(eta);
  check_cutpoints(c);
  int category = 1;
  for (cut in c) category += cut < eta + noise;
  return category;
}

/// A draw from the ordered_logistic distribution.
int ordered_logistic_rng(real eta, vector c) {
  return category_of(eta, logit(std_uniform_draw()), c);
}

/// A draw from the ordered_probit distribution.
int ordered_probit_rng(real eta, vector c) {
  return category_of(eta, std_normal_draw(), c);
}
