#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "ppc/diagnostics.h"

namespace ppc {
namespace {

/// The family-wise error rate of the R-hat test, and that of the ESS test. Their sum is under 1%, with a
/// margin for the approximations in the null distributions.
constexpr double kFalseAlarmRate = 0.003;

/// Bonferroni's correction, which holds under any dependence between the variables.
bool is_significant(double p_value, std::size_t variable_count) {
  return p_value * static_cast<double>(variable_count) < kFalseAlarmRate;
}

/// Chains or variables that fail one check, by descending severity.
class RankedNames {
 public:
  void add(double severity, std::string name, std::string text) {
    by_severity_.emplace(severity, Entry{std::move(name), std::move(text)});
  }

  [[nodiscard]] bool empty() const { return by_severity_.empty(); }

  /// Formats the first few, and the number of the others.
  [[nodiscard]] std::string format_list() const {
    constexpr std::size_t kMaxShownCount = 5;
    std::vector<std::string> texts = get_field(&Entry::text);
    const std::size_t more = texts.size() - std::min(kMaxShownCount, texts.size());
    texts.resize(texts.size() - more);
    return fmt::format("{}{}", fmt::join(texts, ", "), more > 0 ? fmt::format(" and {} more", more) : "");
  }

  [[nodiscard]] std::vector<std::string> names() const { return get_field(&Entry::name); }

 private:
  struct Entry {
    std::string name;
    std::string text;
  };

  [[nodiscard]] std::vector<std::string> get_field(std::string Entry::* field) const {
    std::vector<std::string> values;
    values.reserve(by_severity_.size());
    for (const auto& entry : by_severity_) values.push_back(entry.second.*field);
    return values;
  }

  std::multimap<double, Entry, std::greater<>> by_severity_;
};

double get_min_ess(const Summary& summary) { return std::fmin(summary.ess_bulk, summary.ess_tail); }

Finding describe_divergences(std::size_t divergences, int transitions, std::span<const std::string> names,
                             std::span<const double> correlations) {
  RankedNames correlated;
  for (std::size_t i = 0; i < correlations.size(); ++i) {
    if (correlations[i] != 0)
      correlated.add(std::abs(correlations[i]), names[i],
                     (correlations[i] < 0 ? "low " : "high ") + names[i]);
  }
  return {"divergences",
          fmt::format("{} of {} transitions diverged. The sampler met a region that it could not follow, so "
                      "the results may be biased.{}",
                      divergences, transitions,
                      correlated.empty() ? "" : fmt::format(" They gather at {}.", correlated.format_list())),
          {"raise ", OptionReference{Option::TargetAcceptance},
           " towards 1, write hierarchical terms in non-centred form, and declare every bound that the model "
           "needs"},
          correlated.names()};
}

void check_transitions(std::span<const TransitionStatistics> chains, std::span<const std::string> names,
                       std::span<const double> divergence_correlations, Verdict& verdict) {
  int transitions = 0;
  int depth_limited = 0;
  RankedNames low_energy;
  for (std::size_t i = 0; i < chains.size(); ++i) {
    transitions += chains[i].transitions;
    verdict.divergences += chains[i].divergences.size();
    depth_limited += chains[i].depth_limited;
    const double ebfmi = chains[i].ebfmi();
    if (ebfmi < 0.3) low_energy.add(-ebfmi, {}, fmt::format("chain {} ({:.2f})", i + 1, ebfmi));
  }
  std::vector<Finding>& findings = verdict.findings;
  if (verdict.divergences > 0)
    findings.push_back(
        describe_divergences(verdict.divergences, transitions, names, divergence_correlations));
  if (depth_limited > 0) {
    findings.push_back(
        {.kind = "tree_depth",
         .problem = fmt::format(
             "{} of {} transitions stopped at the maximum tree depth. This costs time, not correctness.",
             depth_limited, transitions),
         .help = {"look for parameters that the model barely constrains, or raise ",
                  OptionReference{Option::MaxDepth}},
         .serious = false});
  }
  if (!low_energy.empty()) {
    findings.push_back(
        {"ebfmi",
         fmt::format("E-BFMI is under 0.3 in {}. The sampler moves slowly between the bulk and the tails.",
                     low_energy.format_list()),
         "write hierarchical terms in non-centred form, or give scale parameters priors with lighter tails"});
  }
}

void check_parameters(double min_ess, std::span<const std::string> names, std::span<const Summary> parameters,
                      std::vector<Finding>& findings) {
  RankedNames unbounded;
  RankedNames high_rhat;
  RankedNames low_ess;
  bool is_ess_significant = false;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Summary& s = parameters[i];
    const double size = get_min_ess(s);
    if (!std::isfinite(s.mean) || (s.rhat > 1.1 && s.sd > 1e6)) {
      unbounded.add(0, names[i], names[i]);
      continue;
    }
    if (has_high_rhat(s, parameters.size()))
      high_rhat.add(s.rhat, names[i], fmt::format("{} ({:.3f})", names[i], s.rhat));
    if (size < min_ess) low_ess.add(-size, names[i], fmt::format("{} ({:.0f})", names[i], size));
    is_ess_significant |= size < min_ess && is_significant(s.ess_p_value, parameters.size());
  }
  if (!unbounded.empty()) {
    findings.push_back(
        {"unconstrained",
         fmt::format("the chains drift to huge values of {}. Neither prior nor data seem to set "
                     "a limit, so the posterior may not exist.",
                     unbounded.format_list()),
         "give each of these a proper prior", unbounded.names()});
  }
  if (!high_rhat.empty()) {
    findings.push_back(
        {"rhat",
         fmt::format("R-hat is over {} for {}. The chains do not agree, so the results are not yet reliable.",
                     kRhatLimit, high_rhat.format_list()),
         {"raise ", OptionReference{Option::Draws}, " and ", OptionReference{Option::Warmup},
          "; if R-hat stays high, look for several modes or parameters that trade off"},
         high_rhat.names()});
  }
  if (!low_ess.empty()) {
    findings.push_back(
        {"ess",
         fmt::format("the effective sample size is under {:.0f} for {}. {}", min_ess, low_ess.format_list(),
                     is_ess_significant ? "Means and intervals are imprecise."
                                        : "The error of that estimate may explain this."),
         {"raise ", OptionReference{Option::Draws}},
         low_ess.names(),
         is_ess_significant});
  }
  // Some elements, such as the diagonal of a correlation matrix, are constant by definition, but not all can
  // be.
  if (std::ranges::all_of(parameters, [](const Summary& s) { return std::isnan(s.rhat); })) {
    findings.push_back(
        {"unjudged",
         "convergence cannot be assessed, because the draws are too few or never move.",
         {"raise ", OptionReference{Option::Draws}, " and ", OptionReference{Option::Warmup}}});
  }
}

/// Skips variables with a low ESS, which has its own finding. With `min_ess`, the sd of a normal has a
/// relative error under 4%.
void check_tails(double min_ess, std::span<const std::string> names, std::span<const Summary> parameters,
                 std::vector<Finding>& findings) {
  constexpr double kMaxRelativeError = 0.06;
  RankedNames heavy;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Summary& s = parameters[i];
    const double error = s.mcse_sd / s.sd;
    // The rare values of an integer parameter are within its bounds, and are not a tail.
    const bool is_integer = std::ranges::all_of(s.quantiles, [](double x) { return x == std::floor(x); });
    if (error > kMaxRelativeError && !is_integer && get_min_ess(s) >= min_ess)
      heavy.add(error, names[i], fmt::format("{} ({:.0f}%)", names[i], 100 * error));
  }
  if (heavy.empty()) return;
  findings.push_back(
      {.kind = "heavy_tails",
       .problem = fmt::format("the sd has a large Monte Carlo error for {}, as a few far draws decide it. "
                              "The true error may be larger still.",
                              heavy.format_list()),
       .help = "report quantiles for these, which heavy tails do not disturb",
       .variables = heavy.names(),
       .serious = false});
}

}  // namespace

