// Parts of matrices, and matrices put together from parts.

/// Row i.
row_vector row(matrix A, int i) {
  return A[i];
}

/// Column j.
vector col(matrix A, int j) {
  return A[:, j];
}

/// The m by n block whose first element is A[i, j].
matrix block(matrix A, int i, int j, int m, int n) {
  check_count(m);
  check_count(n);
  return A[i:(i + m - 1), j:(j + n - 1)];
}

/// m elements of column j, from row i.
vector sub_col(matrix A, int i, int j, int m) {
  check_count(m);
  return A[i:(i + m - 1), j];
}

/// n elements of row i, from column j.
row_vector sub_row(matrix A, int i, int j, int n) {
  check_count(n);
  return A[i, j:(j + n - 1)];
}

/// The elements A[k, k].
vector diagonal(matrix A) {
  vector[min(rows(A), cols(A))] x;
  for (k in 1:rows(x)) x[k] = A[k, k];
  return x;
}

/// A with a scalar or a vector added to its diagonal.
@each(V: vector, row_vector)
matrix add_diag(matrix A, V x) {
  check_size(x, min(rows(A), cols(A)));
  matrix[rows(A), cols(A)] B = A;
  for (k in 1:size(x)) B[k, k] += x[k];
  return B;
}

matrix add_diag(matrix A, real x) {
  return add_diag(A, rep_vector(x, min(rows(A), cols(A))));
}

// A with its diagonal multiplied by a weight, and zeros above it.
@internal
matrix lower_triangle(matrix A, real diagonal_weight) {
  matrix[rows(A), cols(A)] L;
  for (j in 1:cols(A)) {
    for (i in 1:rows(A)) L[i, j] = i > j ? A[i, j] : i == j ? diagonal_weight * A[i, j] : 0;
  }
  return L;
}

/// The symmetric matrix that has the lower triangle of A.
matrix symmetrize_from_lower_tri(matrix A) {
  check_square(A);
  matrix[rows(A), cols(A)] S = A;
  for (j in 2:cols(A)) {
    for (i in 1:(j - 1)) S[i, j] = A[j, i];
  }
  return S;
}

/// The first argument above the second.
vector append_row(vector x, vector y) {
  vector[rows(x) + rows(y)] joined;
  for (i in 1:rows(x)) joined[i] = x[i];
  for (i in 1:rows(y)) joined[rows(x) + i] = y[i];
  return joined;
}

vector append_row(real x, vector y) {
  return append_row([x]', y);
}

vector append_row(vector x, real y) {
  return append_row(x, [y]');
}

@each(T: row_vector, matrix)
@each(U: row_vector, matrix)
matrix append_row(T A, U B) {
  require_size(cols(A) == cols(B), "sizes must match, but the parts have ", cols(A), " and ", cols(B),
               " columns");
  matrix[rows(A) + rows(B), cols(A)] joined;
  joined[1:rows(A)] = to_matrix(A);
  joined[(rows(A) + 1):rows(joined)] = to_matrix(B);
  return joined;
}

/// The first argument to the left of the second.
row_vector append_col(row_vector x, row_vector y) {
  return append_row(x', y')';
}

row_vector append_col(real x, row_vector y) {
  return append_row(x, y')';
}

row_vector append_col(row_vector x, real y) {
  return append_row(x', y)';
}

@each(T: vector, matrix)
@each(U: vector, matrix)
matrix append_col(T A, U B) {
  require_size(rows(A) == rows(B), "sizes must match, but the parts have ", rows(A), " and ", rows(B),
               " rows");
  matrix[rows(A), cols(A) + cols(B)] joined;
  joined[:, 1:cols(A)] = to_matrix(A);
  joined[:, (cols(A) + 1):cols(joined)] = to_matrix(B);
  return joined;
}
