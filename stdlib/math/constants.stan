/// The ratio of a circle's circumference to its diameter.
real pi() {
  return 3.141592653589793;
}

/// The base of the natural logarithm.
real e() {
  return 2.718281828459045;
}

/// The square root of 2.
real sqrt2() {
  return 1.4142135623730951;
}

/// The distance from 1 to the next larger real.
real machine_precision() {
  return 2.220446049250313e-16;
}

/// Positive infinity.
real positive_infinity() {
  return 1.0 / 0.0;
}

/// Negative infinity.
real negative_infinity() {
  return -1.0 / 0.0;
}

/// A quiet NaN.
real not_a_number() {
  return 0.0 / 0.0;
}

@internal
real log_sqrt_two_pi() {
  return 0.9189385332046728;
}
