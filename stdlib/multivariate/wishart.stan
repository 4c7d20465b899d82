// Wishart and inverse Wishart distributions.

@internal
void check_wishart(matrix W, real nu, matrix S) {
  check_shape(W, rows(S), cols(S));
  check_wishart_freedom(nu, rows(S));
}

@internal
void check_wishart_freedom(real nu, int K) {
  check_finite(nu);
  check_greater(nu, K - 1.0);
}

// Returns the log of the Wishart or inverse Wishart density times determinant(W)^((K + 1) / 2), for a large
// nu. M is L_S \ L_W, or its inverse for the inverse Wishart; by Bartlett's decomposition the squares on its
// diagonal are chi-square, and the elements below it normal.
@internal
real log_wishart_kernel(matrix M, real nu) {
  int K = rows(M);
  real total = -0.25 * K * (K - 1) * log(pi());
  for (k in 1:K) {
    real log_x = 2 * log(M[k, k]) - log2();
    total += log_gamma_kernel(0.5 * (nu + 1 - k), 0.5 * square(M[k, k]), log_x) + 0.5 * (k - 1) * log_x;
    for (i in (k + 1):K) total -= 0.5 * square(M[i, k]);
  }
  return total;
}

@internal
real log_wishart_density(matrix W, real nu, matrix S, int inverted) {
  int K = rows(S);
  matrix[K, K] L_W = cholesky_decompose(W);
  matrix[K, K] L_S = cholesky_decompose(S);
  matrix[K, K] M = inverted ? mdivide_left_tri_low(L_W, L_S) : mdivide_left_tri_low(L_S, L_W);
  return log_wishart_kernel(M, nu) - (K + 1) * sum_log_diagonal(L_W) + dropped_term(0.5 * sum(square(M)));
}

/// Wishart distribution with nu degrees of freedom and scale matrix S.
real wishart_lpdf(matrix W, real nu, matrix S) {
  check_wishart(W, nu, S);
  if (has_large_normalizer(nu)) return log_wishart_density(W, nu, S, 0);
  int K = rows(S);
  matrix[K, K] L_W = spd_factor(W);
  matrix[K, K] L_S = spd_factor(S);
  return term(0.5 * (nu - K - 1) * spd_log_determinant(W, L_W)) - term(0.5 * trace(spd_solve(S, L_S, W)))
         - term(0.5 * nu * spd_log_determinant(S, L_S)) - term(0.5 * nu * K * log(2) + lmgamma(K, 0.5 * nu));
}

/// Inverse Wishart distribution with nu degrees of freedom and scale matrix S.
real inv_wishart_lpdf(matrix W, real nu, matrix S) {
  check_wishart(W, nu, S);
  if (has_large_normalizer(nu)) return log_wishart_density(W, nu, S, 1);
  int K = rows(S);
  matrix[K, K] L_W = spd_factor(W);
  matrix[K, K] L_S = spd_factor(S);
  real of_variate = 0.5 * (nu + K + 1) * spd_log_determinant(W, L_W);
  // Stan keeps the variate's determinant whenever the scale is a parameter.
  return term(0.5 * nu * (spd_log_determinant(S, L_S) - K * log(2))) - term(lmgamma(K, 0.5 * nu))
         - (is_data(S) ? term(of_variate) : of_variate) - term(0.5 * trace(spd_solve(W, L_W, S)));
}

// The two densities of a Cholesky factor mirror each other: `power` is nu for one and -nu for the other.
@internal
real wishart_of_factors(matrix L_W, real nu, matrix L_S, int inverted) {
  check_wishart(L_W, nu, L_S);
  check_square_factor(L_W);
  check_square_factor(L_S);
  int K = rows(L_S);
  if (has_large_normalizer(nu)) {
    return log_wishart_kernel(inverted ? mdivide_left_tri_low(L_W, L_S) : mdivide_left_tri_low(L_S, L_W), nu)
           + K * log(2) - dot_product(linspaced_vector(K, 1, max(K, 1)), log(diagonal(L_W)));
  }
  real power = inverted ? -nu : nu;
  return term(K * log(2) * (1 - 0.5 * nu) - lmgamma(K, 0.5 * nu))
         + term(dot_product(power - linspaced_vector(K, 1, max(K, 1)), log(diagonal(L_W)))
                - power * sum_log_diagonal(L_S)
                - 0.5 * sum(inverted ? squared_norms(L_W, L_S) : squared_norms(L_S, L_W)));
}

/// The Cholesky factor of a Wishart matrix with nu degrees of freedom and scale matrix L_S * L_S'.
real wishart_cholesky_lpdf(matrix L_W, real nu, matrix L_S) {
  return wishart_of_factors(L_W, nu, L_S, 0);
}

/// The Cholesky factor of an inverse Wishart matrix with nu degrees of freedom and scale matrix L_S * L_S'.
real inv_wishart_cholesky_lpdf(matrix L_W, real nu, matrix L_S) {
  return wishart_of_factors(L_W, nu, L_S, 1);
}

// Bartlett's lower-triangular B: B * B' is a standard Wishart draw, or B' * B is if `reversed`.
@internal
matrix bartlett_rng(real nu, int K, int reversed) {
  check_wishart_freedom(nu, K);
  matrix[K, K] B = rep_matrix(0, K, K);
  for (j in 1:K) {
    B[j, j] = sqrt(2 * std_gamma_draw(0.5 * (nu - (reversed ? K - j : j - 1))));
    for (i in (j + 1):K) B[i, j] = std_normal_draw();
  }
  return B;
}

/// A draw from the wishart_cholesky distribution.
matrix wishart_cholesky_rng(real nu, matrix L_S) {
  check_square_factor(L_S);
  return L_S * bartlett_rng(nu, rows(L_S), 0);
}

/// A draw from the inv_wishart_cholesky distribution.
matrix inv_wishart_cholesky_rng(real nu, matrix L_S) {
  check_square_factor(L_S);
  return mdivide_right_tri_low(L_S, bartlett_rng(nu, rows(L_S), 1));
}

/// A draw from the wishart distribution.
matrix wishart_rng(real nu, matrix S) {
  return tcrossprod(wishart_cholesky_rng(nu, spd_factor(S)));
}

/// A draw from the inv_wishart distribution.
matrix inv_wishart_rng(real nu, matrix S) {
  return tcrossprod(inv_wishart_cholesky_rng(nu, spd_factor(S)));
}
