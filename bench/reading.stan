// Reads a regression's data and does next to nothing with them.
data {
  int<lower=0> N;
  int<lower=0> K;
  matrix[N, K] X;
  vector[N] y;
}
parameters {
  real mu;
}
model {
  mu ~ std_normal();
}
