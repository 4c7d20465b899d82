// Helpers that many densities share.

// Returns 1 if term(x) is dropped. Known while compiling.
@internal
int is_dropped(real x) {
  return is_data(x) && term(1.0) == 0;
}

// Returns x - term(x): x if that summand is dropped, and otherwise 0.
@internal
real dropped_term(real x) {
  return is_dropped(x) ? x : 0.0;
}

// A summand that is minus infinity outside the support.
@internal
real within(int inside) {
  return inside ? 0.0 : negative_infinity();
}

// For a summand whose infinity another summand overrules.
@internal
real finite_or_zero(real x) {
  return abs(x) < positive_infinity() ? x : 0.0;
}

@internal
int is_positive_finite(real x) {
  return x > 0 && x < positive_infinity();
}
