// Covariance matrices and their Cholesky factors. The free values are the factor's lower triangle by row,
// with the logarithm of its diagonal.

// How many free values the first M rows of a factor with N columns take.
@internal
int trapezoid_size(int M, int N) {
  return M <= N ? pair_count(M + 1) : pair_count(N + 1) + (M - N) * N;
}

/// An M by N lower-triangular matrix with a positive diagonal.
matrix cholesky_factor_cov_constrain(vector y, int M, int N) {
  check_tall(M, N);
  check_size(y, trapezoid_size(M, N));
  matrix[M, N] L = rep_matrix(0, M, N);
  for (j in 1:N) {
    L[j, j] = exp(y[trapezoid_size(j, N)]);
    for (i in (j + 1):M) L[i, j] = y[trapezoid_size(i - 1, N) + j];
  }
  return L;
}

/// As cholesky_factor_cov_constrain, and adds the log Jacobian.
matrix cholesky_factor_cov_jacobian(vector y, int M, int N) {
  matrix[M, N] L = cholesky_factor_cov_constrain(y, M, N);
  for (j in 1:N) jacobian += y[trapezoid_size(j, N)];
  return L;
}

/// The inverse of cholesky_factor_cov_constrain.
vector cholesky_factor_cov_unconstrain(matrix L) {
  check_cholesky_factor_cov(L);
  int N = cols(L);
  vector[trapezoid_size(rows(L), N)] y;
  for (j in 1:N) {
    y[trapezoid_size(j, N)] = log(L[j, j]);
    for (i in (j + 1):rows(L)) y[trapezoid_size(i - 1, N) + j] = L[i, j];
  }
  return y;
}

/// A K by K covariance matrix, from K (K + 1) / 2 free values.
matrix cov_matrix_constrain(vector y, int K) {
  return tcrossprod(cholesky_factor_cov_constrain(y, K, K));
}

/// As cov_matrix_constrain, and adds the log Jacobian.
matrix cov_matrix_jacobian(vector y, int K) {
  matrix[K, K] x = cov_matrix_constrain(y, K);
  for (k in 1:K) jacobian += log(2) + (K - k + 2) * y[trapezoid_size(k, K)];
  return x;
}

/// The inverse of cov_matrix_constrain.
vector cov_matrix_unconstrain(matrix x) {
  return cholesky_factor_cov_unconstrain(cholesky_decompose(x));
}
