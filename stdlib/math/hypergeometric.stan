// Hypergeometric series.

@primitive
real c_gauss_series(real a, real b, real c, real z, real path);

/// The hypergeometric function 1F0, for z strictly between -1 and 1.
real hypergeometric_1F0(real a, real z) {
  require(abs(z) < 1, z, "strictly between -1 and 1");
  return exp(-a * ir_log1p(-z));
}

@internal
real gauss_series(real a, real b, real c, real z, int path) {
  return with_partials(c_gauss_series(a, b, c, z, path),
                       a, gauss_series(a, b, c, z, 10 * path + 1), b, gauss_series(a, b, c, z, 10 * path + 2),
                       c, gauss_series(a, b, c, z, 10 * path + 3), z, gauss_series(a, b, c, z, 10 * path + 4));
}

/// Gauss's hypergeometric function 2F1.
real hypergeometric_2F1(real a, real b, real c, real z) {
  check_finite(a);
  check_finite(b);
  check_finite(c);
  check_finite(z);
  real total = gauss_series(a, b, c, z, 0);
  require(!is_nan(total), z, "a point where the series converges and keeps its digits");
  return total;
}

// Returns the sum of the first term_count terms of pFq if position is 0, and otherwise its derivative in that
// element of the concatenation of a and b.
@kernel
real generalized_series(vector a, vector b, real z, real term_count, int position);

// Returns the first k >= 0 at which an element of offsets + k is zero, or infinity.
@internal
real find_first_zero(vector offsets) {
  real index = positive_infinity();
  for (x in frozen(offsets)) index = x <= 0 && x == floor(x) ? fmin(index, -x) : index;
  return index;
}

// Returns the derivative of pFq in z, or 0 where that is infinite. The arguments must be frozen.
@internal
real generalized_series_slope(vector a, vector b, real z, real term_count) {
  int diverges = z == 1 && size(a) == size(b) + 1 && sum(b) - sum(a) <= 1 && is_inf(find_first_zero(a));
  if (diverges || prod(a) == 0) return 0;
  return prod(a) / prod(b) * generalized_series(a + 1, b + 1, z, term_count - 1, 0);
}

@internal
real generalized_series_tangent(vector a, vector b, real z, real term_count) {
  real total = is_data(z) ? 0.0 : generalized_series_slope(frozen(a), frozen(b), frozen(z), term_count) * z;
  vector[size(a) + size(b)] arguments = append_row(a, b);
  for (position in (is_data(a) ? size(a) + 1 : 1):(is_data(b) ? size(a) : size(arguments))) {
    total += generalized_series(frozen(a), frozen(b), frozen(z), term_count, position) * arguments[position];
  }
  return total;
}

@internal
real hypergeometric_series(vector a, vector b, real z) {
  int is_balanced = size(a) == size(b) + 1;
  int converges = size(a) <= size(b) || z == 0
                  || (is_balanced && (abs(z) < 1 || (abs(z) == 1 && sum(b) > sum(a))));
  real degree = find_first_zero(a);
  real pole = find_first_zero(b);
  require(converges || degree < positive_infinity(), z, "a point where the series converges");
  require(degree <= pole, -pole, "absent from the denominator parameters");
  // The derivatives of a polynomial in its parameters have further terms, where those exist and converge.
  real term_count = converges && is_inf(pole) ? positive_infinity() : degree + 1;
  real total = generalized_series(frozen(a), frozen(b), frozen(z), term_count, 0);
  require(!is_nan(total), z, "a point where the series converges and keeps its digits");
  return with_tangent(total, generalized_series_tangent(a, b, z, term_count));
}

/// The generalized hypergeometric function with numerator parameters a and denominator parameters b.
@each(V: vector, row_vector, array[] real)
@each(W: vector, row_vector, array[] real)
real hypergeometric_pFq(V a, W b, real z) {
  check_finite(z);
  for (x in a) {
    check_finite(x);
  }
  for (x in b) {
    check_finite(x);
  }
  return hypergeometric_series(to_vector(a), to_vector(b), z);
}

/// The hypergeometric function 3F2.
@each(V: vector, row_vector, array[] real)
@each(W: vector, row_vector, array[] real)
real hypergeometric_3F2(V a, W b, real z) {
  require_size(size(a) == 3 && size(b) == 2, "hypergeometric_3F2 needs 3 and 2 parameters, not ", size(a),
               " and ", size(b));
  return hypergeometric_pFq(a, b, z);
}
