// Eigenvalues of symmetric matrices, and singular values.

@kernel(V, w)
void factor_eigen(matrix V, vector w, matrix A);

@kernel(U, s, V)
void factor_svd(matrix U, vector s, matrix V, matrix A);

// 1 / (w[j] - w[i]), and 0 on the diagonal: how far a perturbation turns vector j towards vector i.
@internal
matrix inverse_gaps(vector w) {
  matrix[rows(w), rows(w)] F;
  for (j in 1:rows(w)) {
    for (i in 1:rows(w)) F[i, j] = i == j ? 0 : 1 / (w[j] - w[i]);
  }
  return F;
}

/// (eigenvectors, eigenvalues) of a symmetric matrix, in ascending order.
tuple(matrix, vector) eigendecompose_sym(matrix A) {
  check_symmetric(A);
  matrix[rows(A), rows(A)] V;
  vector[rows(A)] w;
  factor_eigen(V, w, frozen(A));
  // Between close eigenvalues the terms for (i, j) and (j, i) are huge and opposite. Taking the symmetric
  // part makes reverse mode cancel them at once, before the products can round them.
  return (with_tangent(V, V * (inverse_gaps(w) .* symmetric_part(quad_form(A, V)))),
          with_tangent(w, columns_dot_product(V, A * V)'));
}

/// The eigenvalues of a symmetric matrix, in ascending order.
vector eigenvalues_sym(matrix A) {
  return eigendecompose_sym(A).2;
}

/// The unit eigenvectors of a symmetric matrix, as columns in the order of eigenvalues_sym.
matrix eigenvectors_sym(matrix A) {
  return eigendecompose_sym(A).1;
}

// The differential of U. That of V is the same for the transpose.
@internal
matrix singular_vectors_tangent(matrix A, matrix U, vector s, matrix V) {
  matrix[rows(U), cols(U)] Y = A * V;
  matrix[cols(U), cols(U)] P = transposed_times(U, Y);
  matrix[cols(U), cols(U)] scaled = diag_post_multiply(P, s);
  matrix[rows(U), cols(U)] within = U * (inverse_gaps(square(s)) .* (scaled + scaled'));
  return rows(U) > cols(U) ? within + diag_post_multiply(Y - U * P, 1 ./ s) : within;
}

/// The thin singular value decomposition (U, s, V), with s descending: A is U * diag_matrix(s) * V'.
tuple(matrix, vector, matrix) svd(matrix A) {
  int K = min(rows(A), cols(A));
  matrix[rows(A), K] U;
  vector[K] s;
  matrix[cols(A), K] V;
  factor_svd(U, s, V, frozen(A));
  return (with_tangent(U, singular_vectors_tangent(A, U, s, V)),
          with_tangent(s, columns_dot_product(U, A * V)'),
          with_tangent(V, singular_vectors_tangent(A', V, s, U)));
}

/// The U of svd.
matrix svd_U(matrix A) {
  return svd(A).1;
}

/// The singular values, in descending order.
vector singular_values(matrix A) {
  return svd(A).2;
}

/// The V of svd.
matrix svd_V(matrix A) {
  return svd(A).3;
}

// The differential of the pseudo-inverse P of A, at constant rank (Golub and Pereyra).
@internal
matrix pseudo_inverse_tangent(matrix A, matrix P) {
  matrix[cols(A), rows(A)] left = times_transposed(tcrossprod(P), A);
  matrix[cols(A), rows(A)] right = times_transposed(transposed_times(A, P'), P');
  return left + right - (left * frozen(A)) * P - (P * frozen(A)) * right - (P * A) * P;
}

/// The Moore-Penrose pseudo-inverse.
matrix generalized_inverse(matrix A) {
  int K = min(rows(A), cols(A));
  tuple(matrix[rows(A), K], vector[K], matrix[cols(A), K]) parts = svd(frozen(A));
  vector[K] s = parts.2;
  vector[K] weights;
  for (k in 1:K) weights[k] = s[k] <= s[1] * max(rows(A), cols(A)) * machine_precision() ? 0 : 1 / s[k];
  matrix[cols(A), rows(A)] P = times_transposed(diag_post_multiply(parts.3, weights), parts.1);
  return with_tangent(P, pseudo_inverse_tangent(A, P));
}
