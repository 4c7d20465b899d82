// A multivariate density takes a vector, a row vector or an array of either, and repeats a lone one to match
// an array. These functions hide the difference.

// How many vectors x has, where a lone one counts as many as asked for.
@internal
@each(V: vector, row_vector)
int sample_count(V x, int if_lone) {
  return if_lone;
}

@internal
@each(V: vector, row_vector)
int sample_count(array[] V x, int if_lone) {
  return size(x);
}

@internal
@each(V: vector, row_vector)
vector sample_at(V x, int n) {
  return to_vector(x);
}

@internal
@each(V: vector, row_vector)
vector sample_at(array[] V x, int n) {
  return to_vector(x[n]);
}

@internal
@each(X: vector, row_vector, array[] vector, array[] row_vector)
@each(Y: vector, row_vector, array[] vector, array[] row_vector)
int pair_up(X x, Y y) {
  int N = sample_count(x, sample_count(y, 1));
  require_size(sample_count(y, N) == N, "sizes must match, but the arrays have ", N, " and ",
               sample_count(y, N), " vectors");
  return N;
}

@internal
@each(CHECK: check_all_not_nan, check_all_finite, check_all_positive_finite, check_simplex)
@each(V: vector, row_vector)
void CHECK(array[] V x) {
  for (n in 1:size(x)) CHECK(x[n]);
}

// y - mu, with a column of size K for each observation.
@internal
@each(Y: vector, row_vector, array[] vector, array[] row_vector)
@each(M: vector, row_vector, array[] vector, array[] row_vector)
matrix deviations(Y y, M mu, int K) {
  check_all_not_nan(y);
  check_all_finite(mu);
  matrix[K, pair_up(y, mu)] R;
  for (n in 1:cols(R)) {
    check_size(sample_at(y, n), K);
    check_size(sample_at(mu, n), K);
    R[:, n] = sample_at(y, n) - sample_at(mu, n);
  }
  return R;
}

@internal
void check_square_factor(matrix L) {
  check_square(L);
  check_cholesky_factor_cov(L);
}
