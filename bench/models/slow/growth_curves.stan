// Logistic growth as an ODE, with a rate and a capacity for each culture.
functions { vector grow(real t, vector size, vector p) { return p[1] * size .* (1 - size / p[2]); } }
data { int J, T; array[T] real time; array[J] vector[T] y; }
parameters { vector[2] mu; vector<lower=0>[2] tau; real<lower=0> sigma; array[J] vector[2] log_p; }
model {
  mu ~ normal([0, 2], 0.5);
  tau ~ normal(0, 0.5);
  sigma ~ normal(0, 0.5);
  for (j in 1:J) {
    log_p[j] ~ normal(mu, tau);
    y[j] ~ lognormal(log(ode_rk45(grow, [1.0]', 0, time, exp(log_p[j]))[, 1]), sigma);
  }
}
