// Ordered ratings, with crossed effects of raters and items in the centred form.
data { int N, R, I; array[N] int rater, item, y; }
parameters { ordered[3] cutpoints; real<lower=0> tau_rater, tau_item; vector[R] a; vector[I] b; }
model {
  cutpoints ~ normal(0, 3);
  [tau_rater, tau_item] ~ normal(0, 1);
  a ~ normal(0, tau_rater);
  b ~ normal(0, tau_item);
  y ~ ordered_logistic(a[rater] + b[item], cutpoints);
}
