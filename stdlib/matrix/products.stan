// Matrix products and quadratic forms.

// C += op(A) * op(B), where op transposes if its flag is 1.
@kernel(C)
void multiply_add(matrix C, matrix A, matrix B, int transpose_a, int transpose_b);

// Whether plain loops beat a kernel: they unroll, and fuse with what is around them.
@internal
int is_tiny(int n) {
  return n <= 6;
}

// op(A) * op(B), without forming the transposes.
@internal
matrix matrix_product(matrix A, matrix B, int transpose_a, int transpose_b) {
  int M = transpose_a ? cols(A) : rows(A);
  int K = transpose_a ? rows(A) : cols(A);
  int N = transpose_b ? rows(B) : cols(B);
  check_inner_sizes(K, transpose_b ? cols(B) : rows(B));
  matrix[M, N] C;
  // Unrolled in all three dimensions, a product takes long to compile.
  if (is_tiny(K) && (M * K * N <= 64 || max(M, N) > 16)) {
    for (j in 1:N) {
      for (i in 1:M) {
        real total = 0;
        for (k in 1:K) total += (transpose_a ? A[k, i] : A[i, k]) * (transpose_b ? B[j, k] : B[k, j]);
        C[i, j] = total;
      }
    }
  } else {
    C = rep_matrix(0, M, N);
    multiply_add(C, A, B, transpose_a, transpose_b);
  }
  return C;
}

// A' * B
@internal
matrix transposed_times(matrix A, matrix B) {
  return matrix_product(A, B, 1, 0);
}

// A * B'
@internal
matrix times_transposed(matrix A, matrix B) {
  return matrix_product(A, B, 0, 1);
}

matrix multiply(matrix A, matrix B) {
  return matrix_product(A, B, 0, 0);
}

// Loops let a linear predictor fuse with the likelihood that reads it, and collapse with it. The kernel is
// faster on wide data, where little would collapse.
vector multiply(matrix A, vector x) {
  return is_data(A) && cols(A) >= rows(A) && rows(A) > 32 ? (A * to_matrix(x))[:, 1] : dot_rows(A, x);
}

@internal
vector dot_rows(matrix A, vector x) {
  check_inner_sizes(cols(A), rows(x));
  vector[rows(A)] y;
  for (i in 1:rows(A)) {
    real total = 0;
    for (k in 1:cols(A)) total += A[i, k] * x[k];
    y[i] = total;
  }
  return y;
}

row_vector multiply(row_vector x, matrix A) {
  check_inner_sizes(cols(x), rows(A));
  return is_data(A) && min(rows(A), cols(A)) > 10 ? (to_matrix(x) * A)[1] : dot_rows(A', x')';
}

real multiply(row_vector x, vector y) {
  return dot_product(x, y);
}

matrix multiply(vector x, row_vector y) {
  matrix[rows(x), cols(y)] A;
  for (j in 1:cols(y)) A[:, j] = x * y[j];
  return A;
}

/// A' * A.
matrix crossprod(matrix A) {
  return symmetrize_from_lower_tri(transposed_times(A, A));
}

/// A * A'.
matrix tcrossprod(matrix A) {
  return symmetrize_from_lower_tri(times_transposed(A, A));
}

/// L * L', for the lower triangle of L.
matrix multiply_lower_tri_self_transpose(matrix L) {
  return tcrossprod(lower_triangle(L, 1));
}

/// diag_matrix(x) * A.
@each(V: vector, row_vector)
matrix diag_pre_multiply(V x, matrix A) {
  check_size(x, rows(A));
  matrix[rows(A), cols(A)] B;
  for (j in 1:cols(A)) {
    for (i in 1:rows(A)) B[i, j] = x[i] * A[i, j];
  }
  return B;
}

/// A * diag_matrix(x).
@each(V: vector, row_vector)
matrix diag_post_multiply(matrix A, V x) {
  check_size(x, cols(A));
  matrix[rows(A), cols(A)] B;
  for (j in 1:cols(A)) B[:, j] = A[:, j] * x[j];
  return B;
}

/// The dot product of each column of A with the same column of B.
row_vector columns_dot_product(matrix A, matrix B) {
  check_shape(B, rows(A), cols(A));
  row_vector[cols(A)] products;
  for (j in 1:cols(A)) products[j] = dot_product(A[:, j], B[:, j]);
  return products;
}

row_vector columns_dot_product(vector x, vector y) {
  return [dot_product(x, y)];
}

row_vector columns_dot_product(row_vector x, row_vector y) {
  return x .* y;
}

/// The dot product of each row of A with the same row of B.
@each(T: vector, row_vector, matrix)
vector rows_dot_product(T A, T B) {
  return columns_dot_product(A', B')';
}

/// The sum of squares of each column.
@each(T: vector, row_vector, matrix)
row_vector columns_dot_self(T A) {
  return columns_dot_product(A, A);
}

/// The sum of squares of each row.
@each(T: vector, row_vector, matrix)
vector rows_dot_self(T A) {
  return rows_dot_product(A, A);
}

/// B' * A * B.
matrix quad_form(matrix A, matrix B) {
  check_square(A);
  return transposed_times(B, A * B);
}

real quad_form(matrix A, vector x) {
  check_square(A);
  return dot_product(x, A * x);
}

/// B' * A * B for a symmetric A, with an exactly symmetric result.
matrix quad_form_sym(matrix A, matrix B) {
  check_symmetric(A);
  return symmetric_part(quad_form(A, B));
}

real quad_form_sym(matrix A, vector x) {
  check_symmetric(A);
  return quad_form(A, x);
}

@internal
matrix symmetric_part(matrix A) {
  return 0.5 * (A + A');
}

/// diag_matrix(x) * A * diag_matrix(x).
@each(V: vector, row_vector)
matrix quad_form_diag(matrix A, V x) {
  check_shape(A, size(x), size(x));
  return A .* (to_vector(x) * to_row_vector(x));
}

/// trace(A * B).
real trace_dot(matrix A, matrix B) {
  check_shape(B, cols(A), rows(A));
  return sum(A .* B');
}

/// trace(B' * A * B).
real trace_quad_form(matrix A, matrix B) {
  check_square(A);
  return sum(B .* (A * B));
}

real trace_quad_form(matrix A, vector x) {
  return quad_form(A, x);
}

/// trace(D * B' * A * B).
real trace_gen_quad_form(matrix D, matrix A, matrix B) {
  return trace_dot(D, quad_form(A, B));
}
