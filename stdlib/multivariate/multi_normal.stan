// Multivariate normal and Student t distributions.

// From the squared Mahalanobis norm of each observation, and the log determinant of the K by K covariance.
@internal
real normal_of_norms(row_vector squared, real log_det, int K) {
  int N = cols(squared);
  return term(-0.5 * sum(squared)) - term(0.5 * N * log_det) - term(N * K * log_sqrt_two_pi());
}

@internal
real student_t_of_norms(row_vector squared, real nu, real log_det, int K) {
  check_positive_finite(nu);
  int N = cols(squared);
  return term(N * (lgamma_step(0.5 * nu, 0.5 * K) - 0.5 * K * log(nu))) - term(0.5 * N * K * log(pi()))
         - term(0.5 * N * log_det) - term(0.5 * (nu + K) * sum(log1p(squared / nu)));
}

/// Multivariate normal distribution with mean mu and covariance Sigma.
@each(Y: vector, row_vector, array[] vector, array[] row_vector)
@each(M: vector, row_vector, array[] vector, array[] row_vector)
real multi_normal_lpdf(Y y, M mu, matrix Sigma) {
  int K = rows(Sigma);
  matrix[K, K] L = spd_factor(Sigma);
  return normal_of_norms(spd_squared_norms(Sigma, L, deviations(y, mu, K)), spd_log_determinant(Sigma, L), K);
}

/// Multivariate normal distribution with mean mu and covariance L * L'.
@each(Y: vector, row_vector, array[] vector, array[] row_vector)
@each(M: vector, row_vector, array[] vector, array[] row_vector)
real multi_normal_cholesky_lpdf(Y y, M mu, matrix L) {
  check_square_factor(L);
  return normal_of_norms(squared_norms(L, deviations(y, mu, rows(L))), 2 * sum_log_diagonal(L), rows(L));
}

/// Multivariate normal distribution with mean mu and precision Omega.
@each(Y: vector, row_vector, array[] vector, array[] row_vector)
@each(M: vector, row_vector, array[] vector, array[] row_vector)
real multi_normal_prec_lpdf(Y y, M mu, matrix Omega) {
  int K = rows(Omega);
  real log_det = -log_determinant_spd(Omega);
  matrix[K, pair_up(y, mu)] R = deviations(y, mu, K);
  return normal_of_norms(columns_dot_product(R, Omega * R), log_det, K);
}

/// Multivariate Student t distribution with nu degrees of freedom, location mu and scale matrix Sigma.
@each(Y: vector, row_vector, array[] vector, array[] row_vector)
@each(M: vector, row_vector, array[] vector, array[] row_vector)
real multi_student_t_lpdf(Y y, real nu, M mu, matrix Sigma) {
  int K = rows(Sigma);
  matrix[K, K] L = spd_factor(Sigma);
  return student_t_of_norms(spd_squared_norms(Sigma, L, deviations(y, mu, K)), nu,
                            spd_log_determinant(Sigma, L), K);
}

/// Multivariate Student t distribution with nu degrees of freedom, location mu and scale matrix L * L'.
@each(Y: vector, row_vector, array[] vector, array[] row_vector)
@each(M: vector, row_vector, array[] vector, array[] row_vector)
real multi_student_t_cholesky_lpdf(Y y, real nu, M mu, matrix L) {
  check_square_factor(L);
  return student_t_of_norms(squared_norms(L, deviations(y, mu, rows(L))), nu, 2 * sum_log_diagonal(L),
                            rows(L));
}

// From the squared norms of the rows before they are weighted.
@internal
real multi_gp_of_norms(row_vector squared, real log_det, vector w, int K) {
  check_size(w, cols(squared));
  check_all_positive_finite(w);
  return normal_of_norms(squared .* w', log_det, K) + term(0.5 * K * sum(log(w)));
}

/// Row i of y is multivariate normal with mean zero and covariance Sigma / w[i].
real multi_gp_lpdf(matrix y, matrix Sigma, vector w) {
  check_all_finite(y);
  matrix[rows(Sigma), rows(Sigma)] L = spd_factor(Sigma);
  return multi_gp_of_norms(spd_squared_norms(Sigma, L, y'), spd_log_determinant(Sigma, L), w, cols(y));
}

/// Row i of y is multivariate normal with mean zero and covariance L * L' / w[i].
real multi_gp_cholesky_lpdf(matrix y, matrix L, vector w) {
  check_all_finite(y);
  check_square_factor(L);
  return multi_gp_of_norms(squared_norms(L, y'), 2 * sum_log_diagonal(L), w, cols(y));
}

// A normal draw for each location, or a Student t draw if nu is finite.
@internal
@each(M: vector, row_vector, array[] vector, array[] row_vector)
array[] vector elliptical_rng(real nu, M mu, matrix L) {
  check_all_finite(mu);
  int K = rows(L);
  array[sample_count(mu, 1)] vector[K] draws;
  for (n in 1:size(draws)) {
    check_size(sample_at(mu, n), K);
    vector[K] z;
    for (k in 1:K) z[k] = std_normal_draw();
    if (nu < positive_infinity()) z *= sqrt(0.5 * nu / std_gamma_draw(0.5 * nu));
    draws[n] = sample_at(mu, n) + L * z;
  }
  return draws;
}

/// A draw from the multi_normal_cholesky distribution, or one for each location.
@each(R M PICK: vector vector [1], vector row_vector [1], array[] vector array[] vector [:],
                array[] vector array[] row_vector [:])
R multi_normal_cholesky_rng(M mu, matrix L) {
  check_square_factor(L);
  return elliptical_rng(positive_infinity(), mu, L)PICK;
}

/// A draw from the multi_student_t_cholesky distribution, or one for each location.
@each(R M PICK: vector vector [1], vector row_vector [1], array[] vector array[] vector [:],
                array[] vector array[] row_vector [:])
R multi_student_t_cholesky_rng(real nu, M mu, matrix L) {
  check_positive_finite(nu);
  check_square_factor(L);
  return elliptical_rng(nu, mu, L)PICK;
}

/// A draw from the multi_normal distribution, or one for each location.
@each(R M: vector vector, vector row_vector, array[] vector array[] vector, array[] vector array[] row_vector)
R multi_normal_rng(M mu, matrix Sigma) {
  return multi_normal_cholesky_rng(mu, spd_factor(Sigma));
}

/// A draw from the multi_student_t distribution, or one for each location.
@each(R M: vector vector, vector row_vector, array[] vector array[] vector, array[] vector array[] row_vector)
R multi_student_t_rng(real nu, M mu, matrix Sigma) {
  return multi_student_t_cholesky_rng(nu, mu, spd_factor(Sigma));
}
