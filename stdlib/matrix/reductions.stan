// From a container to one number.

/// The sum of the elements; 0 if there are none.
@each(R T: real vector, real row_vector, real matrix, real array[] real, int array[] int)
R sum(T x) {
  R total = 0;
  for (element in x) total += element;
  return total;
}

/// The product of the elements; 1 if there are none.
@each(R T: real vector, real row_vector, real matrix, real array[] real, int array[] int)
R prod(T x) {
  R total = 1;
  for (element in x) total *= element;
  return total;
}

/// The largest element; minus infinity if there are no reals.
@each(T: vector, row_vector, matrix, array[] real)
real max(T x) {
  real best = negative_infinity();
  for (element in x) best = element > best ? element : best;
  return best;
}

int max(array[] int x) {
  check_not_empty(x);
  int best = x[1];
  for (element in x) best = element > best ? element : best;
  return best;
}

/// The smallest element; infinity if there are no reals.
@each(T: vector, row_vector, matrix, array[] real)
real min(T x) {
  real best = positive_infinity();
  for (element in x) best = element < best ? element : best;
  return best;
}

int min(array[] int x) {
  check_not_empty(x);
  int best = x[1];
  for (element in x) best = element < best ? element : best;
  return best;
}

/// The mean of the elements.
@each(T: vector, row_vector, matrix, array[] real)
real mean(T x) {
  check_not_empty(x);
  return sum(x) / num_elements(x);
}

/// The sample variance of the elements, with the divisor n - 1; 0 for one element.
@each(T: vector, row_vector, matrix, array[] real)
real variance(T x) {
  real centre = mean(x);
  real total = 0;
  for (element in x) total += square(element - centre);
  return num_elements(x) > 1 ? total / (num_elements(x) - 1) : 0;
}

/// The square root of the sample variance.
@each(T: vector, row_vector, matrix, array[] real)
real sd(T x) {
  return sqrt(variance(x));
}

/// The sum of the products of matching elements.
@each(V W: vector vector, vector row_vector, row_vector vector, row_vector row_vector,
           array[] real array[] real)
real dot_product(V x, W y) {
  check_size(y, size(x));
  real total = 0;
  for (i in 1:size(x)) total += x[i] * y[i];
  return total;
}

/// The sum of the squared elements.
@each(V: vector, row_vector)
real dot_self(V x) {
  return sum(square(x));
}

/// The sum of the absolute values.
@each(T: vector, row_vector, array[] real)
real norm1(T x) {
  return sum(abs(x));
}

/// The Euclidean length.
@each(T: vector, row_vector, array[] real)
real norm2(T x) {
  return sqrt(sum(square(x)));
}

/// The square of the Euclidean distance.
@each(V: vector, row_vector)
@each(W: vector, row_vector)
real squared_distance(V x, W y) {
  check_size(y, size(x));
  real total = 0;
  for (i in 1:size(x)) total += square(x[i] - y[i]);
  return total;
}

real squared_distance(real x, real y) {
  return square(x - y);
}

/// The Euclidean distance.
@each(V: vector, row_vector)
@each(W: vector, row_vector)
real distance(V x, W y) {
  return sqrt(squared_distance(x, y));
}

/// The sum of the diagonal.
real trace(matrix A) {
  return sum(diagonal(A));
}

/// The running totals.
@each(T: vector, row_vector)
T cumulative_sum(T x) {
  T[size(x)] totals = x;
  for (i in 2:size(x)) totals[i] += totals[i - 1];
  return totals;
}

@each(R: int, real)
array[] R cumulative_sum(array[] R x) {
  array[size(x)] R totals = x;
  for (i in 2:size(x)) totals[i] += totals[i - 1];
  return totals;
}
