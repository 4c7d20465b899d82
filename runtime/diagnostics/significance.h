// Hypothesis tests behind the R-hat and ESS findings. docs/sampler.md derives them.
#pragma once
#include <cstddef>
#include <initializer_list>
#include <span>

/// Each series holds `half_chain_count` half-chains of one length, one after another. Each function returns
/// the smallest p-value of its tests, times their number. A constant series has the p-value 1.
namespace ppc::diagnostics {

using SeriesList = std::initializer_list<std::span<const double>>;

/// Tests the hypothesis that, in each series, all half-chains have the same expectation.
[[nodiscard]] double compute_rhat_p_value(SeriesList series_list, std::size_t half_chain_count);

/// Tests the hypothesis that each series has a true ESS of at least twice `kMinEssPerChain` per chain.
[[nodiscard]] double compute_ess_p_value(SeriesList series_list, std::size_t half_chain_count);

}  // namespace ppc::diagnostics
