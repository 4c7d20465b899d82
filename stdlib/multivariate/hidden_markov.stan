// Hidden Markov models. log_omega[k, t] is the log density of observation t in state k, Gamma[i, j] the
// probability of moving from state i to j, and rho the distribution of the first state.

@internal
void check_hmm(matrix log_omega, matrix Gamma, vector rho) {
  check_shape(Gamma, rows(log_omega), rows(log_omega));
  check_size(rho, rows(log_omega));
  check_simplex(rho);
  check_stochastic_row(Gamma);
}

// The forward algorithm on the log scale. Returns the log joint density of each state and the observations up
// to it, and for each time the further shift that keeps the largest element of that column at 0. There is no
// derivative in the zeros of Gamma and rho.
@internal
tuple(matrix, vector) hmm_log_forward(matrix log_omega, matrix Gamma, vector rho) {
  int K = rows(log_omega);
  int T = cols(log_omega);
  matrix[K, K] transitions;
  for (j in 1:K) {
    for (i in 1:K) transitions[i, j] = Gamma[i, j] > 0 ? Gamma[i, j] : 0;
  }
  matrix[K, T] log_forward;
  vector[T] shifts;
  for (t in 1:T) {
    vector[K] log_joint = log_omega[:, t];
    for (j in 1:K) {
      log_joint[j] += t > 1 ? log_weighted_sum_exp(transitions[:, j], log_forward[:, t - 1])
                      : rho[j] > 0 ? log(rho[j]) : negative_infinity();
    }
    shifts[t] = exp_shift(log_joint);
    log_forward[:, t] = log_joint - shifts[t];
  }
  return (log_forward, shifts);
}

