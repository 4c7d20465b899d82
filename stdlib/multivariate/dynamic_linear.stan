// The Gaussian dynamic linear model.

// The Kalman filter's log density, less its constant.
@internal
real kalman_kernel(matrix y, matrix F, matrix G, matrix V, matrix W, vector m0, matrix C0) {
  int N = rows(F);
  int R = cols(F);
  vector[N] m = m0;
  matrix[N, N] C = C0;
  real total = 0;
  for (t in 1:cols(y)) {
    vector[N] m_ahead = G * m;
    matrix[N, N] C_ahead = symmetric_part(times_transposed(G * C, G)) + W;
    matrix[R, N] cross = transposed_times(F, C_ahead);
    matrix[R, R] L = cholesky_decompose(symmetric_part(cross * F) + V);
    vector[R] innovation = mdivide_left_tri_low(L, y[:, t] - F' * m_ahead);
    matrix[R, N] gain = mdivide_left_tri_low(L, cross);
    m = m_ahead + gain' * innovation;
    C = C_ahead - crossprod(gain);
    total += -0.5 * dot_self(innovation) - sum_log_diagonal(L);
  }
  return total;
}

@internal
void check_noise_covariance(matrix A, int K) {
  check_shape(A, K, K);
  check_all_finite(A);
  check_positive_semidefinite(A);
}

/// Column t of y is multi_normal(F' * theta[t], V), where theta[t] is multi_normal(G * theta[t - 1], W) and
/// theta[0] is multi_normal(m0, C0). A vector V stands for a diagonal matrix.
real gaussian_dlm_obs_lpdf(matrix y, matrix F, matrix G, matrix V, matrix W, vector m0, matrix C0) {
  int N = rows(m0);
  check_shape(F, N, rows(y));
  check_shape(G, N, N);
  check_all_finite(y);
  check_all_finite(F);
  check_all_finite(G);
  check_all_finite(m0);
  check_noise_covariance(V, rows(y));
  check_noise_covariance(W, N);
  check_noise_covariance(C0, N);
  return term(kalman_kernel(y, F, G, V, W, m0, C0)) - term(num_elements(y) * log_sqrt_two_pi());
}

real gaussian_dlm_obs_lpdf(matrix y, matrix F, matrix G, vector V, matrix W, vector m0, matrix C0) {
  return gaussian_dlm_obs_lupdf(y | F, G, diag_matrix(V), W, m0, C0);
}
