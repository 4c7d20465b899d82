// Branches on data: zero-inflated counts with a group effect.
data {
  int N;
  int J;
  matrix[N, 3] X;
  array[N] int<lower=1, upper=J> group;
  array[N] int<lower=0> count;
}
parameters {
  real<lower=0, upper=1> inactive;
  vector[3] beta;
  real<lower=0> spread;
  vector<multiplier=spread>[J] effect;
}
model {
  beta ~ std_normal();
  spread ~ std_normal();
  effect ~ normal(0, spread);
  for (n in 1:N) {
    real active = log1m(inactive) + poisson_log_lpmf(count[n] | X[n] * beta + effect[group[n]]);
    target += count[n] == 0 ? log_sum_exp(log(inactive), active) : active;
  }
}
