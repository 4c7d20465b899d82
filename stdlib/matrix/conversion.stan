// The same elements in another kind of container.

/// The elements as a vector; those of a matrix by column.
vector to_vector(vector x) {
  return x;
}

vector to_vector(row_vector x) {
  return x';
}

vector to_vector(matrix A) {
  vector[num_elements(A)] x;
  for (j in 1:cols(A)) {
    for (i in 1:rows(A)) x[(j - 1) * rows(A) + i] = A[i, j];
  }
  return x;
}

@each(R: int, real)
vector to_vector(array[] R values) {
  vector[size(values)] x;
  for (i in 1:size(values)) x[i] = values[i];
  return x;
}

/// The elements as a row vector; those of a matrix by column.
@each(T: vector, row_vector, matrix, array[] int, array[] real)
row_vector to_row_vector(T x) {
  return to_vector(x)';
}

/// The elements as a matrix. With sizes, it is filled by column, or by row if the fourth argument is 0.
matrix to_matrix(matrix A) {
  return A;
}

@each(V: vector, row_vector)
matrix to_matrix(V x) {
  return rep_matrix(x, 1);
}

@each(T: array[] row_vector, array[,] int, array[,] real)
matrix to_matrix(T x) {
  matrix[size(x), size(x) > 0 ? dims(x)[2] : 0] A;
  for (j in 1:cols(A)) {
    for (i in 1:rows(A)) A[i, j] = x[i, j];
  }
  return A;
}

@each(T: vector, row_vector, matrix, array[] int, array[] real)
matrix to_matrix(T values, int m, int n) {
  vector[num_elements(values)] x = to_vector(values);
  check_size(x, m * n);
  matrix[m, n] A;
  for (j in 1:n) {
    for (i in 1:m) A[i, j] = x[(j - 1) * m + i];
  }
  return A;
}

@each(T: vector, row_vector, matrix, array[] int, array[] real)
matrix to_matrix(T values, int m, int n, int by_column) {
  return by_column ? to_matrix(values, m, n) : to_matrix(values, n, m)';
}

/// The elements of a matrix as a two-dimensional array.
array[,] real to_array_2d(matrix A) {
  array[rows(A), cols(A)] real x;
  for (i in 1:rows(A)) {
    for (j in 1:cols(A)) x[i, j] = A[i, j];
  }
  return x;
}
