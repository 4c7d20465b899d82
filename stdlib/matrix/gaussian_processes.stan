// Covariance functions of one array of points, or of two for a cross-covariance. Both halves of a symmetric
// matrix are computed, since a full column runs in SIMD lanes and a mirrored one does not.

// The stationary correlations, of a squared distance and a length scale. The distance stays apart from the
// scale so that its root is taken once when the points are data.

@internal
real exp_quad_correlation(real squared, real length_scale) {
  return exp(squared * (-0.5 / square(length_scale)));
}

@internal
real exponential_correlation(real squared, real length_scale) {
  return exp(sqrt(squared) * (-1 / length_scale));
}

@internal
real matern32_correlation(real squared, real length_scale) {
  real r = sqrt(squared) * (sqrt(3) / length_scale);
  return (1 + r) * exp(-r);
}

@internal
real matern52_correlation(real squared, real length_scale) {
  real r = sqrt(squared) * (sqrt(5) / length_scale);
  return (1 + r * (1 + r * (1.0 / 3))) * exp(-r);
}

@internal
@each(P: real, vector)
void check_points(array[] P x, array[] P y) {
  for (i in 1:size(x)) check_all_finite(x[i]);
  for (j in 1:size(y)) check_all_finite(y[j]);
}

/// A stationary covariance with the standard deviation sigma, and one length scale or one for each dimension.
@each(COV CORRELATION: gp_exp_quad_cov exp_quad_correlation, gp_exponential_cov exponential_correlation,
                       gp_matern32_cov matern32_correlation, gp_matern52_cov matern52_correlation)
@each(P: real, vector)
matrix COV(array[] P x, array[] P y, real sigma, real length_scale) {
  check_points(x, y);
  check_positive(sigma);
  check_positive(length_scale);
  matrix[size(x), size(y)] K;
  for (j in 1:size(y)) {
    for (i in 1:size(x)) K[i, j] = square(sigma) * CORRELATION(squared_distance(x[i], y[j]), length_scale);
  }
  return K;
}

@internal
array[] vector scaled_points(array[] vector x, array[] real length_scales) {
  check_all_positive_finite(length_scales);
  array[size(x)] vector[size(length_scales)] scaled;
  for (i in 1:size(x)) {
    check_size(x[i], size(length_scales));
    scaled[i] = x[i] ./ to_vector(length_scales);
  }
  return scaled;
}

@each(COV: gp_exp_quad_cov, gp_exponential_cov, gp_matern32_cov, gp_matern52_cov)
matrix COV(array[] vector x, array[] vector y, real sigma, array[] real length_scales) {
  return COV(scaled_points(x, length_scales), scaled_points(y, length_scales), sigma, 1.0);
}

@each(COV: gp_exp_quad_cov, gp_exponential_cov, gp_matern32_cov, gp_matern52_cov)
@each(P SCALE: real real, vector real, vector array[] real)
matrix COV(array[] P x, real sigma, SCALE length_scale) {
  return COV(x, x, sigma, length_scale);
}

/// The periodic covariance, sigma^2 exp(-2 sin(pi distance / period)^2 / length_scale^2).
@each(P: real, vector)
matrix gp_periodic_cov(array[] P x, array[] P y, real sigma, real length_scale, real period) {
  check_points(x, y);
  check_positive(sigma);
  check_positive(length_scale);
  check_positive(period);
  matrix[size(x), size(y)] K;
  for (j in 1:size(y)) {
    for (i in 1:size(x)) {
      real chord = 2 * sin(sqrt(squared_distance(x[i], y[j])) * (pi() / period));
      K[i, j] = square(sigma) * exp_quad_correlation(square(chord), length_scale);
    }
  }
  return K;
}

@each(P: real, vector)
matrix gp_periodic_cov(array[] P x, real sigma, real length_scale, real period) {
  return gp_periodic_cov(x, x, sigma, length_scale, period);
}

/// The linear covariance: sigma^2 plus the dot product of the points.
@each(P PRODUCT: real multiply, vector dot_product)
matrix gp_dot_prod_cov(array[] P x, array[] P y, real sigma) {
  check_points(x, y);
  check_nonnegative_finite(sigma);
  matrix[size(x), size(y)] K;
  for (j in 1:size(y)) {
    for (i in 1:size(x)) K[i, j] = square(sigma) + PRODUCT(x[i], y[j]);
  }
  return K;
}

@each(P: real, vector)
matrix gp_dot_prod_cov(array[] P x, real sigma) {
  return gp_dot_prod_cov(x, x, sigma);
}
