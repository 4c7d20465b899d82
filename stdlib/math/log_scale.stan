// Link functions, and arithmetic on logarithms. The logistic functions are all spelled with exp(-abs(x)),
// so that a value and its derivatives share one exp.

/// The log odds, log(p / (1 - p)).
@elementwise
real logit(real p) {
  return with_partials(log(p / (1 - p)), p, inv(p * (1 - p)));
}

// inv_logit(x) if `rising`, else 1 - inv_logit(x).
@internal
real logistic_share(int rising, real x) {
  real decay = exp(-abs(x));
  real larger = inv(1 + decay);
  real smaller = decay * larger;
  return with_partials((rising ? x < 0 : x > 0) ? smaller : larger, x, (rising ? smaller : -smaller) * larger);
}

/// The logistic function, 1 / (1 + exp(-x)).
@elementwise
real inv_logit(real x) {
  return logistic_share(1, x);
}

/// log(1 + exp(x)), without overflow.
@elementwise
real log1p_exp(real x) {
  return with_partials((x > 0 ? x : 0.0) + ir_log1p(exp(-abs(x))), x, inv_logit(x));
}

/// log(inv_logit(x)), without underflow.
@elementwise
real log_inv_logit(real x) {
  return with_partials((x < 0 ? x : 0.0) - ir_log1p(exp(-abs(x))), x, logistic_share(0, x));
}

/// log(1 - inv_logit(x)), without underflow.
@elementwise
real log1m_inv_logit(real x) {
  return -log1p_exp(x);
}

/// log(inv_logit(x) - inv_logit(y)).
@elementwise
real log_inv_logit_diff(real x, real y) {
  return log_inv_logit(x) + log1m_inv_logit(y) + log1m_exp(gap(y, x));
}

/// The inverse of the complementary log-log link, 1 - exp(-exp(x)).
@elementwise
real inv_cloglog(real x) {
  real rate = exp(x);
  return with_partials(one_minus_exp(-rate), x, weighted(exp(-rate), rate));
}

// log(inv_cloglog(x)), without underflow.
@internal
real log_inv_cloglog(real x) {
  return x < -37 ? x : log1m_exp(-exp(x));
}

/// log(1 - exp(x)), which is NaN for positive x.
@elementwise
real log1m_exp(real x) {
  real power = exp(x);
  real rest = one_minus_exp(x);
  return with_partials(log_or_log1m(x > -1, x > -1 ? rest : power), x, -power / abs(rest));
}

// x - y, except that equal infinities are no distance apart.
@internal
real gap(real x, real y) {
  return with_partials(x == y ? 0.0 : x - y, x, 1.0, y, -1.0);
}

/// log(exp(x) + exp(y)), without overflow or underflow.
@elementwise
real log_sum_exp(real x, real y) {
  real lead = gap(x, y);
  return with_partials((lead > 0 ? x : y) + ir_log1p(exp(-abs(lead))),
                       x, logistic_share(1, lead), y, logistic_share(0, lead));
}

/// log(exp(x) - exp(y)), which is NaN if x is below y.
@elementwise
real log_diff_exp(real x, real y) {
  return x + log1m_exp(gap(y, x));
}

/// The log density of a mixture: log(theta * exp(lambda1) + (1 - theta) * exp(lambda2)).
real log_mix(real theta, real lambda1, real lambda2) {
  check_probability(theta);
  check_not_nan(lambda1);
  check_not_nan(lambda2);
  // Densities are taken relative to the larger of those that have any weight.
  real lead = gap(lambda1, lambda2);
  int first = theta == 1 || (lead > 0 && theta > 0);
  real log_other = first ? -lead : lead;
  real other = exp(log_other > 700 ? 700.0 : log_other);
  real density1 = first ? 1.0 : other;
  real density2 = first ? other : 1.0;
  real part1 = theta * density1;
  real part2 = (1 - theta) * density2;
  real scale = inv(part1 + part2);
  return with_partials((first ? lambda1 : lambda2) + log(part1 + part2),
                       theta, (density1 - density2) * scale, lambda1, part1 * scale, lambda2, part2 * scale);
}

/// The log loss of the prediction y_hat for the binary outcome y.
@elementwise
real binary_log_loss(int y, real y_hat) {
  check_bounded(y, 0, 1);
  check_bounded_or_nan(y_hat, 0, 1);
  return -log_or_log1m(y, y_hat);
}
