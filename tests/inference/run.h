#pragma once
#include <doctest/doctest.h>

#include "ppc/diagnostics.h"
#include "ppc/sample.h"
#include "tests/inference/targets.h"

namespace ppc::targets {

using Statistics = std::function<std::vector<double>(std::span<const double> point)>;

inline std::vector<double> coordinates(std::span<const double> point) { return {point.begin(), point.end()}; }

/// A finished run, with the summaries of some statistics of its draws.
struct Run {
  Run(const Target& target, const SampleOptions& options, const Statistics& statistics = coordinates,
      SampleCallbacks callbacks = {})
      : densities(options.chains, target),
        gradients(options.chains),
        transition_statistics(options.chains),
        tunings(options.chains),
        steps(options.chains) {
    DrawTable table(statistics(std::vector<double>(target.dimension())).size(), options.chains);
    callbacks.on_draw = [&](const Draw& draw) {
      gradients[draw.chain] += draw.transition.gradients;
      steps[draw.chain].push_back(draw.transition.step_size);
      if (draw.warmup) return;
      transition_statistics[draw.chain].add(draw.transition, options.max_depth);
      table.append(draw.chain, statistics(draw.point));
    };
    callbacks.on_tuned = [&](int chain, const Tuning& tuning) { tunings[chain] = tuning; };
    report = sample([&](int chain) -> Density& { return densities[chain]; }, options, callbacks);
    summaries = table.summarize(1);
  }

  void check_means(const std::vector<double>& expected) const {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      INFO("statistic ", i, ": ", summaries[i].mean, " ± ", summaries[i].mcse, " for ", expected[i]);
      CHECK(std::abs(summaries[i].mean - expected[i]) < 4.5 * summaries[i].mcse);
    }
  }

  std::vector<Target> densities;
  std::vector<std::int64_t> gradients;
  std::vector<TransitionStatistics> transition_statistics;
  std::vector<Tuning> tunings;
  std::vector<std::vector<double>> steps;  ///< Of every transition of each chain, warm-up included.
  SampleReport report;
  std::vector<Summary> summaries;
};

}  // namespace ppc::targets
