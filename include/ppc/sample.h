#pragma once
#include <vector>

#include "ppc/data.h"
#include "ppc/mcmc.h"

#pragma GCC visibility push(default)
namespace ppc {

class Model;

struct ModelSampleOptions : SampleOptions {
  /// Constrained initial values, which may be partial: none, one set for all chains, or one per chain.
  std::vector<Data> inits;
  bool warmup_values = false;  ///< Whether warm-up draws carry `values`.
};

/// Samples a model's posterior and runs its generated quantities. An initialization error names the statement
/// that rejects the point.
SampleReport sample(const Model& model, const ModelSampleOptions& options, const SampleCallbacks& callbacks);

}  // namespace ppc
#pragma GCC visibility pop
