#include "runtime/driver/posterior.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

#include "ppc/encoding.h"
#include "ppc/stan_csv.h"
#include "runtime/driver/run_draws.h"
#include "runtime/driver/verdict.h"
#include "runtime/storage/header_values.h"
#include "runtime/storage/sampler_columns.h"

namespace ppc {
namespace {

/// Returns the indices of the columns of `Posterior::names`.
std::vector<std::size_t> get_named_columns(const Posterior& posterior) {
  std::vector<std::size_t> columns;
  const std::size_t method_column_count = posterior.count_method_columns();
  for (std::size_t i = 0; i < posterior.columns.size(); ++i) {
    if (i >= method_column_count || posterior.columns[i] == "lp__") columns.push_back(i);
  }
  return columns;
}

DrawTable copy_columns(const Posterior& posterior, std::span<const std::size_t> columns) {
  std::vector<std::vector<double>> chains(posterior.chains.size());
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    chains[chain].reserve(posterior.length() * columns.size());
    for (std::size_t draw = 0; draw < posterior.length(); ++draw) {
      const std::span<const double> row = posterior.row(chain, draw);
      for (const std::size_t column : columns) chains[chain].push_back(row[column]);
    }
  }
  return {columns.size(), std::move(chains)};
}

/// Tallies every `period`th transition.
std::vector<TransitionStatistics> count_transitions(const Posterior& posterior, std::size_t period) {
  const int max_depth = storage::get_max_depth(posterior.settings);
  std::vector<TransitionStatistics> tallies(posterior.chains.size());
  for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
    const std::vector<Transition>& transitions = posterior.chains[chain].transitions;
    for (std::size_t i = 0; i < transitions.size(); i += period)
      tallies[chain].add(transitions[i], max_depth);
  }
  return tallies;
}

/// Tallies the transitions that have a row. A posterior that was read from files has no others.
std::vector<TransitionStatistics> count_saved_transitions(const Posterior& posterior) {
  const bool is_thinned = posterior.chains.front().transitions.size() > posterior.length();
  return count_transitions(posterior, is_thinned ? storage::get_thinning_period(posterior.settings) : 1);
}

FitSummary summarize_merged(const Posterior& posterior, int threads) {
  SampleReport report;
  for (const PosteriorChain& chain : posterior.chains) report.chains.push_back(chain.report);
  if (!posterior.parameter_count) {  // It was read from files, which do not identify the parameters.
    Fit fit = posterior.fit();
    fit.verdict.reset();
    FitSummary result{.summaries = posterior.summarize(threads, kSummaryProbabilities)};
    result.verdict = compute_verdict(fit, result.summaries, threads);
    check_generated_quantities(report, result.verdict);
    return result;
  }
  const auto select_saved = [&](std::size_t first, std::size_t count) {
    return view_named_columns(posterior, first, count);
  };
  const auto parameters =
      std::span(posterior.columns).subspan(posterior.count_method_columns(), *posterior.parameter_count);
  const RunDraws draws{.select_saved = select_saved,
                       .saved_parameters = {std::from_range, parameters},
                       .has_trajectories = posterior.count_method_columns() == kSamplerColumns.size(),
                       .transitions = count_transitions(posterior, 1),
                       .saved_transitions = count_saved_transitions(posterior)};
  return draws.summarize(report, posterior.chains.front().id, threads);
}

[[noreturn]] void throw_merge_error(std::string_view reason) {
  throw Error(DiagnosticCode::Mismatch, fmt::format("these are not chains of one fit: {}", reason));
}

void check_mergeable(const Posterior& a, const Posterior& b) {
  if (storage::is_approximate(b.settings)) throw_merge_error("only Markov chains can be merged");
  if (const auto reason = storage::find_mismatch(a.settings, b.settings, {"max_depth"}))
    throw_merge_error(*reason);
  if (a.columns != b.columns) throw_merge_error("they have different columns");
  if (a.length() != b.length())
    throw_merge_error(fmt::format("they have {} and {} draws", a.length(), b.length()));
}

void inherit_findings(std::span<const Posterior* const> parts, Posterior& merged) {
  const std::vector<std::string> names = merged.names();
  const std::set<std::string_view> saved(names.begin(), names.end());
  const auto is_saved = [&](std::string_view name) { return saved.contains(name); };
  const auto is_recomputed = [&](const Finding& finding) {
    return finding.kind != "divergences" && finding.kind != "multimodal" && !finding.variables.empty() &&
           std::ranges::all_of(finding.variables, is_saved);
  };
  std::vector<Verdict> verdicts(std::from_range, std::views::transform(parts, &Posterior::verdict));
  merge_findings(verdicts, is_recomputed, merged.verdict);
}

}  // namespace

std::vector<std::string> make_coordinate_names(std::size_t dimension) {
  std::vector<std::string> columns(dimension);
  for (std::size_t i = 0; i < dimension; ++i) columns[i] = "x." + std::to_string(i + 1);
  return columns;
}

