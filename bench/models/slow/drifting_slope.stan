// A regression whose intercept and slope follow random walks, with Student t noise.
data { int T; vector[T] x, y; }
parameters { vector[T] intercept, slope; real<lower=0> tau_intercept, tau_slope, sigma; }
model {
  [tau_intercept, tau_slope, sigma] ~ normal(0, 1);
  [intercept[1], slope[1]] ~ normal(0, 2);
  intercept[2:T] ~ normal(intercept[1:T - 1], tau_intercept);
  slope[2:T] ~ normal(slope[1:T - 1], tau_slope);
  y ~ student_t(6, intercept + slope .* x, sigma);
}