// The backward algorithm. Returns the log density of the later observations given each state, up to a
// constant in each column.
@internal
matrix hmm_log_backward(matrix log_omega, matrix Gamma) {
  int K = rows(log_omega);
  int T = cols(log_omega);
  matrix[K, T] log_backward = rep_matrix(0, K, T);
  for (step in 1:(T - 1)) {
    int t = T - step;
    vector[K] log_future = log_omega[:, t + 1] + log_backward[:, t + 1];
    log_future -= exp_shift(log_future);
    for (i in 1:K) log_backward[i, t] = log_weighted_sum_exp(Gamma[i]', log_future);
  }
  return log_backward;
}

// Returns zero, with the derivative of the log marginal density in the zeros of Gamma and rho. The other
// arguments must be frozen.
@internal
real hmm_zero_probability_tangent(matrix log_omega, matrix Gamma, vector rho, matrix log_forward,
                                  vector shifts) {
  int K = rows(log_omega);
  matrix[K, cols(log_omega)] log_backward = hmm_log_backward(log_omega, frozen(Gamma));
  real total = 0;
  for (t in 1:cols(log_omega)) {
    real log_normalizer = shifts[t] + log_sum_exp(log_forward[:, t] + log_backward[:, t]);
    for (j in 1:K) {
      real log_slope = log_omega[j, t] + log_backward[j, t] - log_normalizer;
      if (t == 1) {
        if (rho[j] == 0) total += rho[j] * capped_exp(log_slope);
      } else {
        for (i in 1:K) {
          if (Gamma[i, j] == 0) total += Gamma[i, j] * capped_exp(log_forward[i, t - 1] + log_slope);
        }
      }
    }
  }
  return total;
}

// hmm_marginal on the log scale, for at least one observation.
@internal
real hmm_log_marginal(matrix log_omega, matrix Gamma, vector rho) {
  int K = rows(log_omega);
  int T = cols(log_omega);
  tuple(matrix[K, T], vector[T]) forward = hmm_log_forward(log_omega, Gamma, rho);
  real log_density = sum(forward.2) + log_sum_exp(forward.1[:, T]);
  if ((is_data(Gamma) && is_data(rho)) || !(abs(log_density) < positive_infinity())) return log_density;
  return log_density
         + hmm_zero_probability_tangent(frozen(log_omega), Gamma, rho, frozen(forward.1), frozen(forward.2));
}

// Returns 1 if the recurrence on probabilities may have lost a state to underflow, or if its derivatives may
// overflow. The arguments are those of hmm_marginal and its local variables, all frozen.
@internal
int hmm_needs_log_scale(matrix log_omega, matrix Gamma, vector rho, matrix omega, matrix filtered,
                        vector evidence) {
  real min_probability = 1e-100;
  // If every transition is possible, each step replenishes whatever the previous one lost.
  if (min(Gamma) > min_probability && min(evidence) > min_probability) return 0;
  int is_out_of_range = 0;
  for (p in Gamma) is_out_of_range = is_out_of_range || (p > 0 && p < min_probability);
  // The growth of the derivatives in states that are unreachable at consecutive times.
  real adjoint_bound = 1;
  for (t in 1:cols(omega)) {
    vector[rows(omega)] predicted = t == 1 ? rho : Gamma' * filtered[:, t - 1];
    real unreachable = 0;
    for (k in 1:rows(omega)) {
      int is_possible = predicted[k] > 0 && log_omega[k, t] > negative_infinity();
      is_out_of_range = is_out_of_range || (is_possible && predicted[k] * omega[k, t] < min_probability);
      unreachable += predicted[k] == 0 ? omega[k, t] : 0;
    }
    adjoint_bound = fmax(adjoint_bound * unreachable / evidence[t], 1);
    is_out_of_range = is_out_of_range || adjoint_bound * min_probability > 1;
  }
  return is_out_of_range;
}

/// The log density of the observations, with the hidden states summed out.
real hmm_marginal(matrix log_omega, matrix Gamma, vector rho) {
  check_hmm(log_omega, Gamma, rho);
  int K = rows(log_omega);
  int T = cols(log_omega);
  // The exponentials and logarithms stay out of the recurrence, so that they run in SIMD lanes.
  matrix[K, T] omega;
  real log_density = 0;
  for (t in 1:T) {
    real shift = exp_shift(log_omega[:, t]);
    omega[:, t] = exp(log_omega[:, t] - shift);
    log_density += shift;
  }
  matrix[K, T] filtered;
  vector[T] evidence;
  for (t in 1:T) {
    vector[K] joint = omega[:, t] .* (t == 1 ? rho : Gamma' * filtered[:, t - 1]);
    evidence[t] = frozen(sum(joint));
    filtered[:, t] = joint * (evidence[t] > 1e-300 ? 1 / evidence[t] : 0);
  }
  if (T > 0 && is_unlikely(hmm_needs_log_scale(frozen(log_omega), frozen(Gamma), frozen(rho), frozen(omega),
                                               frozen(filtered), evidence))) {
    return hmm_log_marginal(log_omega, Gamma, rho);
  }
  // Any scaling cancels, so the whole derivative can come from the last column, which sums to 1.
  return log_density + sum(log(evidence)) + (T > 0 ? log(sum(filtered[:, T])) : 0);
}

// Returns the first result of hmm_log_forward, and rejects observations that the model cannot produce.
@internal
matrix hmm_log_filtered(matrix log_omega, matrix Gamma, vector rho) {
  check_hmm(log_omega, Gamma, rho);
  int T = cols(log_omega);
  matrix[rows(log_omega), T] log_forward = hmm_log_forward(log_omega, Gamma, rho).1;
  real log_evidence = T > 0 ? log_sum_exp(log_forward[:, T]) : 0;
  if (!(ir_abs(log_evidence) < positive_infinity())) {
    reject("the hidden states are undefined, since the observations have the log density ", log_evidence);
  }
  return log_forward;
}

/// The probability of each state at each time, given all the observations.
matrix hmm_hidden_state_prob(data matrix log_omega, data matrix Gamma, data vector rho) {
  matrix[rows(log_omega), cols(log_omega)] probabilities = hmm_log_filtered(log_omega, Gamma, rho);
  probabilities += hmm_log_backward(log_omega, Gamma);
  for (t in 1:cols(log_omega)) probabilities[:, t] = softmax(probabilities[:, t]);
  return probabilities;
}

/// A draw of the sequence of hidden states, given all the observations.
array[] int hmm_latent_rng(matrix log_omega, matrix Gamma, vector rho) {
  int T = cols(log_omega);
  matrix[rows(log_omega), T] log_filtered = hmm_log_filtered(log_omega, Gamma, rho);
  array[T] int states;
  for (step in 1:T) {
    int t = T + 1 - step;
    states[t] = weighted_index_rng(softmax(t == T ? log_filtered[:, t]
                                                  : log_filtered[:, t] + log(Gamma[:, states[t + 1]])));
  }
  return states;
}
