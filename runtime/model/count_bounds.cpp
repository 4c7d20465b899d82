#include "runtime/model/count_bounds.h"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/model/factor_graph.h"
#include "runtime/model/states.h"

namespace ppc::model {
namespace {

/// A bound on a category excludes values on purpose, as it does for an item with a known label.
bool is_count_distribution(std::string_view name) {
  constexpr std::string_view kCategorical[] = {"bernoulli", "categorical", "ordered_", "discrete_range"};
  return name.ends_with("_lpmf") && std::ranges::none_of(kCategorical, [&](std::string_view prefix) {
           return name.starts_with(prefix);
         });
}

/// Returns the free states that are in the variate of a distribution of counts.
std::set<factors::Variable> find_counts(const BoundProgram& program, const std::atomic<bool>* cancel) {
  std::set<factors::Variable> counts;
  const std::span<const std::int64_t> upper = get_upper_states(program);
  if (std::ranges::none_of(upper, [](std::int64_t bound) { return bound > 1; })) return counts;
  const std::unique_ptr<factors::FactorGraph> graph = build_factor_graph(program, cancel);
  for (const factors::Factor& factor : graph ? graph->get_factors() : std::span<const factors::Factor>()) {
    if (is_count_distribution(factor.distribution)) counts.insert_range(factor.variate_states);
  }
  return counts;
}

}  // namespace

std::vector<LowBound> find_low_bounds(const BoundProgram& program, std::size_t point_count,
                                      const StateSampler& sampler, const std::atomic<bool>* cancel) {
  constexpr int kDrawCount = 1000;
  constexpr int kMinHitCount = 10;
  constexpr int kMaxTrialsPerState = 3;
  struct Tally {
    int hit_count = 0;
    int trial_count = 0;
    bool continues = false;
  };

  const std::set<factors::Variable> counts = find_counts(program, cancel);
  const std::span<const std::int64_t> upper = get_upper_states(program);
  std::map<factors::Variable, Tally> tallies;
  int trial_count = 0;
  for (int draw = 0; draw < kDrawCount && point_count > 0 && !counts.empty(); ++draw) {
    const std::size_t point = draw % point_count;
    const std::span<std::int64_t> states = sampler.draw(point);
    for (const factors::Variable count : counts) {
      if (states.empty() || states[count] != upper[count]) continue;
      Tally& tally = tallies[count];
      ++tally.hit_count;
      if (tally.continues || ++tally.trial_count > kMaxTrialsPerState || ++trial_count > kDrawCount) continue;
      ++states[count];
      tally.continues = sampler.is_possible(point);
      --states[count];
    }
  }
  // Many elements that each seldom reach their bound matter as much as one that often does.
  std::vector<LowBound> bounds;
  int total_hit_count = 0;
  for (const auto& [count, tally] : tallies) {
    if (!tally.continues) continue;
    total_hit_count += tally.hit_count;
    bounds.push_back(
        {format_state_name(program, count), upper[count], static_cast<double>(tally.hit_count) / kDrawCount});
  }
  if (total_hit_count < kMinHitCount) bounds.clear();
  return bounds;
}

}  // namespace ppc::model
