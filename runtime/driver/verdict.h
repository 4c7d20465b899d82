#pragma once
#include <functional>
#include <span>
#include <string>

#include "ppc/fit.h"

namespace ppc {

/// Diagnoses the columns of `fit` that satisfy `is_included`, or all of them if it is empty. `summaries` has
/// one element for each column, or none to have them computed. `transitions` may include some that were
/// thinned, unlike `fit.transitions`.
[[nodiscard]] Verdict diagnose_fit(const Fit& fit, std::span<const Summary> summaries,
                                   std::span<const TransitionStatistics> transitions, int threads,
                                   const std::function<bool(std::size_t column)>& is_included = {});

/// Returns the checks that a verdict with no serious finding has passed.
[[nodiscard]] std::string format_passed_checks(const Verdict& verdict);

/// The verdicts of merged runs also cover what those runs did not save: thinned transitions, and parameters
/// that were not kept. Adds their divergences to `merged`, and the first finding of each kind that it lacks,
/// unless `is_recomputed` holds for that finding.
void merge_findings(std::span<const Verdict> parts, const std::function<bool(const Finding&)>& is_recomputed,
                    Verdict& merged);

}  // namespace ppc
