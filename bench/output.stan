// With `saved` at 0 the run times generated quantities; with `draws` at 0, the writing of draws.
data {
  int draws;
  int saved;
}
transformed data {
  vector[draws] x = linspaced_vector(draws, -1, 1);
  vector[saved] digits = sin(linspaced_vector(saved, 1, 2));
}
generated quantities {
  real alpha = std_normal_rng();
  real discrepancy = 0;
  vector[saved] columns = alpha * digits;
  for (n in 1:draws) {
    real mu = alpha + 0.5 * x[n];
    discrepancy += normal_lpdf(normal_rng(mu, 1) | mu, 1) + bernoulli_logit_lpmf(bernoulli_logit_rng(mu) | mu);
  }
}
