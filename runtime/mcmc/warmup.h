#pragma once
#include <span>

#include "runtime/mcmc/chain.h"

/// A warm-up takes initialized chains, and leaves each with its final metric and step size.
namespace ppc::mcmc {

/// Stan's scheme: dual averaging throughout, and a metric from the covariances in doubling windows.
void run_stan_warmup(std::span<Chain> chains, const SampleOptions& options);

/// Makes the warm-up transitions without adaptation.
void run_fixed_warmup(std::span<Chain> chains, const SampleOptions& options);

/// The default: chains synchronize at fixed iterations to fit one metric by Fisher divergence, search for
/// other modes, and then tune one step size.
void run_pooled_warmup(std::span<Chain> chains, const SampleOptions& options);

}  // namespace ppc::mcmc
