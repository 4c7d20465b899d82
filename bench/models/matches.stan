// Gathers and scatters: paired comparisons.
data {
  int N;
  int J;
  array[N] int<lower=1, upper=J> group;
  array[N] int<lower=1, upper=J> opponent;
  array[N] int<lower=0, upper=1> success;
  vector[N] y;
}
parameters {
  sum_to_zero_vector[J] strength;
  real<lower=0> spread;
  real form;
}
model {
  spread ~ exponential(1);
  strength ~ normal(0, spread);
  success ~ bernoulli_logit(strength[group] - strength[opponent] + form * y);
}
