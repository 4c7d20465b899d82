// Powers and exponentials of square matrices.

/// The product of n copies of A.
matrix matrix_power(matrix A, int n) {
  check_square(A);
  check_nonnegative(n);
  check_all_finite(A);
  matrix[rows(A), rows(A)] result = identity_matrix(rows(A));
  matrix[rows(A), rows(A)] squared = A;
  int remaining = n;
  while (remaining > 0) {
    if (remaining % 2 == 1) result = result * squared;
    remaining = remaining %/% 2;
    if (remaining > 0) squared = squared * squared;
  }
  return result;
}

// Returns how often A must be halved for the Taylor series to be accurate in every element. The 1-norm must
// fall to 1. An element that is d steps from the diagonal first appears in the term of degree d, so the steps
// must also be spread over enough factors.
@internal
int count_halvings(matrix A) {
  real norm = 1;
  for (j in 1:cols(A)) norm = fmax(norm, norm1(A[:, j]));
  real factor_count = norm + (rows(A) > 4 ? 0.5 * rows(A) : 0);
  return factor_count < positive_infinity() ? ir_to_int(ceil(log2(factor_count))) : 0;
}

// Returns (I + F)^(2^squarings). Diagonal elements near 1 are carried as differences from 1, since their
// rounding errors would double with each squaring.
@internal
matrix square_near_identity(matrix F, int squarings) {
  int K = rows(F);
  matrix[K, K] E = add_diag(F, 1);
  vector[K] excess = diagonal(F);
  for (step in 1:squarings) {
    for (i in 1:K) {
      excess[i] *= 2 + excess[i];
      for (k in 1:K) excess[i] += k == i ? 0.0 : E[i, k] * E[k, i];
    }
    E = E * E;
    for (i in 1:K) {
      if (abs(excess[i]) < 0.5) {
        E[i, i] = 1 + excess[i];
      } else {
        excess[i] = E[i, i] - 1;
      }
    }
  }
  return E;
}

/// The matrix exponential.
matrix matrix_exp(matrix A) {
  check_square(A);
  int K = rows(A);
  int squarings = count_halvings(frozen(A));
  matrix[K, K] X = A * exp2(-squarings);
  matrix[K, K] X2 = X * X;
  matrix[K, K] X3 = X2 * X;
  // Taylor's series to degree 18, which is exact to rounding, by Horner's rule in the cube of X.
  matrix[K, K] F = rep_matrix(0, K, K);
  for (step in 1:6) {
    real k = 19 - 3 * step;
    F = (X + (X2 + X3 * add_diag(F, 1) * (1 / (k + 2))) * (1 / (k + 1))) * (1 / k);
  }
  if (is_unlikely(squarings > 14)) return square_near_identity(F, squarings);
  matrix[K, K] E = add_diag(F, 1);
  for (step in 1:squarings) E = E * E;
  return E;
}

/// matrix_exp(A) * B.
matrix matrix_exp_multiply(matrix A, matrix B) {
  return matrix_exp(A) * B;
}

/// matrix_exp(t * A) * B.
matrix scale_matrix_exp_multiply(real t, matrix A, matrix B) {
  return matrix_exp(t * A) * B;
}
