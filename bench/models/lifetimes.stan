// Special functions: censored log-normal lifetimes.
data {
  int N;
  matrix[N, 3] X;
  vector<lower=0>[N] time;
  array[N] int<lower=0, upper=1> success;
}
parameters {
  real alpha;
  vector[3] beta;
  real<lower=0> sigma;
}
model {
  vector[N] mu = alpha + X * beta;
  beta ~ normal(0, 2);
  sigma ~ exponential(1);
  for (n in 1:N) {
    if (success[n]) {
      target += lognormal_lpdf(time[n] | mu[n], sigma);
    } else {
      target += lognormal_lccdf(time[n] | mu[n], sigma);
    }
  }
}
