// Checks of sizes and indices, which end the run, and of every element's domain, which reject the point.

@internal
@each(T: vector, row_vector, matrix, array[] real, array[] int)
void check_not_empty(T x) {
  require_size(num_elements(x) > 0, "the argument must have at least one element, but has ", num_elements(x));
}

@internal
@each(T: vector, row_vector, array[] real, array[] int)
void check_size(T x, int expected) {
  require_size(size(x) == expected, "sizes must match, but ", size(x), " elements were given where ",
               expected, " are needed");
}

@internal
void check_shape(matrix A, int M, int N) {
  require_size(rows(A) == M && cols(A) == N, "sizes must match, but a ", rows(A), " by ", cols(A),
               " matrix was given where ", M, " by ", N, " is needed");
}

@internal
void check_square(matrix A) {
  require_size(rows(A) == cols(A), "the matrix must be square, but is ", rows(A), " by ", cols(A));
}

@internal
void check_tall(int M, int N) {
  require_size(M >= N, "a Cholesky factor cannot have more columns than rows, but is ", M, " by ", N);
}

@internal
void check_inner_sizes(int left_cols, int right_rows) {
  require_size(left_cols == right_rows, "sizes must match, but the left operand has ", left_cols,
               " columns and the right has ", right_rows, " rows");
}

@internal
void check_index(int i, int count) {
  require_size(i >= 1 && i <= count, "index ", i, " is out of range: it must be between 1 and ", count);
}

@internal
void check_count(int count) {
  require_size(count >= 0, "a size cannot be negative, but is ", count);
}

@internal
@each(ALL ONE: check_all_not_nan check_not_nan, check_all_finite check_finite,
               check_all_positive_finite check_positive_finite, check_all_probabilities check_probability)
@each(T: vector, row_vector, array[] real)
void ALL(T x) {
  for (i in 1:size(x)) ONE(x[i]);
}

@internal
void check_all_finite(real x) {
  check_finite(x);
}

@internal
void check_all_finite(matrix A) {
  for (j in 1:cols(A)) check_all_finite(A[:, j]);
}
