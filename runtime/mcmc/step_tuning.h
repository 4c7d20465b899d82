#pragma once
#include <optional>
#include <span>

#include "runtime/mcmc/chain.h"

namespace ppc::mcmc {

/// Always enabled: it costs nothing until a step exceeds the tolerance, and a short warm-up may not visit the
/// regions where one does.
inline constexpr Refinement kDefaultRefinement{.max_halvings = 8, .tolerance = 5};

/// The default length of `tune_step_size`, and its maximum if `length` is absent.
inline constexpr int kDefaultStepTuningLength = 50;
inline constexpr int kMaxStepTuningLength = 110;

/// The last stage of the pooled warm-up, with a fixed metric and with refinement. Tunes one step size for all
/// chains if `shared`, or else one per chain, and reduces it while long trajectories often need refinement. A
/// given `length` is used exactly. Chains with a transform first try static trajectories, and keep them if
/// they mix.
void tune_step_size(std::span<Chain> chains, const SampleOptions& options, bool shared,
                    std::optional<int> length);

}  // namespace ppc::mcmc
