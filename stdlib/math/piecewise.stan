// Signs, comparisons and rounding.

/// The absolute value.
@elementwise
int abs(int x) {
  return x < 0 ? -x : x;
}

@elementwise
real abs(real x) {
  return ir_abs(x);
}

/// The smaller of two ints.
int min(int x, int y) {
  return x < y ? x : y;
}

/// The larger of two ints.
int max(int x, int y) {
  return x > y ? x : y;
}

/// The smaller argument, or the other if one is NaN.
@elementwise
real fmin(real x, real y) {
  return x < y || is_nan(y) ? x : y;
}

/// The larger argument, or the other if one is NaN.
@elementwise
real fmax(real x, real y) {
  return x > y || is_nan(y) ? x : y;
}

/// x - y if that is positive, else 0.
@elementwise
real fdim(real x, real y) {
  return x <= y ? 0.0 : x - y;
}

/// 0 if x is negative, else 1.
real step(real x) {
  return x < 0 ? 0.0 : 1.0;
}

/// 1 if x is positive, else 0.
@each(T: int, real)
int int_step(T x) {
  return x > 0;
}

/// 1 if x is NaN, else 0.
int is_nan(real x) {
  return x != x;
}

/// 1 if x is infinite, else 0.
int is_inf(real x) {
  return ir_abs(x) == positive_infinity();
}

/// The largest whole number that is not above x.
@elementwise
real floor(real x) {
  return ir_floor(x);
}

/// The smallest whole number that is not below x.
@elementwise
real ceil(real x) {
  return -ir_floor(-x);
}

/// x without its fraction.
@elementwise
real trunc(real x) {
  return x < 0 ? ceil(x) : floor(x);
}

/// The nearest whole number, with halves going away from zero.
@elementwise
real round(real x) {
  real whole = trunc(x);
  return whole + trunc(is_inf(x) ? 0.0 : 2 * (x - whole));
}

/// x without its fraction, as an int.
@elementwise
int to_int(int x) {
  return x;
}

@elementwise
int to_int(data real x) {
  require(ir_abs(x) < 9223372036854775808.0, x, "within the range of an int");
  return ir_to_int(x);
}

@primitive
real c_fmod(real x, real y);

/// The remainder of x / y, which has the sign of x.
@elementwise
real fmod(real x, real y) {
  real remainder = c_fmod(x, y);
  return with_partials(remainder, x, 1.0, y, round((remainder - x) / y));
}
