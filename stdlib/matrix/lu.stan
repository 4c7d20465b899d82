// General square systems, through an LU decomposition.

// Replaces A by a unit lower-triangular matrix such that the old A[order] is A * U_transposed'. Returns the
// sign of the permutation.
@kernel(A, U_transposed, order)
int factor_lu(matrix A, matrix U_transposed, array[] int order);

@internal
tuple(matrix, matrix, array[] int, int) frozen_lu(matrix A) {
  check_square(A);
  int K = rows(A);
  matrix[K, K] L = frozen(A);
  matrix[K, K] U_transposed;
  array[K] int order;
  int sign = factor_lu(L, U_transposed, order);
  return (L, U_transposed, order, sign);
}

// A \ B, as a linear function of B alone.
@internal
matrix lu_solve(tuple(matrix, matrix, array[] int, int) lu, matrix B) {
  return solve_frozen(lu.2, solve_frozen(lu.1, B[lu.3], 0), 1);
}

/// A \ B: the solution X of A * X = B.
matrix mdivide_left(matrix A, matrix B) {
  int K = rows(A);
  tuple(matrix[K, K], matrix[K, K], array[K] int, int) lu = frozen_lu(A);
  check_inner_sizes(K, rows(B));
  matrix[K, cols(B)] X = lu_solve(lu, frozen(B));
  return with_tangent(X, lu_solve(lu, B - A * X));
}

/// B / A: the solution X of X * A = B.
matrix mdivide_right(matrix B, matrix A) {
  return mdivide_left(A', B')';
}

@each(SOLVE: mdivide_left, mdivide_left_spd, mdivide_left_tri_low)
vector SOLVE(matrix A, vector b) {
  return SOLVE(A, to_matrix(b))[:, 1];
}

@each(SOLVE: mdivide_right, mdivide_right_spd, mdivide_right_tri_low)
row_vector SOLVE(row_vector b, matrix A) {
  return SOLVE(to_matrix(b), A)[1];
}

/// The inverse of a square matrix.
matrix inverse(matrix A) {
  return mdivide_left(A, identity_matrix(rows(A)));
}

// The differential of the log determinant.
@internal
real log_determinant_tangent(tuple(matrix, matrix, array[] int, int) lu, matrix A) {
  return trace_dot(lu_solve(lu, identity_matrix(rows(A))), A);
}

// The differential of the determinant. The adjugate is continuous at a singular matrix, so a zero pivot is
// replaced by a negligible one.
@internal
real determinant_tangent(tuple(matrix, matrix, array[] int, int) lu, matrix A) {
  matrix[rows(A), rows(A)] U_transposed = lu.2;
  for (k in 1:rows(A)) {
    if (U_transposed[k, k] == 0) {
      real column_scale = max(abs(U_transposed[k]));
      U_transposed[k, k] = 1e-30 * (column_scale > 0 ? column_scale : 1);
    }
  }
  return lu.4 * prod(diagonal(U_transposed)) * log_determinant_tangent((lu.1, U_transposed, lu.3, lu.4), A);
}

/// The determinant of a square matrix.
real determinant(matrix A) {
  int K = rows(A);
  tuple(matrix[K, K], matrix[K, K], array[K] int, int) lu = frozen_lu(A);
  return with_tangent(lu.4 * prod(diagonal(lu.2)), determinant_tangent(lu, A));
}

/// The logarithm of the absolute value of the determinant.
real log_determinant(matrix A) {
  int K = rows(A);
  tuple(matrix[K, K], matrix[K, K], array[K] int, int) lu = frozen_lu(A);
  return with_tangent(sum(log(abs(diagonal(lu.2)))), log_determinant_tangent(lu, A));
}
