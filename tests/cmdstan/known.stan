// With 18 waits of 0.5, the posterior of `rate` is gamma(20, 10). `b` keeps its prior.
data {
  int N;
  vector[N] wait;
}
parameters {
  vector[2] b;
  real<lower=0> rate;
}
model {
  b ~ multi_normal([1, -2]', [[1, 1.8], [1.8, 4]]);
  rate ~ gamma(2, 1);
  wait ~ exponential(rate);
}
generated quantities {
  real twice = 2 * rate;
  real noise = normal_rng(0, 1);
  matrix[2, 3] m = [[1, 2, 3], [4, 5, 6]];
}
