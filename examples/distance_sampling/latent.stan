// The posterior of model.stan, written as the story goes: each candidate is a real animal or not, and a real
// one was missed. ppc sums the indicators out, and draws them for each saved draw.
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
  array[candidates] int<lower=0, upper=1> is_animal;
}
model {
  // All priors are uniform within the bounds.
  1 ~ bernoulli(omega * detection(distance, sigma));
  is_animal ~ bernoulli(omega);
  0 ~ bernoulli(to_vector(is_animal) .* detection(candidate_distance, sigma));
}
generated quantities {
  int N = seen + sum(is_animal);  // Animals in the strip, seen or not.
}
