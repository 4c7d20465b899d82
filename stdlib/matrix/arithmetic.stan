// The element-wise operators on vectors and matrices, under their names.

@each(X Y: T T, T real, real T)
@each(T: vector, row_vector, matrix)
T add(X x, Y y) {
  return x + y;
}

@each(X Y: T T, T real, real T)
@each(T: vector, row_vector, matrix)
T subtract(X x, Y y) {
  return x - y;
}

@each(X Y: T real, real T)
@each(T: vector, row_vector, matrix)
T multiply(X x, Y y) {
  return x * y;
}

@each(X Y: T real, real T)
@each(T: vector, row_vector, matrix)
T divide(X x, Y y) {
  return x ./ y;
}

@each(X Y: T T, T real, real T)
@each(T: vector, row_vector, matrix)
T elt_multiply(X x, Y y) {
  return x .* y;
}

@each(X Y: T T, T real, real T)
@each(T: vector, row_vector, matrix)
T elt_divide(X x, Y y) {
  return x ./ y;
}

@each(T: vector, row_vector, matrix)
T plus(T x) {
  return x;
}
