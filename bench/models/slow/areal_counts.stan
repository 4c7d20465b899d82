// Counts on a grid, with an intrinsic autoregression that sums to zero and independent noise.
data { int N, E; array[E] int from, to; array[N] int y; }
parameters { real alpha; real<lower=0> tau, sigma; sum_to_zero_vector[N] phi; vector[N] z; }
model {
  alpha ~ normal(0, 5);
  tau ~ normal(0, 1);
  sigma ~ normal(0, 1);
  target += -0.5 * dot_self(phi[from] - phi[to]);
  z ~ std_normal();
  y ~ poisson_log(alpha + tau * phi + sigma * z);
}
