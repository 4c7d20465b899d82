#include "runtime/driver/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "ppc/fit.h"
#include "runtime/data/text.h"
#include "runtime/storage/header_values.h"
#include "runtime/storage/sampler_columns.h"
#include "runtime/storage/verdict_json.h"

namespace ppc {
namespace {

/// Stan CSV does not identify the parameters, so every finite column of the model is diagnosed.
Verdict diagnose_model_columns(const Fit& fit, std::span<const Summary> summaries, int threads) {
  std::vector<Summary> computed;
  if (summaries.empty()) summaries = computed = fit.draws.summarize(threads);
  std::vector<bool> is_included(fit.names.size());
  std::vector<std::string> not_finite;
  for (std::size_t i = 0; i < fit.names.size(); ++i) {
    if (is_method_column(fit.names[i])) continue;
    is_included[i] = std::isfinite(summaries[i].mean);
    if (!is_included[i]) not_finite.push_back(fit.names[i]);
  }
  Verdict verdict = diagnose_fit(fit, summaries, fit.transitions, threads,
                                 [&](std::size_t i) -> bool { return is_included[i]; });
  verdict.draws = fit.draws.length();
  if (!not_finite.empty()) {
    verdict.findings.push_back(
        {"not_finite",
         fmt::format("some draws of {}{} are NaN or infinite, and cannot be diagnosed.", not_finite.front(),
                     not_finite.size() > 1 ? fmt::format(" and {} more", not_finite.size() - 1) : ""),
         "look for a generated quantity that fails, overflows or is never assigned", not_finite,
         /*serious=*/false});
  }
  if (!std::ranges::contains(is_included, true)) {
    verdict.findings.push_back({"unjudged",
                                "convergence cannot be diagnosed, as no variable has finite draws.",
                                "save the parameters with the draws"});
  }
  return verdict;
}

/// R-hat and ESS are recomputed from all the chains. Other findings may rest on transitions or parameters
/// that were not saved.
void add_findings_of_parts(std::span<const storage::SavedVerdict> parts, Verdict& verdict) {
  std::vector<Verdict> labelled;
  for (const storage::SavedVerdict& part : parts) {
    for (Finding& finding : labelled.emplace_back(part.verdict).findings)
      finding.problem =
          fmt::format("the run of {} found: {}", part.first_chain.filename().string(), finding.problem);
  }
  merge_findings(labelled, [](const Finding& f) { return f.kind == "rhat" || f.kind == "ess"; }, verdict);
}

/// The unfinished chains may be those that reached a difficult region, so the others may be a biased sample.
Finding make_unfinished_finding(std::span<const std::filesystem::path> files) {
  std::vector<std::string> names(std::from_range, std::views::transform(files, [](const auto& file) {
                                   return file.filename().string();
                                 }));
  return {"unfinished",
          fmt::format("not every chain has finished: {}.", data::format_truncated_list(names)),
          {"wait for them, or continue them with ", OptionReference{Option::Resume}}};
}

}  // namespace

Verdict diagnose_fit(const Fit& fit, std::span<const Summary> summaries,
                     std::span<const TransitionStatistics> transitions, int threads,
                     const std::function<bool(std::size_t)>& is_included) {
  std::vector<Summary> computed;
  if (summaries.empty()) summaries = computed = fit.draws.summarize(threads);
  const std::vector<double> locations = locate_divergences(fit.draws, fit.transitions, threads);
  const auto select = [&](const auto& values) {
    std::vector<std::ranges::range_value_t<decltype(values)>> selected;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!is_included || is_included(i)) selected.push_back(values[i]);
    }
    return selected;
  };
  return diagnose(transitions, select(fit.names), select(summaries), select(locations));
}

std::string format_passed_checks(const Verdict& verdict) {
  return fmt::format(
      "No transition diverged. No parameter has an R-hat over {}, or an effective sample size under {}, by "
      "more than chance explains.",
      kRhatLimit, kMinEssPerChain * static_cast<double>(verdict.chains));
}

void merge_findings(std::span<const Verdict> parts, const std::function<bool(const Finding&)>& is_recomputed,
                    Verdict& merged) {
  std::size_t divergences = 0;
  for (const Verdict& part : parts) divergences += part.divergences;
  std::set<std::string> known{"unjudged"};
  for (const Finding& finding : merged.findings) known.insert(finding.kind);
  if (divergences > merged.divergences) {
    merged.divergences = divergences;
    known.erase("divergences");
  }
  for (const Verdict& part : parts) {
    for (const Finding& finding : part.findings) {
      if (!is_recomputed(finding) && known.insert(finding.kind).second) merged.findings.push_back(finding);
    }
  }
}

Verdict compute_verdict(const Fit& fit, std::span<const Summary> summaries, int threads) {
  if (fit.verdict) return *fit.verdict;
  if (storage::is_approximate(fit.settings)) {
    return {.chains = fit.draws.chains(),
            .draws = fit.draws.length(),
            .findings = {{"unjudged",
                          fmt::format("these draws come from the method `{}`, not from Markov chains, so no "
                                      "convergence diagnostic applies to them.",
                                      fit.get_setting("method")),
                          "check them against draws from the sampler"}}};
  }
  const std::vector<storage::SavedVerdict> saved = storage::read_saved_verdicts(fit.files);
  const auto merged =
      std::ranges::find(saved, fit.files.size(), [](const auto& s) { return s.verdict.chains; });
  Verdict verdict = merged != saved.end() ? merged->verdict : diagnose_model_columns(fit, summaries, threads);
  if (merged == saved.end()) add_findings_of_parts(saved, verdict);
  if (const int thin = storage::get_thinning_period(fit.settings); saved.empty() && thin > 1) {
    verdict.findings.push_back(
        {.kind = "partly_judged",
         .problem = fmt::format("the files hold one transition in {}. The others may "
                                "have diverged, and E-BFMI is overestimated.",
                                thin),
         .help = "run without thinning, or keep the verdict.json of `ppc run` beside the draws",
         .serious = false});
  }
  if (!fit.unfinished.empty()) verdict.findings.push_back(make_unfinished_finding(fit.unfinished));
  return verdict;
}

std::string verdict_text(const Verdict& verdict) {
  std::vector<std::string> paragraphs;
  if (verdict.ok()) paragraphs.push_back(format_passed_checks(verdict));
  for (const Finding& finding : verdict.findings) paragraphs.push_back(finding.text());
  return fmt::format("{}\n", fmt::join(paragraphs, "\n\n"));
}

}  // namespace ppc
