// Domain checks on scalars. Each rejects the point, and NaN fails them all. They use bare comparisons, so
// that the compiler can decide them from the range of the argument.

@internal
void check_not_nan(real x) {
  require(x == x, x, "a number");
}

@internal
void check_finite(real x) {
  require(ir_abs(x) < positive_infinity(), x, "finite");
}

@internal
@each(T: int, real)
void check_positive(T x) {
  require(x > 0, x, "positive");
}

@internal
void check_positive_finite(real x) {
  require(x > 0 && x < positive_infinity(), x, "positive and finite");
}

@internal
@each(T: int, real)
void check_nonnegative(T x) {
  require(x >= 0, x, "nonnegative");
}

@internal
void check_nonnegative_finite(real x) {
  require(x >= 0 && x < positive_infinity(), x, "nonnegative and finite");
}

@internal
void check_probability(real x) {
  require(x >= 0 && x <= 1, x, "between 0 and 1");
}

@internal
@each(T: int, real)
void check_bounded(T x, T low, T high) {
  require(x >= low && x <= high, x, "between ", low, " and ", high);
}

@internal
@each(T: int, real)
void check_greater(T x, T low) {
  require(x > low, x, "greater than ", low);
}

@internal
@each(T: int, real)
void check_greater_or_equal(T x, T low) {
  require(x >= low, x, "at least ", low);
}

@internal
@each(T: int, real)
void check_less(T x, T high) {
  require(x < high, x, "less than ", high);
}

@internal
@each(T: int, real)
void check_less_or_equal(T x, T high) {
  require(x <= high, x, "at most ", high);
}

// For the functions that pass a NaN on instead of rejecting it.
@internal
void check_bounded_or_nan(real x, real low, real high) {
  require(!(x < low || x > high), x, "between ", low, " and ", high);
}

@internal
void check_at_least_or_nan(real x, real low) {
  require(!(x < low), x, "at least ", low);
}

@internal
void check_at_most_or_nan(real x, real high) {
  require(!(x > high), x, "at most ", high);
}
