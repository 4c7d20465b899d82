// The gamma function and its relatives.

@primitive
real c_tgamma(real x);

@primitive
real c_lgamma(real x);

@primitive
real c_digamma(real x);

@primitive
real c_polygamma(real n, real x);

/// The gamma function.
@elementwise
real tgamma(real x) {
  return with_partials(c_tgamma(x), x, tgamma(x) * digamma(x));
}

/// The logarithm of the absolute value of the gamma function.
@elementwise
real lgamma(real x) {
  return with_partials(c_lgamma(x), x, digamma(x));
}

/// The derivative of lgamma.
@elementwise
real digamma(real x) {
  return with_partials(c_digamma(x), x, trigamma(x));
}

/// The second derivative of lgamma.
@elementwise
real trigamma(real x) {
  return polygamma(1, x);
}

@internal
real polygamma(int n, real x) {
  return with_partials(c_polygamma(n, x), x, polygamma(n + 1, x));
}

/// The logarithm of the multivariate gamma function in k dimensions.
@elementwise
real lmgamma(int k, real x) {
  check_less_or_equal(k, 1000000);
  real total = 0.25 * k * (k - 1) * log(pi());
  for (j in 1:k) {
    total += lgamma(x + 0.5 * (1 - j));
  }
  return total;
}

// Returns lgamma(x) minus Stirling's formula, for x above 1000.
@internal
real stirling_remainder(real x) {
  real reciprocal = inv(x);
  return reciprocal * (1.0 / 12 - square(reciprocal) * (1.0 / 360));
}

// lgamma(x + n) - lgamma(x). For large x those cancel, so Stirling's series for them is subtracted instead.
@internal
real lgamma_step(real x, real n) {
  real top = x + n;
  if (x > 1e3 && top > 1e3) {
    return n * (log(top) - 1) + (x - 0.5) * ir_log1p(n / x)
           + (stirling_remainder(top) - stirling_remainder(x));
  }
  return lgamma(top) - lgamma(x);
}

// lgamma_step with relative accuracy for a tiny n too, by two-point Gauss quadrature of digamma.
@internal
real lgamma_any_step(real x, real n) {
  if (is_unlikely(n != 0 && abs(n) < 1e-3 && abs(n) < 1e-3 * x)) {
    real offset = 0.5 / sqrt(3);
    return 0.5 * n * (digamma(x + (0.5 - offset) * n) + digamma(x + (0.5 + offset) * n));
  }
  return lgamma_step(x, n);
}

/// lgamma(x + n) - lgamma(x).
@elementwise
real log_rising_factorial(real x, real n) {
  require(!(x <= 0), x, "positive");
  return lgamma_any_step(x, n);
}

/// lgamma(x + 1) - lgamma(x + 1 - n).
@elementwise
real log_falling_factorial(real x, real n) {
  require(!(x <= 0), x, "positive");
  return -lgamma_any_step(x + 1, -n);
}

// The product of n factors that start at x and move by `stride`.
@internal
real stepped_product(real x, int n, int stride) {
  check_not_nan(x);
  check_nonnegative(n);
  // Any 400 such factors overflow, unless one is zero. Only the signs of the others then matter.
  real product = 1;
  for (k in 1:min(n, 400)) {
    product *= x + stride * (k - 1);
  }
  if (n <= 400 && abs(product) < positive_infinity()) {
    return product;
  }
  real lowest = stride > 0 ? x : x - (n - 1);
  real negatives = fmin(fmax(ceil(-lowest), 0), n);
  int has_zero = x == floor(x) && lowest <= 0 && negatives < n;
  return has_zero ? 0.0 : floor(0.5 * negatives) == 0.5 * negatives ? positive_infinity() : negative_infinity();
}

@internal
int stepped_product(int x, int n, int stride) {
  real estimate = stepped_product(1.0 * x, n, stride);
  require(abs(estimate) < 9e18, n, "small enough for the result to fit an int");
  int product = estimate != 0;
  for (k in 1:(estimate != 0 ? n : 0)) {
    product *= x + stride * (k - 1);
  }
  return product;
}

/// x (x + 1) ... (x + n - 1).
@elementwise
@each(T: int, real)
T rising_factorial(T x, int n) {
  return stepped_product(x, n, 1);
}

/// x (x - 1) ... (x - n + 1).
@elementwise
@each(T: int, real)
T falling_factorial(T x, int n) {
  return stepped_product(x, n, -1);
}

// The logarithm of the absolute value of the beta function.
@internal
real log_abs_beta(real a, real b) {
  real smaller = a < b ? a : b;
  return lgamma(smaller) - lgamma_step(a < b ? b : a, smaller);
}

/// The logarithm of the beta function.
@elementwise
real lbeta(real a, real b) {
  check_at_least_or_nan(a, 0);
  check_at_least_or_nan(b, 0);
  return is_inf(a + b) ? negative_infinity() : log_abs_beta(a, b);
}

/// The beta function.
@elementwise
real beta(real a, real b) {
  return gamma_sign(a) * gamma_sign(b) * gamma_sign(a + b) * exp(log_abs_beta(a, b));
}

@internal
real gamma_sign(real x) {
  return x < 0 && floor(0.5 * x) != 0.5 * floor(x) ? -1.0 : 1.0;
}

// lchoose without its checks.
@internal
real log_binomial(real n, real k) {
  real fewer = k < n - k ? k : n - k;
  return lgamma_step(n - fewer + 1, fewer) - lgamma(fewer + 1);
}

/// The logarithm of the binomial coefficient, for real arguments too.
@elementwise
real lchoose(real n, real k) {
  check_at_least_or_nan(n, -1);
  check_bounded_or_nan(k, -1, n + 1);
  return n == -1 && k == 0 ? 0.0 : log_binomial(n, k);
}

/// The number of ways to choose k of n things.
@elementwise
int choose(int n, int k) {
  check_nonnegative(n);
  check_nonnegative(k);
  if (k > n) {
    return 0;
  }
  require(log_binomial(n, k) < 43.6, n, "small enough for the result to fit an int");
  int ways = 1;
  for (i in 1:min(k, n - k)) {
    // ways * (n - i + 1) / i, in two parts that cannot overflow.
    ways = (ways %/% i) * (n - i + 1) + ((ways % i) * (n - i + 1)) %/% i;
  }
  return ways;
}
