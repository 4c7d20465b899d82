#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>

#include "compiler/derive/derive.h"
#include "ppc/methods.h"
#include "ppc/random.h"
#include "runtime/checks/refits.h"
#include "runtime/model/model_access.h"

namespace ppc {
namespace {

double add_log_values(double a, double b) {
  const double larger = std::max(a, b);
  return std::isinf(larger) ? larger : larger + std::log1p(std::exp(std::min(a, b) - larger));
}

std::size_t count_observations(const Model& model) {
  return model.with_derivation(checks::kScoring).variables().back().column_count;
}

}  // namespace

RefitResult checks::score_held_out(const Model& model, const Refit& refit, const RunOptions& options) {
  const std::size_t count = count_observations(model);
  DataValue is_held_out{.shape = {static_cast<std::int64_t>(count)}, .reals = std::vector<double>(count)};
  for (const std::size_t index : refit.held_out) {
    if (index >= count)
      throw Error(DiagnosticCode::Argument,
                  fmt::format("cannot hold out index {} of {} observations", index, count));
    is_held_out.reals[index] = 1;
  }
  Data data = model.data();
  data[std::string(derive::kHeldOutName)] = std::move(is_held_out);
  const Model partial = ModelAccess::rebind(model, std::move(data),
                                            {.log_lik = true, .hold_out = true, .omit_generated = true});

  // Only the sums are kept, since the draws of all the observations may not fit in memory.
  constexpr double kLogZero = -std::numeric_limits<double>::infinity();
  std::vector log_sums(std::max(options.chains, 0), std::vector(refit.held_out.size(), kLogZero));
  const auto on_draw = [&](const Draw& draw) {
    if (draw.warmup) return;
    const std::span<const double> log_lik = draw.values.last(count);
    for (auto&& [sum, index] : std::views::zip(log_sums[draw.chain], refit.held_out))
      sum = std::isnan(log_lik[index]) ? log_lik[index] : add_log_values(sum, log_lik[index]);
  };
  RunOptions summing = options;
  summing.keep = {"lp__"};
  const Posterior posterior = sample_posterior(partial, summing, {.on_draw = on_draw});
  if (posterior.cancelled) throw Cancelled();

  RefitResult result{std::vector(refit.held_out.size(), kLogZero), posterior.verdict.ok()};
  for (const std::vector<double>& chain : log_sums)
    std::ranges::transform(chain, result.values, result.values.begin(), add_log_values);
  for (double& elpd : result.values) elpd -= std::log(static_cast<double>(options.chains) * options.draws);
  return result;
}

RefitPlan plan_kfold(const Model& model, const FoldOptions& options) {
  const std::size_t count = count_observations(model);
  if (!options.groups.empty() && options.groups.size() != count) {
    throw Error(DiagnosticCode::Argument,
                fmt::format("the groups have {} labels, but the model has {} observations",
                            options.groups.size(), count),
                "give one label for each element of `log_lik`");
  }
  if (std::ranges::any_of(options.groups, [](double label) { return std::isnan(label); }))
    throw Error(DiagnosticCode::Argument, "a group's label is missing");
  std::map<double, std::vector<std::size_t>> members;
  for (std::size_t n = 0; n < count; ++n)
    members[options.groups.empty() ? static_cast<double>(n) : options.groups[n]].push_back(n);
  const std::size_t fold_count = std::min<std::size_t>(std::max(options.fold_count, 0), members.size());
  if (fold_count < 2)
    throw Error(DiagnosticCode::Argument, "cross-validation needs at least 2 folds, and as many groups");

  std::vector groups(std::from_range, members | std::views::values | std::views::as_rvalue);
  std::vector<std::uint64_t> seeds = checks::draw_refit_seeds(options.seed, fold_count + 1);
  std::ranges::shuffle(groups, Rng(seeds.back(), 0));
  RefitPlan plan{.pointwise_elpd = std::vector(count, std::numeric_limits<double>::quiet_NaN())};
  for (std::size_t fold = 0; fold < fold_count; ++fold) plan.refits.push_back({seeds[fold]});
  for (std::size_t k = 0; k < groups.size(); ++k)
    plan.refits[k % fold_count].held_out.append_range(groups[k]);
  return plan;
}

RefitPlan plan_exact_loo(const Model& model, const Fit& fit, const SampleOptions& options) {
  checks::require_fit_of_model(model, fit);
  const Posterior scores = generate(model.with_derivation(checks::kScoring), fit,
                                    {.threads = options.threads, .cancel = options.cancel});
  const Loo loo = psis_loo(scores.fit(std::array<std::string, 1>{"log_lik"}), options.threads);
  RefitPlan plan{.pointwise_elpd = loo.pointwise_elpd};
  std::ranges::copy_if(scores.verdict.findings, std::back_inserter(plan.findings), &Finding::serious);
  const std::vector<std::uint64_t> seeds = checks::draw_refit_seeds(options.seed, loo.pareto_k.size());
  for (std::size_t n = 0; n < seeds.size(); ++n) {
    if (loo.pareto_k[n] > loo.k_limit) plan.refits.push_back({seeds[n], {n}});
  }
  return plan;
}

CrossValidation summarize_cross_validation(const RefitPlan& plan, std::span<const RefitResult> results) {
  CrossValidation summary{.pointwise_elpd = plan.pointwise_elpd,
                          .refit_count = results.size(),
                          .findings = checks::collect_findings(plan, results)};
  for (const auto& [refit, result] : std::views::zip(plan.refits, results)) {
    for (const auto& [index, elpd] : std::views::zip(refit.held_out, result.values))
      summary.pointwise_elpd.at(index) = elpd;
  }
  summary.elpd = sum_with_error(summary.pointwise_elpd);
  return summary;
}

}  // namespace ppc