void set_model_settings(const Model& model, Posterior& posterior) {
  posterior.settings["model"] = model.name() + "_model";
  posterior.settings["model_fingerprint"] = model.fingerprint();
  posterior.settings["data_fingerprint"] = model.data_fingerprint();
  if (std::string encoding = format_model_encoding(model); !encoding.empty())
    posterior.settings["data_encoding"] = std::move(encoding);
}

DrawTable view_named_columns(const Posterior& posterior, std::size_t first, std::size_t count,
                             std::vector<std::span<const double>> chains) {
  const std::size_t width = posterior.columns.size();
  if (chains.empty()) {
    const std::size_t size = posterior.length() * width;
    for (std::size_t i = 0; i < posterior.chains.size(); ++i)
      chains.push_back(std::span(posterior.values).subspan(i * size, size));
  }
  const std::vector<std::size_t> columns = get_named_columns(posterior);
  return {std::min(count, columns.size() - first), chains.size(),
          std::ranges::min(std::views::transform(chains, std::ranges::size)) / width,
          [=](std::size_t column, std::size_t chain, std::span<double> draws) {
            const double* const values = chains[chain].data() + columns[first + column];
            for (std::size_t i = 0; i < draws.size(); ++i) draws[i] = values[i * width];
          }};
}

std::size_t Posterior::length() const {
  return values.empty() ? 0 : values.size() / columns.size() / chains.size();
}

std::size_t Posterior::count_method_columns() const {
  return std::ranges::find_if_not(columns, is_method_column) - columns.begin();
}

std::span<const double> Posterior::row(std::size_t chain, std::size_t draw) const {
  return std::span(values).subspan(chain * (values.size() / chains.size()) + draw * columns.size(),
                                   columns.size());
}

std::vector<std::string> Posterior::names() const {
  std::vector<std::string> names;
  for (const std::size_t column : get_named_columns(*this)) names.push_back(element_name(columns[column]));
  return names;
}

std::vector<Summary> Posterior::summarize(int threads, std::span<const double> probabilities) const {
  if (length() == 0) return {};
  std::vector<Summary> result =
      view_named_columns(*this, 0, columns.size()).summarize(threads, probabilities);
  // MCMC diagnostics do not measure the quality of an approximation, and would suggest that it is accurate.
  if (storage::is_approximate(settings)) {
    for (Summary& s : result) s.mcse = s.ess_bulk = s.ess_tail = s.rhat = std::nan("");
  }
  return result;
}

Fit Posterior::fit(std::span<const std::string> variables) const {
  if (length() == 0) throw Error(DiagnosticCode::Argument, "there are no draws after warm-up");
  const auto get_variable = [&](std::size_t i) {
    return columns[i].substr(0, columns[i].find_first_of(".:"));
  };
  std::vector<std::size_t> selected = get_named_columns(*this);
  for (const std::string& variable : variables) {
    if (std::ranges::none_of(selected, [&](std::size_t i) { return get_variable(i) == variable; }))
      throw Error(DiagnosticCode::Argument, fmt::format("the draws have no `{}`", variable));
  }
  if (!variables.empty())
    std::erase_if(selected,
                  [&](std::size_t i) { return !std::ranges::contains(variables, get_variable(i)); });
  Fit fit{.settings = settings,
          .draws = copy_columns(*this, selected),
          .transitions = count_saved_transitions(*this),
          .verdict = verdict};
  fit.settings["seed"] = fmt::to_string(chains.front().seed);
  fit.settings["id"] = fmt::to_string(chains.front().id);
  for (const std::size_t column : selected) fit.names.push_back(element_name(columns[column]));
  return fit;
}

Posterior merge(std::span<const Posterior* const> parts, int threads) {
  if (parts.empty()) throw Error(DiagnosticCode::Argument, "there are no fits to merge");
  const Posterior& first = *parts.front();
  Posterior merged{
      .settings = first.settings, .columns = first.columns, .parameter_count = first.parameter_count};
  merged.values.reserve(std::transform_reduce(parts.begin(), parts.end(), std::size_t{0}, std::plus(),
                                              [](const Posterior* part) { return part->values.size(); }));
  std::set<std::pair<std::uint64_t, int>> seen;
  for (const Posterior* part : parts) {
    check_mergeable(first, *part);
    for (const PosteriorChain& chain : part->chains) {
      // A duplicate chain would look like perfect agreement, and double the effective sample size.
      if (!seen.emplace(chain.seed, chain.id).second)
        throw_merge_error(fmt::format("two have the seed {} and the id {}, and so the same random numbers",
                                      chain.seed, chain.id));
      merged.chains.push_back(chain);
    }
    merged.values.append_range(part->values);
    merged.cancelled |= part->cancelled;
    if (merged.rejection_cause.empty()) merged.rejection_cause = part->rejection_cause;
  }
  if (merged.length() > 0) static_cast<FitSummary&>(merged) = summarize_merged(merged, threads);
  inherit_findings(parts, merged);
  return merged;
}

}  // namespace ppc
