// Generalised linear models. The compiler fuses the linear predictor with the density, so each is the plain
// distribution at alpha + x * beta.

/// normal(alpha + x * beta, sigma).
@each(Y X: real matrix, vector row_vector, vector matrix)
@each(A: real, vector)
@each(S: real, vector)
real normal_id_glm_lpdf(Y y, X x, A alpha, vector beta, S sigma) {
  return normal_lupdf(y | alpha + x * beta, sigma);
}

/// bernoulli_logit(alpha + x * beta).
@each(Y X: int matrix, array[] int row_vector, array[] int matrix)
@each(A: real, vector)
real bernoulli_logit_glm_lpmf(Y y, X x, A alpha, vector beta) {
  return bernoulli_logit_lupmf(y | alpha + x * beta);
}

/// Draws from bernoulli_logit(alpha + x * beta).
@each(X: row_vector, matrix)
array[] int bernoulli_logit_glm_rng(X x, vector alpha, vector beta) {
  return bernoulli_logit_rng(alpha + x * beta);
}

/// binomial_logit(N, alpha + x * beta).
@each(Y T X A: int int matrix real, int int matrix vector, int array[] int matrix real,
               array[] int int matrix real, array[] int array[] int row_vector real,
               array[] int array[] int row_vector vector, array[] int array[] int matrix real,
               array[] int array[] int matrix vector)
real binomial_logit_glm_lpmf(Y y, T N, X x, A alpha, vector beta) {
  return binomial_logit_lupmf(y | N, alpha + x * beta);
}

/// poisson_log(alpha + x * beta).
@each(Y X: int matrix, array[] int row_vector, array[] int matrix)
@each(A: real, vector)
real poisson_log_glm_lpmf(Y y, X x, A alpha, vector beta) {
  return poisson_log_lupmf(y | alpha + x * beta);
}

// What Stan's GLM has beyond its plain neg_binomial_2_log, once each has dropped its constants.
@internal
@vectorized
real neg_binomial_glm_surplus(int y, real eta, real phi) {
  return !is_data(phi) ? dropped_term(lgamma(y + 1)) : is_data(eta) ? 0 : dropped_term(-phi * log(phi));
}

/// neg_binomial_2_log(alpha + x * beta, phi).
@each(Y X: int matrix, array[] int row_vector, array[] int matrix)
@each(A: real, vector)
real neg_binomial_2_log_glm_lpmf(Y y, X x, A alpha, vector beta, real phi) {
  return neg_binomial_2_log_lupmf(y | alpha + x * beta, phi)
         + neg_binomial_glm_surplus(y, alpha + x * beta, phi);
}

/// categorical_logit(alpha + (x[n] * beta)') for each row of x.
real categorical_logit_glm_lpmf(array[] int y, matrix x, vector alpha, matrix beta) {
  check_size(y, rows(x));
  check_size(alpha, cols(beta));
  matrix[rows(x), cols(beta)] slopes = x * beta;
  real total = 0;
  for (n in 1:size(y)) total += categorical_logit_lupmf(y[n] | alpha + slopes[n]');
  return total;
}

real categorical_logit_glm_lpmf(int y, matrix x, vector alpha, matrix beta) {
  return categorical_logit_glm_lupmf(rep_array(y, rows(x)) | x, alpha, beta);
}

@each(Y: int, array[] int)
real categorical_logit_glm_lpmf(Y y, row_vector x, vector alpha, matrix beta) {
  return categorical_logit_lupmf(y | alpha + (x * beta)');
}

/// ordered_logistic(x * beta, c).
real ordered_logistic_glm_lpmf(array[] int y, matrix x, vector beta, vector c) {
  return ordered_logistic_lupmf(y | x * beta, c);
}

real ordered_logistic_glm_lpmf(int y, matrix x, vector beta, vector c) {
  return ordered_logistic_lupmf(rep_array(y, rows(x)) | x * beta, c);
}

real ordered_logistic_glm_lpmf(array[] int y, row_vector x, vector beta, vector c) {
  return ordered_logistic_lupmf(y | rep_vector(x * beta, size(y)), c);
}

real ordered_logistic_glm_lpmf(int y, row_vector x, vector beta, vector c) {
  return ordered_logistic_lupmf(y | x * beta, c);
}
