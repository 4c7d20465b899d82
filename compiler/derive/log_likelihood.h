// Code that visits the observations one by one. Each function throws `Error` if they cannot be told apart.
#pragma once
#include "compiler/derive/context.h"

namespace ppc::derive {

/// Adds the number of observations to transformed data. The other functions need it.
void add_observation_count(const Context& context);

/// Adds the generated quantity `log_lik`.
void add_log_likelihood(const Context& context);

/// Adds the data `kHeldOutName`, and returns a model block without the observations at which they are 1.
[[nodiscard]] ast::Block make_hold_out_model(const Context& context);

}  // namespace ppc::derive
