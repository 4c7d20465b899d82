// The time y at which a diffusion first reaches the upper of two boundaries that are a apart. It starts after
// a delay t0, at a fraction w of the way up, and has drift v. Across trials v may be normal with scale sv, w
// uniform with width sw, and the delay uniform on (t0, t0 + st0). Derivatives are always computed to full
// precision, so a requested `precision` is only checked.

@primitive
real c_log_wiener(real form, real t, real a, real w, real v, real sv, real sw, real st0, real path);

// At decision time t: the log of the density (form 0), of the mass below (1), or of the mass above (2).
@internal
real log_wiener(int form, real t, real a, real w, real v, real sv, real sw, real st0, int path) {
  return with_partials(c_log_wiener(form, t, a, w, v, sv, sw, st0, path),
                       t, log_wiener(form, t, a, w, v, sv, sw, st0, 10 * path + 2),
                       a, log_wiener(form, t, a, w, v, sv, sw, st0, 10 * path + 3),
                       w, log_wiener(form, t, a, w, v, sv, sw, st0, 10 * path + 4),
                       v, log_wiener(form, t, a, w, v, sv, sw, st0, 10 * path + 5),
                       sv, log_wiener(form, t, a, w, v, sv, sw, st0, 10 * path + 6),
                       sw, log_wiener(form, t, a, w, v, sv, sw, st0, 10 * path + 7),
                       st0, log_wiener(form, t, a, w, v, sv, sw, st0, 10 * path + 8));
}

// The plain density is the common case, so it has a form that runs in SIMD lanes. It sums the same two series
// as the primitive, with their terms built from three exponentials.
@internal
real log_wiener_density(real t, real a, real w, real v, real sv) {
  real u = t * inv_square(a);
  real pace = inv(u);
  real d = 1 - w;
  int early = u < 0.4;

  real near = exp(-2 * w * pace);
  real far = exp(-2 * (1 + d) * pace);
  real q = near * far;
  real images = d + near * (d - 2 + near * q * (d - 4 + near * q * q * (d - 6)))
                + far * (d + 2 + far * q * (d + 4));

  real log_decay = -0.5 * square(pi()) * u;
  real r = exp(log_decay);
  real r3 = r * r * r;
  real r5 = r3 * r * r;
  real c = 2 * cos(pi() * d);
  real modes = sin(pi() * d) * (1 + r3 * (2 * c + r5 * (3 * (c * c - 1) + r5 * r * r * 4 * c * (c * c - 2))));

  real distance = a * d;
  real spread = 1 + square(sv) * t;
  real drift = (square(sv * distance) + 2 * v * distance - square(v) * t) / spread;
  real factor = early ? images * pace * sqrt(pace / (2 * pi())) : pi() * modes;
  return log(factor * inv_sqrt(spread)) + (early ? -0.5 * d * d * pace : log_decay) + 0.5 * drift - 2 * log(a);
}

@internal
real checked_wiener(int form, real y, real a, real t0, real w, real v, real sv, real sw, real st0) {
  check_nonnegative_finite(t0);
  check_finite(y);
  check_greater(y, t0);
  check_positive_finite(a);
  require(w > 0 && w < 1, w, "strictly between 0 and 1");
  check_finite(v);
  check_nonnegative_finite(sv);
  check_nonnegative(sw);
  check_less(sw, 2 * fmin(w, 1 - w));
  check_nonnegative_finite(st0);
  if (form == 0 && is_data(sw) && is_data(st0) && sw == 0 && st0 == 0) {
    return log_wiener_density(y - t0, a, w, v, sv);
  }
  return log_wiener(form, y - t0, a, w, v, sv, sw, st0, 0);
}

/// First passage time of a Wiener diffusion through its upper boundary.
@vectorized
real wiener_lpdf(real y, real a, real t0, real w, real v) {
  check_positive(t0);
  return term(checked_wiener(0, y, a, t0, w, v, 0, 0, 0));
}

@internal
real summed_wiener(int form, vector y, vector a, vector t0, vector w, vector v, vector sv, vector sw,
                   vector st0) {
  int n = size(y);
  require_size(size(a) == n && size(t0) == n && size(w) == n && size(v) == n && size(sv) == n && size(sw) == n
               && size(st0) == n, "every argument of a Wiener function must have the size of y, which is ", n);
  real total = 0;
  for (i in 1:n) {
    total += checked_wiener(form, y[i], a[i], t0[i], w[i], v[i], sv[i], sw[i], st0[i]);
  }
  return total;
}