void TransitionStatistics::add(const Transition& transition, int max_depth) {
  if (transition.divergent) divergences.push_back(transitions);
  const double energy = transition.energy;
  if (++transitions > 1) energy_jumps_ += (energy - last_energy_) * (energy - last_energy_);
  last_energy_ = energy;
  const double deviation = energy - mean_energy_;
  mean_energy_ += deviation / transitions;
  energy_squares_ += deviation * (energy - mean_energy_);
  depth_limited += transition.depth >= max_depth ? 1 : 0;
}

bool has_high_rhat(const Summary& summary, std::size_t variable_count) {
  return summary.rhat > kRhatLimit && is_significant(summary.rhat_p_value, variable_count);
}

bool Verdict::ok() const { return std::ranges::none_of(findings, &Finding::serious); }

Verdict diagnose(std::span<const TransitionStatistics> chains, std::span<const std::string> names,
                 std::span<const Summary> parameters, std::span<const double> divergence_correlations) {
  Verdict verdict{.chains = chains.size()};
  verdict.draws = std::ranges::min_element(chains, {}, &TransitionStatistics::transitions)->transitions;
  check_transitions(chains, names, divergence_correlations, verdict);
  if (parameters.empty()) return verdict;
  const double min_ess = kMinEssPerChain * static_cast<double>(chains.size());
  check_parameters(min_ess, names, parameters, verdict.findings);
  check_tails(min_ess, names, parameters, verdict.findings);
  return verdict;
}

void check_integer_bounds(const SampleReport& report, Verdict& verdict) {
  RankedNames counts;
  for (const auto& [element, bound, probability] : report.low_bounds)
    counts.add(probability, element,
               fmt::format("{} ({}, with probability {:.2g})", element, bound, probability));
  if (counts.empty()) return;
  verdict.findings.push_back(
      {"low_bound",
       fmt::format("an upper bound is too low: the posterior reaches it for {}, and the distribution goes on "
                   "beyond it. The results are biased.",
                   counts.format_list()),
       "raise the bound in the declaration or, if it is a real limit, truncate the distribution with `T[, "
       "bound]`",
       counts.names()});
}

void check_generated_quantities(const SampleReport& report, Verdict& verdict) {
  int failures = 0;
  std::string_view first_failure;
  for (const ChainReport& chain : report.chains) {
    if (failures == 0) first_failure = chain.first_failed_generation;
    failures += chain.failed_generations;
  }
  if (failures == 0) return;
  verdict.findings.push_back(
      {"failed_generation",
       fmt::format("generated quantities failed, and are NaN, in {} draws. The first failure:\n{}", failures,
                   first_failure.substr(0, first_failure.find_last_not_of('\n') + 1)),
       "make generated quantities hold for every value of the parameters, whose draws are unaffected"});
}

}  // namespace ppc
