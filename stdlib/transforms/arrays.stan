// The transforms of vectors and matrices, applied to each member of an array. The definitions differ in how
// the size of a result follows from the size of a member.

@each(MAP GAIN: ordered_constrain 0, ordered_jacobian 0, ordered_unconstrain 0,
                positive_ordered_constrain 0, positive_ordered_jacobian 0, positive_ordered_unconstrain 0,
                unit_vector_constrain 0, unit_vector_jacobian 0, unit_vector_unconstrain 0,
                simplex_constrain 1, simplex_jacobian 1, simplex_unconstrain -1,
                sum_to_zero_constrain 1, sum_to_zero_jacobian 1, sum_to_zero_unconstrain -1)
@each(RANK OUTER: [] [d[1]], [,] [d[1],d[2]], [,,] [d[1],d[2],d[3]], [,,,] [d[1],d[2],d[3],d[4]],
                  [,,,,] [d[1],d[2],d[3],d[4],d[5]], [,,,,,] [d[1],d[2],d[3],d[4],d[5],d[6]],
                  [,,,,,,] [d[1],d[2],d[3],d[4],d[5],d[6],d[7]])
array RANK vector MAP(array RANK vector x) {
  array[size(dims(x))] int d = dims(x);
  array OUTER vector[max(d[size(d)] + GAIN, 0)] mapped;
  for (i in 1:size(x)) mapped[i] = MAP(x[i]);
  return mapped;
}

@each(MAP ROWS COLS: sum_to_zero_constrain 1 1, sum_to_zero_jacobian 1 1, sum_to_zero_unconstrain -1 -1,
                     stochastic_column_constrain 1 0, stochastic_column_jacobian 1 0,
                     stochastic_column_unconstrain -1 0, stochastic_row_constrain 0 1,
                     stochastic_row_jacobian 0 1, stochastic_row_unconstrain 0 -1)
@each(RANK OUTER: [] [d[1]], [,] [d[1],d[2]], [,,] [d[1],d[2],d[3]], [,,,] [d[1],d[2],d[3],d[4]],
                  [,,,,] [d[1],d[2],d[3],d[4],d[5]], [,,,,,] [d[1],d[2],d[3],d[4],d[5],d[6]],
                  [,,,,,,] [d[1],d[2],d[3],d[4],d[5],d[6],d[7]])
array RANK matrix MAP(array RANK matrix x) {
  array[size(dims(x))] int d = dims(x);
  array OUTER matrix[max(d[size(d) - 1] + ROWS, 0), max(d[size(d)] + COLS, 0)] mapped;
  for (i in 1:size(x)) mapped[i] = MAP(x[i]);
  return mapped;
}

@each(MAP: cholesky_factor_corr_constrain, cholesky_factor_corr_jacobian, corr_matrix_constrain,
           corr_matrix_jacobian, cov_matrix_constrain, cov_matrix_jacobian)
@each(RANK OUTER: [] [d[1]], [,] [d[1],d[2]], [,,] [d[1],d[2],d[3]], [,,,] [d[1],d[2],d[3],d[4]],
                  [,,,,] [d[1],d[2],d[3],d[4],d[5]], [,,,,,] [d[1],d[2],d[3],d[4],d[5],d[6]],
                  [,,,,,,] [d[1],d[2],d[3],d[4],d[5],d[6],d[7]])
array RANK matrix MAP(array RANK vector x, int K) {
  array[size(dims(x))] int d = dims(x);
  array OUTER matrix[K, K] mapped;
  for (i in 1:size(x)) mapped[i] = MAP(x[i], K);
  return mapped;
}

@each(MAP: cholesky_factor_cov_constrain, cholesky_factor_cov_jacobian)
@each(RANK OUTER: [] [d[1]], [,] [d[1],d[2]], [,,] [d[1],d[2],d[3]], [,,,] [d[1],d[2],d[3],d[4]],
                  [,,,,] [d[1],d[2],d[3],d[4],d[5]], [,,,,,] [d[1],d[2],d[3],d[4],d[5],d[6]],
                  [,,,,,,] [d[1],d[2],d[3],d[4],d[5],d[6],d[7]])
array RANK matrix MAP(array RANK vector x, int M, int N) {
  array[size(dims(x))] int d = dims(x);
  array OUTER matrix[M, N] mapped;
  for (i in 1:size(x)) mapped[i] = MAP(x[i], M, N);
  return mapped;
}

@each(MAP FIXED: cholesky_factor_corr_unconstrain 1, corr_matrix_unconstrain 1,
                 cholesky_factor_cov_unconstrain 0, cov_matrix_unconstrain 0)
@each(RANK OUTER: [] [d[1]], [,] [d[1],d[2]], [,,] [d[1],d[2],d[3]], [,,,] [d[1],d[2],d[3],d[4]],
                  [,,,,] [d[1],d[2],d[3],d[4],d[5]], [,,,,,] [d[1],d[2],d[3],d[4],d[5],d[6]],
                  [,,,,,,] [d[1],d[2],d[3],d[4],d[5],d[6],d[7]])
array RANK vector MAP(array RANK matrix x) {
  array[size(dims(x))] int d = dims(x);
  array OUTER vector[trapezoid_size(d[size(d) - 1] - FIXED, d[size(d)])] mapped;
  for (i in 1:size(x)) mapped[i] = MAP(x[i]);
  return mapped;
}
