// Sorting and order statistics. Equal elements keep their order.

@kernel(order)
void order_reals(array[] int order, vector keys, int descending);

@kernel(order)
void order_integers(array[] int order, array[] int keys, int descending);

@internal
@each(T: vector, row_vector, array[] real)
array[] int sorting_order(T x, int descending) {
  check_all_not_nan(x);
  array[size(x)] int order;
  order_reals(order, to_vector(frozen(x)), descending);
  return order;
}

@internal
array[] int sorting_order(array[] int x, int descending) {
  array[size(x)] int order;
  order_integers(order, x, descending);
  return order;
}

/// The indices of the elements, from the smallest to the largest.
@each(T: vector, row_vector, array[] int, array[] real)
array[] int sort_indices_asc(T x) {
  return sorting_order(x, 0);
}

/// The indices of the elements, from the largest to the smallest.
@each(T: vector, row_vector, array[] int, array[] real)
array[] int sort_indices_desc(T x) {
  return sorting_order(x, 1);
}

/// The elements in ascending order.
@each(T: vector, row_vector, array[] int, array[] real)
T sort_asc(T x) {
  return x[sort_indices_asc(x)];
}

/// The elements in descending order.
@each(T: vector, row_vector, array[] int, array[] real)
T sort_desc(T x) {
  return x[sort_indices_desc(x)];
}

/// The number of elements that are less than x[i].
@each(T: vector, row_vector, array[] int, array[] real)
int rank(T x, int i) {
  check_index(i, size(x));
  int count = 0;
  for (element in x) count += element < x[i];
  return count;
}

/// Sample quantiles, by linear interpolation between order statistics (type 7 of Hyndman and Fan).
@each(T: vector, row_vector, array[] real)
array[] real quantile(data T x, data array[] real p) {
  check_not_empty(x);
  check_all_probabilities(p);
  vector[size(x)] sorted = to_vector(sort_asc(x));
  array[size(p)] real quantiles;
  for (k in 1:size(p)) {
    real position = (size(x) - 1) * p[k];
    int below = ir_to_int(position);
    real weight = position - below;
    quantiles[k] = (1 - weight) * sorted[below + 1] + (weight > 0 ? weight * sorted[below + 2] : 0);
  }
  return quantiles;
}

@each(T: vector, row_vector, array[] real)
real quantile(data T x, data real p) {
  return quantile(x, {p})[1];
}
