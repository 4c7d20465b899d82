// Correlation matrices and their Cholesky factors. The free value for (i, j) below the diagonal is the
// inverse hyperbolic tangent of the correlation of i and j given 1, ..., j - 1. The factor lists these by
// row, and the matrix by column.

@internal
int pair_count(int K) {
  return (K * (K - 1)) %/% 2;
}

@internal
int pair_position(int i, int j, int K, int by_row) {
  return by_row ? pair_count(i - 1) + j : (j - 1) * K - pair_count(j) + i - j;
}

// sqrt(1 - tanh(y)^2), without the cancellation.
@internal
real sech(real y) {
  real decay = ir_exp(-ir_abs(y));
  return with_partials(2 * decay / (1 + decay * decay), y, -sech(y) * tanh(y));
}

// The factor, and the log Jacobian of the map to the factor (by row) or to the matrix (by column).
@internal
tuple(matrix, real) correlation_factor(vector y, int K, int by_row) {
  check_size(y, pair_count(K));
  matrix[K, K] L = rep_matrix(0, K, K);
  real log_jacobian = 0;
  for (i in 1:K) {
    real remaining = 1;
    for (j in 1:(i - 1)) {
      real free = y[pair_position(i, j, K, by_row)];
      real shrink = sech(free);
      L[i, j] = remaining * tanh(free);
      remaining *= shrink;
      log_jacobian += ((by_row ? i : K) - j + 1) * log(shrink);
    }
    L[i, i] = remaining;
  }
  return (L, log_jacobian);
}

@internal
vector free_correlations(matrix L, int by_row) {
  int K = rows(L);
  vector[pair_count(K)] y;
  for (i in 2:K) {
    real remaining = L[i, i];
    for (k in 1:(i - 1)) {
      int j = i - k;
      y[pair_position(i, j, K, by_row)] = asinh(L[i, j] / remaining);
      remaining = hypot(remaining, L[i, j]);
    }
  }
  return y;
}

/// The Cholesky factor of a K by K correlation matrix, from K (K - 1) / 2 free values.
matrix cholesky_factor_corr_constrain(vector y, int K) {
  return correlation_factor(y, K, 1).1;
}

/// As cholesky_factor_corr_constrain, and adds the log Jacobian.
matrix cholesky_factor_corr_jacobian(vector y, int K) {
  tuple(matrix[K, K], real) factor = correlation_factor(y, K, 1);
  jacobian += factor.2;
  return factor.1;
}

/// The inverse of cholesky_factor_corr_constrain.
vector cholesky_factor_corr_unconstrain(matrix L) {
  check_cholesky_factor_corr(L);
  return free_correlations(L, 1);
}

/// A K by K correlation matrix, from K (K - 1) / 2 free values.
matrix corr_matrix_constrain(vector y, int K) {
  return tcrossprod(correlation_factor(y, K, 0).1);
}

/// As corr_matrix_constrain, and adds the log Jacobian.
matrix corr_matrix_jacobian(vector y, int K) {
  tuple(matrix[K, K], real) factor = correlation_factor(y, K, 0);
  jacobian += factor.2;
  return tcrossprod(factor.1);
}

/// The inverse of corr_matrix_constrain.
vector corr_matrix_unconstrain(matrix x) {
  check_unit_diagonal(x);
  return free_correlations(cholesky_decompose(x), 0);
}
