// Sums of exponentials.

// What to subtract so that no exponential overflows. It cancels, so it needs no derivative.
@internal
@each(T: vector, row_vector, matrix, array[] real)
real exp_shift(T x) {
  real largest = max(frozen(x));
  return ir_abs(largest) < positive_infinity() ? largest : 0;
}

/// log(sum(exp(x))), without overflow.
@each(T: vector, row_vector, matrix, array[] real)
real log_sum_exp(T x) {
  real shift = exp_shift(x);
  real total = 0;
  for (element in x) total += exp(element - shift);
  return shift + log(total);
}

@internal
tuple(vector, real) softmax_and_log_sum(vector x) {
  real shift = exp_shift(x);
  vector[rows(x)] weights = exp(x - shift);
  real total = sum(weights);
  return (weights * (1 / total), shift + log(total));
}

/// exp(x) / sum(exp(x)), without overflow.
vector softmax(vector x) {
  return softmax_and_log_sum(x).1;
}

/// The logarithm of softmax(x), without underflow.
vector log_softmax(vector x) {
  check_not_empty(x);
  return x - log_sum_exp(x);
}

// Returns exp(x), limited so that products with a zero weight and their derivatives stay finite.
@internal
real capped_exp(real x) {
  return exp(x > 600 ? 600.0 : x);
}

// Returns log(sum(weights .* exp(log_values))) for nonnegative weights. The sum is linear in the weights, so
// it has a derivative in a weight of zero.
@internal
real log_weighted_sum_exp(vector weights, vector log_values) {
  real largest = negative_infinity();
  for (k in 1:rows(weights)) {
    largest = weights[k] > 0 && log_values[k] > largest ? frozen(log_values[k]) : largest;
  }
  real shift = finite_or_zero(largest);
  real total = 0;
  for (k in 1:rows(weights)) total += weights[k] * capped_exp(log_values[k] - shift);
  return largest + log(total);
}

/// The log density of a mixture with weights theta; for an array of vectors, summed over the array.
@each(V: vector, row_vector, array[] real)
@each(W: vector, row_vector, array[] real)
real log_mix(V theta, W log_densities) {
  check_size(log_densities, size(theta));
  check_all_probabilities(theta);
  check_all_not_nan(log_densities);
  return log_weighted_sum_exp(to_vector(theta), to_vector(log_densities));
}

@each(V: vector, row_vector, array[] real)
@each(W: vector, row_vector)
real log_mix(V theta, array[] W log_densities) {
  real total = 0;
  for (n in 1:size(log_densities)) total += log_mix(theta, log_densities[n]);
  return total;
}
