// An ordinal regression.
data {
  int N;
  matrix[N, 3] X;
  array[N] int<lower=1, upper=5> rating;
}
parameters {
  vector[3] beta;
  ordered[4] cuts;
}
model {
  beta ~ normal(0, 2);
  cuts ~ normal(0, 3);
  rating ~ ordered_logistic(X * beta, cuts);
}