real wiener_lpdf(real y, real a, real t0, real w, real v, real sv) {
  return term(checked_wiener(0, y, a, t0, w, v, sv, 0, 0));
}

real wiener_lpdf(vector y, vector a, vector t0, vector w, vector v, vector sv) {
  return term(summed_wiener(0, y, a, t0, w, v, sv, rep_vector(0, size(y)), rep_vector(0, size(y))));
}

@each(T: real, vector)
real wiener_lpdf(T y, T a, T t0, T w, T v, T sv, data real precision) {
  check_positive(precision);
  return wiener_lupdf(y | a, t0, w, v, sv);
}

real wiener_lpdf(real y, real a, real t0, real w, real v, real sv, real sw, real st0) {
  return term(checked_wiener(0, y, a, t0, w, v, sv, sw, st0));
}

real wiener_lpdf(vector y, vector a, vector t0, vector w, vector v, vector sv, vector sw, vector st0) {
  return term(summed_wiener(0, y, a, t0, w, v, sv, sw, st0));
}

@each(T: real, vector)
real wiener_lpdf(T y, T a, T t0, T w, T v, T sv, T sw, T st0, data real precision) {
  check_positive(precision);
  return wiener_lupdf(y | a, t0, w, v, sv, sw, st0);
}

/// The log of the chance that a Wiener diffusion ends at its upper boundary by time y.
real wiener_lcdf_unnorm(real y, real a, real t0, real w, real v) {
  return checked_wiener(1, y, a, t0, w, v, 0, 0, 0);
}

real wiener_lcdf_unnorm(vector y, vector a, vector t0, vector w, vector v) {
  vector[size(y)] none = rep_vector(0, size(y));
  return summed_wiener(1, y, a, t0, w, v, none, none, none);
}

@each(T: real, vector)
real wiener_lcdf_unnorm(T y, T a, T t0, T w, T v, data real precision) {
  check_positive(precision);
  return wiener_lcdf_unnorm(y, a, t0, w, v);
}

real wiener_lcdf_unnorm(real y, real a, real t0, real w, real v, real sv, real sw, real st0) {
  return checked_wiener(1, y, a, t0, w, v, sv, sw, st0);
}

real wiener_lcdf_unnorm(vector y, vector a, vector t0, vector w, vector v, vector sv, vector sw, vector st0) {
  return summed_wiener(1, y, a, t0, w, v, sv, sw, st0);
}

@each(T: real, vector)
real wiener_lcdf_unnorm(T y, T a, T t0, T w, T v, T sv, T sw, T st0, data real precision) {
  check_positive(precision);
  return wiener_lcdf_unnorm(y, a, t0, w, v, sv, sw, st0);
}

/// The log of the chance that a Wiener diffusion ends at its upper boundary after time y.
real wiener_lccdf_unnorm(real y, real a, real t0, real w, real v) {
  return checked_wiener(2, y, a, t0, w, v, 0, 0, 0);
}

real wiener_lccdf_unnorm(vector y, vector a, vector t0, vector w, vector v) {
  vector[size(y)] none = rep_vector(0, size(y));
  return summed_wiener(2, y, a, t0, w, v, none, none, none);
}

@each(T: real, vector)
real wiener_lccdf_unnorm(T y, T a, T t0, T w, T v, data real precision) {
  check_positive(precision);
  return wiener_lccdf_unnorm(y, a, t0, w, v);
}

real wiener_lccdf_unnorm(real y, real a, real t0, real w, real v, real sv, real sw, real st0) {
  return checked_wiener(2, y, a, t0, w, v, sv, sw, st0);
}

real wiener_lccdf_unnorm(vector y, vector a, vector t0, vector w, vector v, vector sv, vector sw, vector st0) {
  return summed_wiener(2, y, a, t0, w, v, sv, sw, st0);
}

@each(T: real, vector)
real wiener_lccdf_unnorm(T y, T a, T t0, T w, T v, T sv, T sw, T st0, data real precision) {
  check_positive(precision);
  return wiener_lccdf_unnorm(y, a, t0, w, v, sv, sw, st0);
}
