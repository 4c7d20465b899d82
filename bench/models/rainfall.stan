// A gamma regression with a robust group effect.
data {
  int N;
  int J;
  matrix[N, 3] X;
  array[N] int<lower=1, upper=J> group;
  vector<lower=0>[N] time;
}
parameters {
  vector[3] beta;
  vector[J] effect;
  real<lower=0> shape;
  real<lower=1> tails;
}
model {
  beta ~ std_normal();
  tails ~ gamma(2, 0.1);
  effect ~ student_t(tails, 0, 1);
  shape ~ lognormal(0, 1);
  time ~ gamma(shape, shape ./ exp(X * beta + effect[group]));
}
