#include "runtime/mcmc/mode_search.h"

#include <fmt/core.h>

#include <cmath>
#include <ranges>

#include "runtime/mcmc/initial_optimization.h"
#include "runtime/mcmc/streams.h"

namespace ppc::mcmc {
namespace {

constexpr int kTotalStartCount = 16;  // The chains' own starts included.
constexpr int kMaxStartGradientCount = 30;
constexpr int kMaxPreconditionedGradientCount = 60;
constexpr int kMaxProbeCount = 4;  // Per search.
constexpr int kMinProbeLength = 20;
constexpr int kMinProbeLengthForMass = 60;
constexpr int kMaxProbeLength = 256;
constexpr std::size_t kMinShallowProbeDimension = 200;
constexpr int kShallowProbeDepth = 4;

SecondaryMode describe_mode(const Region& region, const Region& reference, bool contains_chain) {
  const std::size_t coordinate = find_separating_coordinate(region, reference);
  return {.contains_chain = contains_chain,
          .min_log_mass_ratio = region.log_mass.lower - reference.log_mass.upper,
          .max_log_mass_ratio = region.log_mass.upper - reference.log_mass.lower,
          .center = {region.center.point.begin(), region.center.point.end()},
          .reference_center = {reference.center.point.begin(), reference.center.point.end()},
          .coordinate = coordinate,
          .variable = fmt::format("x.{}", coordinate + 1),
          .value = region.center.point[coordinate],
          .reference_value = reference.center.point[coordinate]};
}

/// `regions` is not empty.
const Region& find_max_mass_region(std::span<const Region> regions) {
  return *std::ranges::max_element(regions, {}, [](const Region& region) { return region.log_mass.lower; });
}

/// Returns whether two regions have one level of log density and no barrier between them.
bool are_same_mode(Objective& objective, const Region& first, const Region& second) {
  const double max_gap = 2 * get_log_density_scale(first.center.point.size());
  return std::abs(first.mean_log_density - second.mean_log_density) < max_gap &&
         !has_barrier(objective, first.center, second.center);
}

}  // namespace

ModeSearch::ModeSearch(std::span<Chain> chains, MetricAdaptation& adaptation, const SampleOptions& options)
    : chains_(chains), adaptation_(adaptation), options_(options), abandoned_positions_(chains.size()) {}

void ModeSearch::update_chain_regions() {
  chain_regions_.clear();
  if (!is_adapted()) return;
  std::vector<std::optional<Region>> regions(chains_.size());
  for_each_chain(chains_, options_.threads, [&](Chain& chain) {
    regions[chain.index()].emplace(chain, adaptation_.get_history(chain));
  });
  for (std::optional<Region>& region : regions) chain_regions_.push_back(std::move(*region));
}

void ModeSearch::search_starts() {
  if (!is_adapted()) probe_chain_regions();
  const std::vector<Position> candidates = find_candidates();
  chains_.front().run_timed([&](Chain& owner) {
    AuxiliaryObjective objective(owner);
    int probe_count = 0;
    for (const Position& candidate : candidates) {
      if (probe_count > 0 && is_in_known_basin(objective, candidate)) continue;
      std::optional<Region> region = run_probe(owner, candidate, get_dominant_region().metric);
      basins_.push_back({candidate, INFINITY});
      if (region) {
        basins_.push_back({region->center, region->get_max_log_density()});
        probe_regions_.push_back(std::move(*region));
      }
      if (++probe_count == kMaxProbeCount) break;
    }
  });
}

bool ModeSearch::restart_negligible_chains() {
  if (chain_regions_.empty()) return false;
  const Region destination = get_dominant_region();
  bool has_restarted = false;
  for (std::size_t i = 0; i < chains_.size(); ++i) {
    if (!chain_regions_[i].is_negligible_beside(destination)) continue;
    restart_chain(i, destination);
    has_restarted = true;
  }
  return has_restarted;
}

std::vector<SecondaryMode> ModeSearch::find_secondary_modes() {
  AuxiliaryObjective objective(chains_.front());
  const Region& reference = find_max_mass_region(chain_regions_);
  std::vector<const Region*> examined_regions{&reference};
  std::vector<SecondaryMode> modes;
  const auto examine_region = [&](const Region& region, bool contains_chain) {
    if (&region == &reference || region.is_negligible_beside(reference)) return;
    const auto is_separate = [&](const Region* other) {
      return are_separate_modes(objective, region, *other);
    };
    if (std::ranges::all_of(examined_regions, is_separate))
      modes.push_back(describe_mode(region, reference, contains_chain));
    else if (region.has_trend)
      return;
    examined_regions.push_back(&region);
  };
  for (const Region& region : chain_regions_) examine_region(region, true);
  for (const Region& region : probe_regions_) examine_region(region, false);
  return modes;
}

const Region& ModeSearch::get_dominant_region() const {
  const Region& sampled = find_max_mass_region(chain_regions_);
  if (probe_regions_.empty()) return sampled;
  const Region& probed = find_max_mass_region(probe_regions_);
  return probed.log_mass.lower > sampled.log_mass.lower ? probed : sampled;
}

bool ModeSearch::is_far_below_all(double log_density) const {
  const auto dimension = static_cast<double>(chains_.front().position.point.size());
  return get_dominant_region().mean_log_density - log_density > 1000 + 50 * dimension;
}

bool ModeSearch::is_negligible_optimum(double log_density) const {
  const TransformedDensity& density = *chains_.front().density;
  if (!density.transform) return is_far_below_all(log_density);
  // Whitened coordinates have about the same volume in every mode, so only the others can offset a lower
  // peak.
  const auto count = static_cast<double>(density.list_unwhitened_coordinates().size());
  return get_dominant_region().center.log_density - log_density > 50 + 5 * count;
}

bool ModeSearch::is_in_known_basin(Objective& objective, const Position& position) const {
  const auto contains_position = [&](const Position& center, double max_log_density) {
    return position.log_density <= max_log_density && !has_barrier(objective, position, center);
  };
  return std::ranges::any_of(chain_regions_,
                             [&](const Region& region) {
                               return contains_position(region.center, region.get_max_log_density());
                             }) ||
         std::ranges::any_of(basins_, [&](const Basin& basin) {
           return contains_position(basin.position, basin.max_log_density);
         });
}

Rng ModeSearch::create_stream(const Chain& chain) const {
  return Rng(create_chain_stream(options_, chain.index(), Stream::ModeSearch)(), stream_count_);
}

void ModeSearch::probe_chain_regions() {
  chain_regions_.clear();
  for (Chain& owner : chains_) {
    owner.run_timed([&](Chain& chain) {
      AuxiliaryObjective objective(chain);
      Position optimum = chain.position;
      auto region = chain_regions_.end();
      if (!chain_regions_.empty()) {
        const Region& dominant = get_dominant_region();
        optimize_preconditioned(objective, optimum, dominant.metric, kMaxPreconditionedGradientCount,
                                dominant.get_max_log_density());
        region = std::ranges::find_if(chain_regions_, [&](const Region& known) {
          return optimum.log_density <= known.get_max_log_density() &&
                 !has_barrier(objective, optimum, known.center);
        });
      }
      chain_regions_.push_back(region != chain_regions_.end()
                                   ? *region
                                   : run_probe(chain, chain.position, chain.integrator.metric)
                                         .or_else([&] { return std::optional(get_dominant_region()); })
                                         .value());
    });
  }
}

std::vector<Position> ModeSearch::find_candidates() {
  const Region& dominant = get_dominant_region();
  ++stream_count_;
  std::vector<std::vector<Position>> optima(chains_.size());
  for_each_chain(chains_, options_.threads, [&](Chain& chain) {
    AuxiliaryObjective objective(chain);
    std::vector<Position> starts = std::exchange(abandoned_positions_[chain.index()], {});
    if (!has_drawn_starts_) starts.append_range(draw_starts(chain, objective));
    for (Position& position : starts) {
      optimize_start(objective, position, kMaxStartGradientCount);
      optimize_preconditioned(objective, position, dominant.metric, kMaxPreconditionedGradientCount,
                              dominant.get_max_log_density());
      if (!is_negligible_optimum(position.log_density) && !is_in_known_basin(objective, position))
        optima[chain.index()].push_back(std::move(position));
    }
  });
  has_drawn_starts_ = true;
  std::vector<Position> candidates(std::from_range, std::views::join(optima));
  std::ranges::stable_sort(candidates, std::greater(), &Position::log_density);
  return candidates;
}

std::vector<Position> ModeSearch::draw_starts(Chain& chain, Objective& objective) const {
  const int start_count = std::max((kTotalStartCount - 1) / static_cast<int>(chains_.size()), 1);
  Rng rng = create_stream(chain);
  std::vector<Position> starts;
  try {
    while (std::ssize(starts) < start_count) {
      Position start = objective.find_start(rng, options_.init_radius, chain.get_start_hook(), chain.index());
      if (!starts.empty() && std::ranges::equal(start.point, starts.back().point)) break;  // A fixed start.
      starts.push_back(std::move(start));
    }
  } catch (const InitializationError&) {  // NOLINT(bugprone-empty-catch): valid starts are rare, so those
                                          // found suffice.
  }
  return starts;
}

std::optional<Region> ModeSearch::run_probe(Chain& owner, const Position& start, const Metric& metric) {
  ++stream_count_;
  const SampleCallbacks no_callbacks;
  SampleOptions options = options_;
  // In many dimensions one chain's few draws fit a poor metric, under which deep trees would be wasted.
  if (start.point.size() >= kMinShallowProbeDimension)
    options.max_depth = std::min(options.max_depth, kShallowProbeDepth);
  Chain probe(owner.index(), owner.integrator.density(), options, no_callbacks, create_stream(owner));
  probe.position = start;
  probe.integrator.metric = metric;
  probe.search_step_size();
  MetricAdaptation adaptation({&probe, 1}, options);
  AuxiliaryObjective objective(owner);
  for (int end = get_next_synchronization_point(0);; end = get_next_synchronization_point(end)) {
    const WindowStatus status = adaptation.run_window(end, end);
    Region region(probe, adaptation.get_history(probe));
    objective.unreported_gradients += probe.integrator.take_gradient_count();
    if (end < kMinProbeLength) continue;
    if (end >= kMaxProbeLength) return region;
    const bool is_settled = end >= kMinAdaptationLength && status.is_stationary;
    if (chain_regions_.empty()) {
      if (is_settled) return region;
      continue;
    }
    const Region& dominant = get_dominant_region();
    if (are_same_mode(objective, region, find_max_mass_region(chain_regions_))) return std::nullopt;
    const bool is_reliable = end >= kMinProbeLengthForMass || is_far_below_all(region.mean_log_density);
    if (is_reliable && region.is_negligible_beside(dominant)) return region;
    if (is_settled && dominant.is_negligible_beside(region)) return region;
    // Group moves take a probe out of the neck of a funnel, which could otherwise pass for a mode.
    if (end >= kMinProbeLengthForMass && probe.groups.empty()) adaptation.share_groups();
  }
}

void ModeSearch::restart_chain(std::size_t index, const Region& destination) {
  Chain& chain = chains_[index];
  Region& region = chain_regions_[index];
  ++chain.report.restarts;
  chain.report.restart_log.push_back(
      {.iteration = chain.report.warmup,
       .old_log_density = region.mean_log_density,
       .new_log_density = destination.mean_log_density,
       .max_log_mass_ratio = region.log_mass.upper - destination.log_mass.lower});
  basins_.push_back({region.center, region.get_max_log_density()});
  abandoned_positions_[index].push_back(chain.position);

  // Chains take different draws, from the second half of the window.
  const std::size_t point_count = destination.points.size();
  chain.position.point = destination.points[point_count - 1 - index * point_count / (2 * chains_.size())];
  chain.integrator.evaluate(chain.position);
  chain.integrator.metric = destination.metric;
  chain.step_size = destination.step_size;
  adaptation_.get_history(chain) = {};
  region = destination;
}

}  // namespace ppc::mcmc
