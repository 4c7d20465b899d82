#include "runtime/driver/run_draws.h"

#include <algorithm>
#include <ranges>

#include "ppc/stan_csv.h"
#include "runtime/driver/verdict.h"

namespace ppc {

Fit RunDraws::get_diagnosed_draws() const {
  if (all_parameters) return *all_parameters;
  if (saved_parameters.empty())
    return {.names = {"lp__"}, .draws = select_saved(0, 1), .transitions = saved_transitions};
  return {.names = {std::from_range, std::views::transform(saved_parameters, element_name)},
          .draws = select_saved(1, saved_parameters.size()),
          .transitions = saved_transitions};
}

FitSummary RunDraws::summarize(const SampleReport& report, int first_chain_id, int threads) const {
  const DrawTable saved = select_saved(0, std::dynamic_extent);
  FitSummary result{.summaries = saved.summarize(threads)};
  if (has_trajectories) {
    const Fit fit = get_diagnosed_draws();
    std::span<const Summary> summaries;  // Those of saved columns are not computed again.
    if (!all_parameters)
      summaries = std::span(result.summaries).subspan(saved_parameters.empty() ? 0 : 1, fit.names.size());
    result.verdict = diagnose_fit(fit, summaries, transitions, threads);
    check_warmup(report, select_saved(0, 1), first_chain_id, result.verdict);
  } else {
    const int draw_count =
        std::ranges::min(std::views::transform(transitions, &TransitionStatistics::transitions));
    result.verdict = {.chains = saved.chains(), .draws = std::max<std::size_t>(draw_count, saved.length())};
  }
  check_integer_bounds(report, result.verdict);
  check_generated_quantities(report, result.verdict);
  return result;
}

}  // namespace ppc
