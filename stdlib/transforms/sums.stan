// Vectors and matrices with fixed sums. All rest on the Helmert basis of the vectors that sum to zero: its
// member n is (1, ..., 1, -n, 0, ..., 0) / sqrt(n (n + 1)), with n ones.

@internal
real helmert_scale(int n) {
  return 1 / ir_sqrt(n * (n + 1.0));
}

@internal
vector to_helmert(vector x) {
  vector[rows(x) - 1] y;
  real leading = 0;
  for (n in 1:rows(y)) {
    leading += x[n];
    y[n] = (leading - n * x[n + 1]) * helmert_scale(n);
  }
  return y;
}

/// An isometry onto the vectors one longer that sum to zero, or the matrices whose rows and columns do.
vector sum_to_zero_constrain(vector y) {
  vector[rows(y) + 1] x;
  real trailing = 0;
  for (k in 1:rows(y)) {
    int n = rows(y) + 1 - k;
    real weight = y[n] * helmert_scale(n);
    x[n + 1] = trailing - n * weight;
    trailing += weight;
  }
  x[1] = trailing;
  return x;
}

// For matrices Stan moves the first coordinate of the basis to the end.
matrix sum_to_zero_constrain(matrix y) {
  matrix[rows(y) + 1, cols(y) + 1] x;
  for (j in 1:cols(y)) x[:, j] = rotated(sum_to_zero_constrain(y[:, j]), 1);
  for (i in 1:rows(x)) x[i] = rotated(sum_to_zero_constrain(x[i, 1:cols(y)]'), 1)';
  return x;
}

@internal
vector rotated(vector x, int places) {
  return append_row(tail(x, rows(x) - places), head(x, places));
}

/// As sum_to_zero_constrain, whose log Jacobian is zero.
@each(T: vector, matrix)
T sum_to_zero_jacobian(T y) {
  return sum_to_zero_constrain(y);
}

/// The inverse of sum_to_zero_constrain.
vector sum_to_zero_unconstrain(vector x) {
  check_sum_to_zero(x);
  return to_helmert(x);
}

matrix sum_to_zero_unconstrain(matrix x) {
  check_sum_to_zero(x);
  matrix[rows(x) - 1, cols(x)] half;
  for (j in 1:cols(x)) half[:, j] = to_helmert(rotated(x[:, j], rows(x) - 1));
  matrix[rows(x) - 1, cols(x) - 1] y;
  for (i in 1:rows(y)) y[i] = to_helmert(rotated(half[i]', cols(x) - 1))';
  return y;
}

/// The softmax of sum_to_zero_constrain(y): a simplex that is one longer than y.
vector simplex_constrain(vector y) {
  return softmax(sum_to_zero_constrain(y));
}

/// As simplex_constrain, and adds the log Jacobian.
vector simplex_jacobian(vector y) {
  int K = rows(y) + 1;
  tuple(vector[K], real) normalized = softmax_and_log_sum(sum_to_zero_constrain(y));
  // The Jacobian is sqrt(K) times the product of the elements, whose logits sum to zero.
  jacobian += 0.5 * log(K) - K * normalized.2;
  return normalized.1;
}

/// The inverse of simplex_constrain.
vector simplex_unconstrain(vector x) {
  check_simplex(x);
  return to_helmert(log(x));
}

/// Maps each column to a simplex.
matrix stochastic_column_constrain(matrix y) {
  matrix[rows(y) + 1, cols(y)] x;
  for (j in 1:cols(y)) x[:, j] = simplex_constrain(y[:, j]);
  return x;
}

/// As stochastic_column_constrain, and adds the log Jacobian.
matrix stochastic_column_jacobian(matrix y) {
  matrix[rows(y) + 1, cols(y)] x;
  for (j in 1:cols(y)) x[:, j] = simplex_jacobian(y[:, j]);
  return x;
}

/// The inverse of stochastic_column_constrain.
matrix stochastic_column_unconstrain(matrix x) {
  check_not_empty(x);
  matrix[rows(x) - 1, cols(x)] y;
  for (j in 1:cols(x)) y[:, j] = simplex_unconstrain(x[:, j]);
  return y;
}

/// Maps each row to a simplex.
matrix stochastic_row_constrain(matrix y) {
  return stochastic_column_constrain(y')';
}

/// As stochastic_row_constrain, and adds the log Jacobian.
matrix stochastic_row_jacobian(matrix y) {
  return stochastic_column_jacobian(y')';
}

/// The inverse of stochastic_row_constrain.
matrix stochastic_row_unconstrain(matrix x) {
  return stochastic_column_unconstrain(x')';
}
