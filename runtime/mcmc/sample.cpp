#include "ppc/mcmc.h"

#include <algorithm>

#include "runtime/mcmc/options.h"
#include "runtime/mcmc/warmup.h"

namespace ppc {
namespace {

using mcmc::Chain;

void warm_up_chains(std::span<Chain> chains, const SampleOptions& options) {
  for_each_chain(chains, options.threads, &Chain::find_start);
  if (chains.front().position.point.size() == 0) return;
  switch (options.adaptation) {
    case Adaptation::Pooled: return mcmc::run_pooled_warmup(chains, options);
    case Adaptation::Stan: return mcmc::run_stan_warmup(chains, options);
    case Adaptation::None: return mcmc::run_fixed_warmup(chains, options);
  }
}

void restore_chains(std::span<Chain> chains, std::span<const ChainSnapshot> snapshots) {
  if (snapshots.size() != chains.size() || snapshots[0].point.size() != chains[0].position.point.size())
    throw Error(DiagnosticCode::Mismatch, "the chains to resume differ from these in number or in dimension");
  const std::vector<std::vector<double>>& points = snapshots.front().reference_points;
  const std::unique_ptr<Transform> transform =
      points.empty() ? nullptr : chains.front().density->original.fit_transform(points);
  for (Chain& chain : chains) chain.restore(snapshots[chain.index()], transform.get());
}

void report_snapshots(std::span<const Chain> chains, const SampleCallbacks& callbacks, int planned) {
  if (!callbacks.on_snapshot) return;
  std::vector<ChainSnapshot> snapshots;
  for (const Chain& chain : chains) snapshots.push_back(chain.take_snapshot());
  callbacks.on_snapshot(std::move(snapshots), planned);
}

/// Chains advance in rounds, so that a cancelled run has about as many draws from each.
void sample_chains(std::span<Chain> chains, int threads, int total, const SampleCallbacks& callbacks) {
  const int round_length = std::clamp(total / 20, 50, 1000);
  report_snapshots(chains, callbacks, total);
  while (chains.front().report.draws < total) {
    for_each_chain(chains, threads, [&](Chain& chain) {
      for (int i = 0; i < round_length && chain.report.draws < total; ++i) chain.advance(total);
    });
    report_snapshots(chains, callbacks, total);
  }
}

}  // namespace

SampleReport sample(const std::function<Density&(int chain)>& density_of, const SampleOptions& options,
                    const SampleCallbacks& callbacks) {
  mcmc::check(options);
  std::vector<Chain> chains;
  chains.reserve(options.chains);
  for (int i = 0; i < options.chains; ++i) {
    Density& density = density_of(i);
    mcmc::check_memory(options, density.dimension());
    chains.emplace_back(i, density, options, callbacks);
  }

  SampleReport report;
  const auto run = [&](auto phase) {
    try {
      if (!report.cancelled) phase();
    } catch (const Cancelled&) {
      report.cancelled = true;
    }
  };
  if (options.resume != nullptr) {
    restore_chains(chains, *options.resume);
  } else {
    run([&] { warm_up_chains(chains, options); });
    for (Chain& chain : chains) chain.end_warmup();
  }
  run([&] {
    int total = options.draws;
    do {
      sample_chains(chains, options.threads, total, callbacks);
      if (callbacks.on_length_reached && total > 0) total = callbacks.on_length_reached(total);
    } while (chains.front().report.draws < total);
  });
  for (const Chain& chain : chains) report.chains.push_back(chain.report);
  return report;
}

}  // namespace ppc
