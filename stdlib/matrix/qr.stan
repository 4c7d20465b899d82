// The QR decomposition, with a nonnegative diagonal in R.

// Q and R may be thin or full. signs[k] is -1 if column k of Q is the opposite of Householder's, and else 1.
@kernel(Q, R, signs)
void factor_qr(matrix Q, matrix R, vector signs, matrix A);

// The differential of the first min(M, N) columns of Q.
@internal
matrix thin_q_tangent(matrix A, matrix Q, matrix R) {
  int K = min(rows(A), cols(A));
  matrix[rows(A), K] basis = Q[:, 1:K];
  matrix[rows(A), K] Y = solve_frozen(R[1:K, 1:K]', A[:, 1:K]', 0)';
  matrix[K, K] C = transposed_times(basis, Y);
  matrix[K, K] below = lower_triangle(C, 0);
  return Y + basis * (below - below' - C);
}

// The differential of all of Q. Householder's Q is I - W * inverse(Z') * W', where W is the first K columns
// of I - Q and Z is the top of W, so the later columns follow from the first K.
@internal
matrix full_q_tangent(matrix A, matrix Q, matrix R, vector signs) {
  int M = rows(A);
  int K = rows(signs);
  matrix[M, K] first = thin_q_tangent(A, Q, R);
  matrix[M, K] W = add_diag(-diag_post_multiply(Q[:, 1:K], signs), 1);
  matrix[M, K] dW = -diag_post_multiply(first, signs);
  matrix[K, K] Z_inverse = inverse(W[1:K]);
  matrix[K, M - K] G = (W[(K + 1):M] * Z_inverse)';
  matrix[M, K] H = times_transposed(W, Z_inverse);
  return append_col(first, H * (transposed_times(dW[1:K], G) - dW[(K + 1):M]') - dW * G);
}

@internal
tuple(matrix, matrix) qr_factors(matrix A, int full) {
  int K = min(rows(A), cols(A));
  matrix[rows(A), full ? rows(A) : K] Q;
  matrix[cols(Q), cols(A)] R;
  vector[K] signs;
  factor_qr(Q, R, signs, frozen(A));
  matrix[rows(Q), cols(Q)] moving_Q = with_tangent(Q, cols(Q) > K ? full_q_tangent(A, Q, R, signs)
                                                                  : thin_q_tangent(A, Q, R));
  // R is Q' * A.
  return (moving_Q, with_tangent(R, lower_triangle(frozen(A)' * moving_Q + A' * Q, 1)'));
}

/// (Q, R) with Q square and orthogonal, R upper-triangular, and Q * R equal to A.
tuple(matrix, matrix) qr(matrix A) {
  return qr_factors(A, 1);
}

/// As qr, without the rows of R that are below its diagonal, nor the matching columns of Q.
tuple(matrix, matrix) qr_thin(matrix A) {
  return qr_factors(A, 0);
}

/// The Q of qr.
matrix qr_Q(matrix A) {
  return qr(A).1;
}

/// The R of qr.
matrix qr_R(matrix A) {
  return append_row(qr_thin_R(A), rep_matrix(0, max(rows(A) - cols(A), 0), cols(A)));
}

/// The Q of qr_thin.
matrix qr_thin_Q(matrix A) {
  return qr_thin(A).1;
}

/// The R of qr_thin.
matrix qr_thin_R(matrix A) {
  return qr_thin(A).2;
}
