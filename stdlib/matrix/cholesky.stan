// Triangular systems, and positive-definite matrices through their Cholesky factors.

// X = L \ X, or L' \ X if the flag is 1. Only X carries a derivative.
@kernel(X)
void solve_lower(matrix X, matrix L, int transposed);

// Replaces a matrix by its factor, which has NaN on its diagonal from the first pivot that is not positive.
@kernel(A)
void factor_cholesky(matrix A);

// Turns a change X in L * L' into the change in L, or applies the transpose of that map if the flag is 1.
@kernel(X)
void cholesky_tangent(matrix X, matrix L, int transposed);

// L \ B or L' \ B, as a linear function of B alone.
@internal
matrix solve_frozen(matrix L, matrix B, int transposed) {
  matrix[rows(B), cols(B)] X = B;
  solve_lower(X, frozen(L), transposed);
  return X;
}

// L \ B or L' \ B, for the lower triangle of L.
@internal
matrix solve_triangular(matrix L, matrix B, int transposed) {
  check_square(L);
  check_inner_sizes(cols(L), rows(B));
  int K = rows(L);
  matrix[K, cols(B)] X;
  if (is_tiny(K)) {
    for (j in 1:cols(B)) {
      for (step in 1:K) {
        int i = transposed ? K + 1 - step : step;
        real rest = B[i, j];
        for (done in 1:(step - 1)) {
          int k = transposed ? K + 1 - done : done;
          rest -= (transposed ? L[k, i] : L[i, k]) * X[k, j];
        }
        X[i, j] = rest * (1 / L[i, i]);
      }
    }
  } else {
    matrix[K, cols(B)] value = solve_frozen(L, frozen(B), transposed);
    X = with_tangent(value, solve_frozen(L, B - matrix_product(lower_triangle(L, 1), value, transposed, 0),
                                         transposed));
  }
  return X;
}

/// L \ B, for the lower triangle of L.
matrix mdivide_left_tri_low(matrix L, matrix B) {
  return solve_triangular(L, B, 0);
}

/// B / L, for the lower triangle of L.
matrix mdivide_right_tri_low(matrix B, matrix L) {
  return solve_triangular(L, B', 1)';
}

// The factor of the lower triangle of A. It has a derivative only if it is tiny.
@internal
matrix unchecked_cholesky(matrix A) {
  int K = rows(A);
  matrix[K, K] L;
  if (is_tiny(K)) {
    for (j in 1:K) {
      for (i in 1:(j - 1)) L[i, j] = 0;
      for (i in j:K) {
        real rest = A[i, j];
        for (k in 1:(j - 1)) rest -= L[i, k] * L[j, k];
        L[i, j] = i == j ? ir_sqrt(rest) : rest / L[j, j];
      }
    }
  } else {
    L = frozen(A);
    factor_cholesky(L);
  }
  return L;
}

// Checks that A is positive definite, and gives the factor that the other spd_ functions take beside it.
// For a large matrix they differentiate with respect to A, which is cheaper than going through the factor.
@internal
matrix spd_factor(matrix A) {
  check_symmetric(A);
  matrix[rows(A), rows(A)] L = unchecked_cholesky(A);
  for (k in 1:rows(A)) {
    require(L[k, k] > 0, A, "positive definite, but its leading ", k, " by ", k, " block is not");
  }
  return L;
}

// log(det(L)) for a triangular L.
@internal
real sum_log_diagonal(matrix L) {
  real total = 0;
  for (k in 1:rows(L)) total += log(L[k, k]);
  return total;
}

@internal
real spd_log_determinant(matrix A, matrix L) {
  real value = 2 * sum_log_diagonal(L);
  return is_tiny(rows(A)) ? value : with_tangent(value, sum(frozen_inverse(L) .* A));
}

// A \ B
@internal
matrix spd_solve(matrix A, matrix L, matrix B) {
  check_inner_sizes(cols(A), rows(B));
  if (is_tiny(rows(A))) {
    return solve_triangular(L, solve_triangular(L, B, 0), 1);
  } else {
    matrix[rows(B), cols(B)] X = solve_frozen(L, solve_frozen(L, frozen(B), 0), 1);
    return with_tangent(X, solve_frozen(L, solve_frozen(L, B - A * X, 0), 1));
  }
}

// b' * inverse(A) * b for each column b of B.
@internal
row_vector spd_squared_norms(matrix A, matrix L, matrix B) {
  check_inner_sizes(cols(A), rows(B));
  if (is_tiny(rows(A))) {
    return squared_norms(L, B);
  } else {
    matrix[rows(B), cols(B)] Z = solve_frozen(L, frozen(B), 0);
    matrix[rows(B), cols(B)] X = solve_frozen(L, Z, 1);
    return with_tangent(columns_dot_self(Z), columns_dot_product(X, 2 * B - A * X));
  }
}

// b' * inverse(L * L') * b for each column b of B.
@internal
row_vector squared_norms(matrix L, matrix B) {
  return columns_dot_self(solve_triangular(L, B, 0));
}

@internal
matrix factor_tangent(matrix L, matrix A, int transposed) {
  matrix[rows(L), rows(L)] X = A;
  cholesky_tangent(X, frozen(L), transposed);
  return X;
}

// inverse(L * L'), without a derivative. It is the gradient of the log determinant, pulled back from L.
@internal
matrix frozen_inverse(matrix L) {
  return factor_tangent(L, diag_matrix(2 ./ diagonal(frozen(L))), 1);
}

/// The lower-triangular L with a positive diagonal such that L * L' is A.
matrix cholesky_decompose(matrix A) {
  matrix[rows(A), rows(A)] L = spd_factor(A);
  return is_tiny(rows(A)) ? L : with_tangent(L, factor_tangent(L, A, 0));
}

/// The inverse of L * L', for a lower-triangular L.
matrix chol2inv(matrix L) {
  check_square(L);
  check_lower_triangular(L);
  return crossprod(solve_triangular(L, identity_matrix(rows(L)), 0));
}

/// The inverse of a positive-definite matrix.
matrix inverse_spd(matrix A) {
  return symmetric_part(mdivide_left_spd(A, identity_matrix(rows(A))));
}

/// The logarithm of the determinant of a positive-definite matrix.
real log_determinant_spd(matrix A) {
  return spd_log_determinant(A, spd_factor(A));
}

/// A \ B, for a positive-definite A.
matrix mdivide_left_spd(matrix A, matrix B) {
  return spd_solve(A, spd_factor(A), B);
}

/// B / A, for a positive-definite A.
matrix mdivide_right_spd(matrix B, matrix A) {
  return mdivide_left_spd(A, B')';
}
