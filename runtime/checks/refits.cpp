#include "runtime/checks/refits.h"

#include <fmt/format.h>

#include <algorithm>

#include "ppc/error.h"
#include "ppc/random.h"
#include "support/parallel.h"

namespace ppc {
namespace checks {

std::vector<std::uint64_t> draw_refit_seeds(std::uint64_t seed, std::size_t count) {
  constexpr std::uint64_t kSeedStream = ~std::uint64_t{1};
  std::vector<std::uint64_t> seeds(count);
  std::ranges::generate(seeds, Rng(seed, kSeedStream));
  return seeds;
}

std::vector<Finding> collect_findings(const RefitPlan& plan, std::span<const RefitResult> results) {
  if (results.size() != plan.refits.size()) {
    throw Error(DiagnosticCode::Argument, fmt::format("the plan has {} refits, but there are {} results",
                                                      plan.refits.size(), results.size()));
  }
  std::vector<Finding> findings = plan.findings;
  if (const auto count = std::ranges::count(results, false, &RefitResult::is_reliable); count > 0) {
    findings.push_back(
        {.kind = "poor_refits",
         .problem = fmt::format("the verdicts of {} of {} refits have serious findings, such as "
                                "divergences or a high R-hat.",
                                count, results.size()),
         .help = {"raise ", OptionReference{Option::Draws}, " or ",
                  OptionReference{Option::TargetAcceptance}}});
  }
  return findings;
}

void require_fit_of_model(const Model& model, const Fit& fit) {
  const std::string fitted = fit.get_setting("data_fingerprint");
  if (!fitted.empty() && fitted != model.data_fingerprint())
    throw Error(DiagnosticCode::Mismatch, "the saved draws were fitted to other data than these");
  if (Derivation::from_fingerprint(fit.get_setting("model_fingerprint")).prior)
    throw Error(DiagnosticCode::Mismatch, "the saved draws are from the prior, and not from the posterior");
}

}  // namespace checks

std::vector<RefitResult> run_refits(const Model& model, std::span<const Refit> refits,
                                    const SampleOptions& options) {
  const auto thread_count = static_cast<std::size_t>(resolve_thread_count(options.threads));
  std::vector<RefitResult> results(refits.size());
  parallel_for(refits.size(), options.threads, [&](std::size_t k) {
    RunOptions run_options;
    static_cast<SampleOptions&>(run_options) = options;
    run_options.seed = refits[k].seed;
    run_options.threads = static_cast<int>(std::max<std::size_t>(thread_count / refits.size(), 1));
    results[k] = (refits[k].simulation.empty() ? checks::score_held_out : checks::rank_simulation)(
        model, refits[k], run_options);
  });
  return results;
}

}  // namespace ppc
