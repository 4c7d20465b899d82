// One chain: an autoregression that switches between three regimes.
data {
  int<lower=1> N;
  vector[N] y;
}
parameters {
  vector<lower=-1, upper=1>[3] memory;
  positive_ordered[3] scale;
  array[3] simplex[3] transition;
  array[N] int<lower=1, upper=3> regime;
}
model {
  scale ~ lognormal(0, 1);
  for (t in 2:N) {
    regime[t] ~ categorical(transition[regime[t - 1]]);
    y[t] ~ normal(memory[regime[t]] * y[t - 1], scale[regime[t]]);
  }
}
