#include "ppc/loo.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/diagnostics/psis.h"
#include "runtime/diagnostics/table.h"
#include "runtime/storage/verdict_json.h"
#include "support/parallel.h"

namespace ppc {
namespace {

/// Returns the observations whose Pareto k exceeds the limit, in decreasing order of k.
std::vector<std::size_t> find_unreliable_observations(const Loo& loo) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < loo.pareto_k.size(); ++i) {
    if (loo.pareto_k[i] > loo.k_limit) indices.push_back(i);
  }
  std::ranges::stable_sort(indices, std::greater(), [&](std::size_t i) { return loo.pareto_k[i]; });
  return indices;
}

void check_run(const ComparedRun& run, const Fit& fit, int threads, std::vector<Finding>& findings) {
  if (const Verdict verdict = compute_verdict(fit, fit.draws.summarize(threads), threads); !verdict.ok()) {
    findings.push_back({"poor_fit", fmt::format("the draws of {} may not represent its posterior.", run.name),
                        "read their verdict, which `ppc diagnose` prints"});
  }
  const std::vector<std::size_t> high = find_unreliable_observations(run.loo);
  if (high.empty()) return;
  Finding finding{
      "pareto_k",
      fmt::format("Pareto k is over {:.2f} for {} of {} observations in {}, most of all {} ({:.2f}). "
                  "Its elpd is unreliable, and probably too high.",
                  run.loo.k_limit, high.size(), fit.names.size(), run.name, fit.names[high.front()],
                  run.loo.pareto_k[high.front()]),
      "check these observations, try a likelihood with heavier tails, or refit without each of them, as `ppc "
      "cross-validate` does"};
  for (const std::size_t i : high) finding.variables.push_back(fit.names[i]);
  findings.push_back(std::move(finding));
}

/// The compared models may read different predictors, so different data cause a warning and not an error.
void check_same_data(std::span<const std::string> names, std::span<const Fit> fits, std::size_t other,
                     std::vector<Finding>& findings) {
  if (fits[0].names.size() != fits[other].names.size()) {
    throw Error(DiagnosticCode::Mismatch,
                fmt::format("{} has {} observations and {} has {}, so they cannot be compared", names[0],
                            fits[0].names.size(), names[other], fits[other].names.size()));
  }
  const std::string first_fingerprint = fits[0].get_setting("data_fingerprint");
  const std::string other_fingerprint = fits[other].get_setting("data_fingerprint");
  if (first_fingerprint.empty() || other_fingerprint.empty() || first_fingerprint == other_fingerprint)
    return;
  findings.push_back(
      {"different_data",
       fmt::format("{} and {} were fitted to different data. The comparison holds only if both "
                   "predict the same observations, in the same order and on the same scale.",
                   names[0], names[other]),
       "make sure that only predictors or settings differ"});
}

const diagnostics::Row kComparisonHeader{"run",   "elpd_diff", "se_diff", "elpd_loo", "se_elpd_loo",
                                         "p_loo", "se_p_loo",  "max_k",   "high_k"};

/// Returns the values in the order of `kComparisonHeader`.
std::vector<double> get_statistics(const ComparedRun& run) {
  const Loo& loo = run.loo;
  return {run.difference.value,
          run.difference.se,
          loo.elpd.value,
          loo.elpd.se,
          loo.effective_parameters.value,
          loo.effective_parameters.se,
          std::ranges::max(loo.pareto_k),
          static_cast<double>(find_unreliable_observations(loo).size())};
}

std::string format_comparison_json(const Comparison& comparison) {
  JsonWriter json;
  return json.document([&] {
    json.objects("runs", comparison.runs, [&](const ComparedRun& run) {
      auto key = kComparisonHeader.begin();
      json.field(*key++, run.name);
      for (const double x : get_statistics(run)) json.field(*key++, x);
      json.field("k_limit", run.loo.k_limit);
      json.field("pointwise_elpd", run.loo.pointwise_elpd);
      json.field("pareto_k", run.loo.pareto_k);
    });
    storage::write_findings(json, comparison.findings);
  });
}

}  // namespace

Estimate sum_with_error(std::span<const double> terms) {
  const auto n = static_cast<double>(terms.size());
  const double sum = std::reduce(terms.begin(), terms.end());
  double squares = 0;
  for (const double term : terms) squares += (term - sum / n) * (term - sum / n);
  return {sum, std::sqrt(n * squares / (n - 1))};
}

Loo psis_loo(const Fit& fit, int threads) {
  const std::size_t count = fit.names.size();
  const auto draws = static_cast<double>(fit.draws.chains() * fit.draws.length());
  Loo loo{.pointwise_elpd = std::vector<double>(count),
          .pareto_k = std::vector<double>(count),
          .k_limit = std::min(0.7, 1 - 1 / std::log10(draws))};
  std::vector<double> p_loo(count);
  parallel_for(count, threads, [&](std::size_t i) {
    std::vector<double> column = fit.draws.column(i);
    const auto non_finite = std::ranges::find_if(column, [](double x) { return !std::isfinite(x); });
    if (non_finite != column.end()) {
      const std::size_t draw = non_finite - column.begin();
      const std::size_t chain = draw / fit.draws.length();
      throw Error(
          Diagnostic{.code = DiagnosticCode::Data,
                     .span = {.file = fit.files.empty() ? fmt::format("chain {}", chain + 1)
                                                        : fit.files[chain].string()},
                     .message = fmt::format("{} is {} in draw {}, but a log likelihood must be finite",
                                            fit.names[i], *non_finite, draw % fit.draws.length() + 1)});
    }
    const diagnostics::PointwiseLoo pointwise =
        diagnostics::compute_pointwise_loo(std::move(column), fit.draws.chains());
    loo.pointwise_elpd[i] = pointwise.elpd;
    loo.pareto_k[i] = pointwise.pareto_k;
    p_loo[i] = pointwise.p_loo;
  });
  loo.elpd = sum_with_error(loo.pointwise_elpd);
  loo.effective_parameters = sum_with_error(p_loo);
  return loo;
}

Comparison compare(std::span<const std::string> names, std::span<const Fit> fits, int threads) {
  Comparison comparison;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    check_same_data(names, fits, i, comparison.findings);
    comparison.runs.push_back({names[i], psis_loo(fits[i], threads)});
    check_run(comparison.runs.back(), fits[i], threads, comparison.findings);
  }
  std::ranges::stable_sort(comparison.runs, std::greater(),
                           [](const ComparedRun& run) { return run.loo.elpd.value; });
  for (ComparedRun& run : comparison.runs) {
    std::vector<double> differences = run.loo.pointwise_elpd;
    std::ranges::transform(differences, comparison.runs.front().loo.pointwise_elpd, differences.begin(),
                           std::minus());
    run.difference = sum_with_error(differences);
  }
  return comparison;
}

std::string format_comparison_table(const Comparison& comparison, TableFormat format) {
  if (format == TableFormat::Json) return format_comparison_json(comparison);
  if (format == TableFormat::Csv) {
    std::string text = diagnostics::format_csv_line(kComparisonHeader);
    for (const ComparedRun& run : comparison.runs)
      text += diagnostics::format_csv_line(run.name, get_statistics(run));
    return text;
  }
  constexpr std::array kDecimals{1, 1, 1, 1, 1, 1, 2, 0};
  std::vector<diagnostics::Row> rows{kComparisonHeader};
  for (const ComparedRun& run : comparison.runs) {
    std::ranges::transform(get_statistics(run), kDecimals, std::back_inserter(rows.emplace_back(1, run.name)),
                           diagnostics::format_fixed);
  }
  return align_table(rows);
}

}  // namespace ppc
