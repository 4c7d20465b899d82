// The mass between the two bounds of a truncation, for compiler/lower/truncation.cpp. It is normally a
// difference of two cdfs, which underflows in the upper tail and cancels on a narrow interval.

// Returns 1 if the complementary cdfs should replace the cdfs, given the log cdf at the lower bound.
@internal
int is_upper_tail(real lower_lcdf) {
  return lower_lcdf > -1e-4;
}

// Returns 1 if log_diff_exp(minuend, subtrahend) loses more than five digits.
@internal
int is_narrow_interval(real minuend, real subtrahend) {
  real difference = minuend - subtrahend;
  return difference < -1e-5 * subtrahend && difference < 1e-2;
}

// The library's log cdfs keep their relative accuracy near 0 until they underflow; a model's own may not.
@internal
int is_cdf_difference_inaccurate(real upper_lcdf, real lower_lcdf, int is_library_cdf) {
  return is_unlikely((is_library_cdf ? lower_lcdf > -1e-200 : is_upper_tail(lower_lcdf))
                     || is_narrow_interval(upper_lcdf, lower_lcdf));
}

// Returns log_integral if it matches log_diff_exp(minuend, subtrahend) within the rounding error of the
// latter. A mismatch means that the density is unnormalized or that the quadrature rule does not resolve it.
@internal
real select_interval_mass(real log_integral, real minuend, real subtrahend) {
  real mismatch = exp(log_integral - minuend) - one_minus_exp(subtrahend - minuend);
  return abs(mismatch) < -1e-11 * subtrahend ? log_integral : log_diff_exp(minuend, subtrahend);
}

// The rule for a density is two-point Gauss quadrature on each of eight panels. Indices start at 0.

@internal
int count_interval_nodes(real low, real high) {
  return 16;
}

@internal
real get_interval_node(real low, real high, int index) {
  real offset = (index % 2 == 0 ? -0.5 : 0.5) / sqrt(3);
  return low + (high - low) * (index %/% 2 + 0.5 + offset) / 8;
}

@internal
real log_interval_weight(real low, real high) {
  return log((high - low) / count_interval_nodes(low, high));
}

// The rule for a mass function is the sum over (low + 1):high, or no nodes if that is too long.

@internal
int count_interval_nodes(int low, int high) {
  return high - low <= 100000 ? high - low : 0;
}

@internal
int get_interval_node(int low, int high, int index) {
  return low + 1 + index;
}

@internal
real log_interval_weight(int low, int high) {
  return 0;
}
