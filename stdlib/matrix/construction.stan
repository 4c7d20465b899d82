// Containers that are made from a few numbers.

/// A vector of n copies of x.
vector rep_vector(real x, int n) {
  vector[n] copies;
  for (i in 1:n) copies[i] = x;
  return copies;
}

/// A row vector of n copies of x.
row_vector rep_row_vector(real x, int n) {
  return rep_vector(x, n)';
}

/// A matrix of copies of a scalar, a column or a row.
matrix rep_matrix(real x, int m, int n) {
  matrix[m, n] copies;
  for (j in 1:n) {
    for (i in 1:m) copies[i, j] = x;
  }
  return copies;
}

matrix rep_matrix(vector x, int n) {
  matrix[rows(x), n] copies;
  for (j in 1:n) copies[:, j] = x;
  return copies;
}

matrix rep_matrix(row_vector x, int m) {
  matrix[m, cols(x)] copies;
  for (j in 1:cols(x)) {
    for (i in 1:m) copies[i, j] = x[j];
  }
  return copies;
}

/// n zeros.
@each(T NAME REP ZERO: vector zeros_vector rep_vector 0, row_vector zeros_row_vector rep_row_vector 0,
                       array[] real zeros_array rep_array 0.0, array[] int zeros_int_array rep_array 0)
T NAME(int n) {
  return REP(ZERO, n);
}

/// n ones.
@each(T NAME REP ONE: vector ones_vector rep_vector 1, row_vector ones_row_vector rep_row_vector 1,
                      array[] real ones_array rep_array 1.0, array[] int ones_int_array rep_array 1)
T NAME(int n) {
  return REP(ONE, n);
}

/// n integers that are 0, except for a 1 at position k.
array[] int one_hot_int_array(int n, int k) {
  check_bounded(k, 1, n);
  array[n] int x;
  for (i in 1:n) x[i] = i == k;
  return x;
}

/// n reals that are 0, except for a 1 at position k.
array[] real one_hot_array(int n, int k) {
  return one_hot_int_array(n, k);
}

/// The unit vector of size n along axis k.
vector one_hot_vector(int n, int k) {
  return to_vector(one_hot_array(n, k));
}

/// The unit row vector of size n along axis k.
row_vector one_hot_row_vector(int n, int k) {
  return one_hot_vector(n, k)';
}

/// n evenly spaced values from low to high; just high if n is 1.
vector linspaced_vector(int n, data real low, data real high) {
  check_finite(low);
  check_finite(high);
  check_greater_or_equal(high, low);
  vector[n] x;
  for (i in 1:n) x[i] = i == n ? high : low + (i - 1) * ((high - low) / (n - 1));
  return x;
}

/// As linspaced_vector, in a row.
row_vector linspaced_row_vector(int n, data real low, data real high) {
  return linspaced_vector(n, low, high)';
}

/// As linspaced_vector, in an array.
array[] real linspaced_array(int n, data real low, data real high) {
  return to_array_1d(linspaced_vector(n, low, high));
}

/// n integers from low, in the widest equal steps that stay within high; repeated equally if too few fit.
array[] int linspaced_int_array(int n, int low, int high) {
  check_greater_or_equal(high, low);
  int span = high - low;
  array[n] int x;
  for (i in 1:n) {
    x[i] = n == 1 ? high
         : n > span + 1 ? low + (i - 1) %/% ((n + span) %/% (span + 1))
         : low + (i - 1) * (span %/% (n - 1));
  }
  return x;
}

/// The simplex of n equal elements.
vector uniform_simplex(int n) {
  check_positive(n);
  return rep_vector(1.0 / n, n);
}

/// The square matrix with x on its diagonal and zeros elsewhere.
matrix diag_matrix(vector x) {
  matrix[rows(x), rows(x)] A = rep_matrix(0, rows(x), rows(x));
  for (i in 1:rows(x)) A[i, i] = x[i];
  return A;
}

/// The n by n identity matrix.
matrix identity_matrix(int n) {
  return diag_matrix(rep_vector(1, n));
}
