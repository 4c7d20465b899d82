// How many animals did a line-transect survey miss? Detection falls off with distance from the line. The
// sightings are padded with candidates that were never seen, each of which is a real animal with probability
// `omega` (data augmentation).
functions {
  vector detection(vector distance, real sigma) {
    return exp(-0.5 * square(distance / sigma));
  }
}
data {
  int<lower=0> seen;
  int<lower=0> candidates;
  real<lower=0> half_width;
  vector<lower=0, upper=half_width>[seen] distance;
}
parameters {
  real<lower=0, upper=1000> sigma;  // The reach of detection.
  real<lower=0, upper=1> omega;
  vector<lower=0, upper=half_width>[candidates] candidate_distance;
}
model {
  // All priors are uniform within the bounds.
  1 ~ bernoulli(omega * detection(distance, sigma));
  0 ~ bernoulli(omega * detection(candidate_distance, sigma));
}
generated quantities {
  // The probability of seeing an animal that is anywhere in the strip.
  real coverage = sqrt(2 * pi()) * sigma * (Phi(half_width / sigma) - 0.5) / half_width;
  int N = seen;  // Animals in the strip, seen or not.
  for (p in detection(candidate_distance, sigma)) {
    N += bernoulli_rng(omega * (1 - p) / (1 - omega * p));
  }
}
