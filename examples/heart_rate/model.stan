// Does a stimulus raise one person's heart rate? The rate is a random walk with a drift, and jumps by
// `effect` whenever the stimulus is given.
data {
  int<lower=2> T;
  vector<lower=0, upper=1>[T] stimulus;
  vector<lower=0>[T] rate;  // Beats per minute.
}
parameters {
  real<lower=-20, upper=20> effect;
  real<lower=-20, upper=20> drift;
  real<lower=0> noise;
}
model {
  noise ~ cauchy(0, 5);
  rate[2:T] ~ normal(rate[1:T - 1] + drift + effect * stimulus[2:T], noise);
}
