// Independent sites: each count comes from one of three Poisson regressions.
data {
  int<lower=1> N;
  vector[N] y;
  array[N] int<lower=0> count;
}
parameters {
  ordered[3] intercept;
  vector[3] slope;
  simplex[3] weight;
  array[N] int<lower=1, upper=3> component;
}
model {
  intercept ~ normal(0, 2);
  slope ~ std_normal();
  component ~ categorical(weight);
  count ~ poisson_log(intercept[component] + slope[component] .* y);
}
