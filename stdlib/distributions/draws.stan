// The draws that every _rng is built from. Their callers check the arguments.

// Uniform between 0 and 1, and never either.
@kernel
real std_uniform_draw();

@kernel
real std_normal_draw();

// Gamma with a positive, finite shape and a rate of 1.
@kernel
real std_gamma_draw(real shape);

// The logarithm of such a draw, which stays finite for tiny shapes.
@kernel
real log_std_gamma_draw(real shape);

@kernel
int binomial_draw(int trials, real chance);

@kernel
int poisson_draw(real rate);

// Uniform on low:high.
@kernel
int integer_draw(int low, int high);

// The successes among `draws` items taken without replacement.
@kernel
int hypergeometric_draw(int draws, int successes, int failures);

// Von Mises about 0, between -pi and pi.
@kernel
real von_mises_draw(real concentration);

@internal
real std_exponential_draw() {
  return -log(std_uniform_draw());
}

// The logit of a beta draw.
@internal
real beta_log_odds_draw(real alpha, real beta) {
  real log_successes = log_std_gamma_draw(alpha);
  return log_successes - log_std_gamma_draw(beta);
}
