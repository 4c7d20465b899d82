// What each constrained type demands of a value. Each check rejects the point, and NaN fails them all.

// Equality, up to the rounding that a constrained value may carry.
@internal
int is_near(real x, real y) {
  return ir_abs(x - y) <= 1e-8;
}

@internal
@each(V: vector, row_vector)
void check_simplex(V x) {
  check_not_empty(x);
  for (i in 1:size(x)) check_nonnegative(x[i]);
  real total = sum(x);
  require(is_near(total, 1), x, "a simplex, but sums to ", total);
}

@internal
@each(V: vector, row_vector)
void check_unit_vector(V x) {
  check_not_empty(x);
  real total = dot_self(x);
  require(is_near(total, 1), x, "a unit vector, but its squares sum to ", total);
}

@internal
@each(V: vector, row_vector)
void check_sum_to_zero(V x) {
  check_not_empty(x);
  real total = sum(x);
  require(is_near(total, 0), x, "a vector with a sum of 0, but sums to ", total);
}

@internal
void check_sum_to_zero(matrix x) {
  check_not_empty(x);
  for (j in 1:cols(x)) check_sum_to_zero(x[:, j]);
  for (i in 1:rows(x)) check_sum_to_zero(x[i]);
}

@internal
void check_ordered(vector x) {
  for (i in 2:rows(x)) require(x[i] > x[i - 1], x[i], "greater than the element before it, ", x[i - 1]);
}

@internal
void check_positive_ordered(vector x) {
  if (rows(x) > 0) check_nonnegative(x[1]);
  check_ordered(x);
}

@internal
void check_stochastic_column(matrix x) {
  for (j in 1:cols(x)) check_simplex(x[:, j]);
}

@internal
void check_stochastic_row(matrix x) {
  for (i in 1:rows(x)) check_simplex(x[i]);
}

@internal
void check_lower_triangular(matrix L) {
  for (j in 2:cols(L)) {
    for (i in 1:(j - 1)) require(L[i, j] == 0, L[i, j], "0 in a lower-triangular matrix");
  }
}

@internal
void check_cholesky_factor_cov(matrix L) {
  check_tall(rows(L), cols(L));
  check_lower_triangular(L);
  for (j in 1:cols(L)) check_positive(L[j, j]);
}

@internal
void check_cholesky_factor_corr(matrix L) {
  check_square(L);
  check_cholesky_factor_cov(L);
  for (i in 1:rows(L)) check_unit_vector(L[i]);
}

@internal
void check_symmetric(matrix A) {
  check_square(A);
  for (j in 1:cols(A)) {
    for (i in (j + 1):rows(A)) {
      require(is_near(A[i, j], A[j, i]), A, "symmetric, but has ", A[i, j], " at [", i, ", ", j, "] and ",
              A[j, i], " opposite");
    }
  }
}

@internal
void check_unit_diagonal(matrix A) {
  check_square(A);
  for (k in 1:rows(A)) require(is_near(A[k, k], 1), A[k, k], "1 in a correlation matrix");
}

@internal
void check_cov_matrix(matrix A) {
  matrix[rows(A), cols(A)] L = spd_factor(A);
}

@internal
void check_corr_matrix(matrix A) {
  check_unit_diagonal(A);
  check_cov_matrix(A);
}

// A matrix is taken as semidefinite if a relative 1e-8 on its diagonal makes it definite.
@internal
void check_positive_semidefinite(matrix A) {
  check_symmetric(A);
  real largest = max(diagonal(A));
  matrix[rows(A), cols(A)] L = unchecked_cholesky(add_diag(A, largest > 0 ? 1e-8 * largest : 1e-300));
  for (k in 1:rows(A)) require(L[k, k] > 0, A, "positive semidefinite");
}
