// The distribution of correlation matrices of Lewandowski, Kurowicka and Joe.

@internal
real lkj_log_constant(real eta, int K) {
  real total = 0;
  for (k in 1:(K - 1)) {
    total += lgamma_step(eta + 0.5 * (K - 1 - k), 0.5 * k) - 0.5 * k * log(pi());
  }
  return total;
}

/// The distribution of correlation matrices whose density is proportional to determinant(y)^(eta - 1).
real lkj_corr_lpdf(matrix y, real eta) {
  check_positive_finite(eta);
  check_unit_diagonal(y);
  real log_det = log_determinant_spd(y);
  return term(lkj_log_constant(eta, rows(y))) + term((eta - 1) * log_det);
}

@internal
real lkj_factor_kernel(matrix L, real eta) {
  real total = 0;
  for (k in 2:rows(L)) total += (rows(L) - k + 2 * (eta - 1)) * log(L[k, k]);
  return total;
}

/// The Cholesky factor of an lkj_corr matrix.
real lkj_corr_cholesky_lpdf(matrix L, real eta) {
  check_positive_finite(eta);
  check_square_factor(L);
  return term(lkj_log_constant(eta, rows(L))) + term(lkj_factor_kernel(L, eta));
}

/// Lognormal densities of the standard deviations in y, plus the lkj_corr density of its correlations.
real lkj_cov_lpdf(matrix y, vector mu, vector sigma, real eta) {
  check_square(y);
  vector[rows(y)] scales = sqrt(diagonal(y));
  return lognormal_lupdf(scales | mu, sigma) + lkj_corr_lupdf(quad_form_diag(y, 1 ./ scales) | eta);
}

/// A draw from the lkj_corr_cholesky distribution.
matrix lkj_corr_cholesky_rng(int K, real eta) {
  check_count(K);
  check_positive_finite(eta);
  // The partial correlations are independent symmetric betas on (-1, 1).
  vector[pair_count(K)] free;
  for (i in 2:K) {
    for (j in 1:(i - 1)) {
      real shape = eta + 0.5 * (K - 1 - j);
      free[pair_position(i, j, K, 1)] = 0.5 * (log_std_gamma_draw(shape) - log_std_gamma_draw(shape));
    }
  }
  return cholesky_factor_corr_constrain(free, K);
}

/// A draw from the lkj_corr distribution.
matrix lkj_corr_rng(int K, real eta) {
  return tcrossprod(lkj_corr_cholesky_rng(K, eta));
}
