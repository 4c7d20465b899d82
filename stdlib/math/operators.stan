// The operators by name, on scalars.

/// The sum x + y.
@each(T: int, real)
T add(T x, T y) {
  return x + y;
}

/// The difference x - y.
@each(T: int, real)
T subtract(T x, T y) {
  return x - y;
}

/// The product x * y.
@each(T: int, real)
T multiply(T x, T y) {
  return x * y;
}

/// The quotient x / y, which for ints is truncated toward zero.
int divide(int x, int y) {
  return x %/% y;
}

real divide(real x, real y) {
  return x / y;
}

/// The elementwise product x .* y.
@each(T: int, real)
T elt_multiply(T x, T y) {
  return x * y;
}

/// The elementwise quotient x ./ y.
@each(T: int, real)
T elt_divide(T x, T y) {
  return divide(x, y);
}

/// The remainder x % y, which has the sign of x.
int modulus(int x, int y) {
  return x % y;
}

/// The negation -x.
@elementwise
@each(T: int, real)
T minus(T x) {
  return -x;
}

/// The argument, unchanged.
@each(T: int, real)
T plus(T x) {
  return x;
}

/// 1 if x is 0, else 0.
int logical_negation(int x) {
  return !x;
}

/// 1 if neither argument is 0, else 0.
int logical_and(int x, int y) {
  return x && y;
}

/// 0 if both arguments are 0, else 1.
int logical_or(int x, int y) {
  return x || y;
}

/// 1 if x == y, else 0.
@each(T: int, real)
int logical_eq(T x, T y) {
  return x == y;
}

/// 1 if x != y, else 0.
@each(T: int, real)
int logical_neq(T x, T y) {
  return x != y;
}

/// 1 if x < y, else 0.
@each(T: int, real)
int logical_lt(T x, T y) {
  return x < y;
}

/// 1 if x <= y, else 0.
@each(T: int, real)
int logical_lte(T x, T y) {
  return x <= y;
}

/// 1 if x > y, else 0.
@each(T: int, real)
int logical_gt(T x, T y) {
  return x > y;
}

/// 1 if x >= y, else 0.
@each(T: int, real)
int logical_gte(T x, T y) {
  return x >= y;
}
