// Ordered vectors and unit vectors.

/// An increasing vector that starts at y[1] and rises by exp(y[i]).
vector ordered_constrain(vector y) {
  vector[rows(y)] x;
  if (rows(y) > 0) x[1] = y[1];
  for (i in 2:rows(y)) x[i] = x[i - 1] + exp(y[i]);
  return x;
}

/// As ordered_constrain, and adds the log Jacobian.
vector ordered_jacobian(vector y) {
  for (i in 2:rows(y)) jacobian += y[i];
  return ordered_constrain(y);
}

/// The inverse of ordered_constrain.
vector ordered_unconstrain(vector x) {
  check_ordered(x);
  vector[rows(x)] y = x;
  for (i in 2:rows(x)) y[i] = log(x[i] - x[i - 1]);
  return y;
}

/// An increasing positive vector that rises from 0 by exp(y[i]).
vector positive_ordered_constrain(vector y) {
  return cumulative_sum(exp(y));
}

/// As positive_ordered_constrain, and adds the log Jacobian.
vector positive_ordered_jacobian(vector y) {
  jacobian += sum(y);
  return positive_ordered_constrain(y);
}

/// The inverse of positive_ordered_constrain.
vector positive_ordered_unconstrain(vector x) {
  check_positive_ordered(x);
  vector[rows(x)] y = ordered_unconstrain(x);
  if (rows(x) > 0) y[1] = log(x[1]);
  return y;
}

/// y divided by its length.
vector unit_vector_constrain(vector y) {
  check_not_empty(y);
  real length = norm2(y);
  require(length > 0 && length < positive_infinity(), y, "of positive and finite length, but has length ",
          length);
  return y / length;
}

/// As unit_vector_constrain, and gives y a standard normal density, since its length is otherwise free.
vector unit_vector_jacobian(vector y) {
  jacobian += -0.5 * dot_self(y);
  return unit_vector_constrain(y);
}

/// A point that unit_vector_constrain maps to x.
vector unit_vector_unconstrain(vector x) {
  check_unit_vector(x);
  return x;
}
