// Small dense algebra in a mixture: three multivariate normal clusters.
data {
  int N;
  array[N] vector[3] X;
}
parameters {
  simplex[3] share;
  array[3] vector[3] centre;
  array[3] cholesky_factor_corr[3] L;
  array[3] vector<lower=0>[3] scale;
}
model {
  array[3] matrix[3, 3] factor;
  for (k in 1:3) {
    centre[k] ~ normal(0, 3);
    L[k] ~ lkj_corr_cholesky(2);
    scale[k] ~ exponential(1);
    factor[k] = diag_pre_multiply(scale[k], L[k]);
  }
  for (n in 1:N) {
    vector[3] term = log(share);
    for (k in 1:3) term[k] += multi_normal_cholesky_lpdf(X[n] | centre[k], factor[k]);
    target += log_sum_exp(term);
  }
}
