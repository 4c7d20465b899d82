parameters {
  vector[2] x;
}
model {
  x ~ std_normal();
  sum(x) ~ normal(0, 0.1);
}
generated quantities {
  real y = normal_rng(x[1], 1);
}
