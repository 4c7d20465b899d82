#include <algorithm>
#include <cmath>
#include <ranges>

#include "ppc/model.h"
#include "ppc/sample.h"
#include "runtime/driver/rejection_cause.h"
#include "runtime/driver/start.h"
#include "runtime/mcmc/options.h"
#include "runtime/mcmc/snapshot.h"
#include "runtime/mcmc/solver_budget.h"
#include "runtime/mcmc/streams.h"
#include "support/parallel.h"

namespace ppc {
namespace {

using mcmc::create_chain_stream;
using mcmc::Stream;

constexpr int kBoundCheckPointCount = 100;

/// The evaluator of one chain, and the state with which it converts points to a model's columns.
class ChainEvaluator {
 public:
  ChainEvaluator(const Model& model, const SampleOptions& options, int chain, int threads)
      : evaluator(model.evaluator({}, threads, options.cancel)),
        budget(*evaluator),
        rng_(create_chain_stream(options, chain, Stream::Values)),
        warmup_rng_(create_chain_stream(options, chain, Stream::WarmupValues)),
        values_(model.column_names().size()) {}

  std::span<const double> values(const Draw& draw) {
    const std::optional<std::string> failure =
        evaluator->generate(draw.point, draw.warmup ? warmup_rng_ : rng_, values_);
    if (!draw.warmup) failures_.count_generation(failure);
    return values_;
  }

  void add_to(ChainReport& report) const {
    report.failed_generations = failures_.failed_generations;
    report.first_failed_generation = failures_.first_failed_generation;
  }

  void add_to(ChainSnapshot& snapshot) const {
    add_to(snapshot.report);
    snapshot.values_rng = rng_;
  }

  void restore(const ChainSnapshot& snapshot, bool warmup_values) {
    const ChainReport& report = snapshot.report;
    failures_ = report;
    budget.disable();
    rng_ = snapshot.values_rng;
    evaluator->skip_generations(std::int64_t{report.draws} + (warmup_values ? report.warmup : 0));
  }

  std::unique_ptr<Evaluator> evaluator;
  mcmc::SolverBudget budget;                        ///< The density that the chain evaluates.
  std::vector<std::vector<double>> thinned_points;  ///< Kept if the model has integer parameters.

 private:
  ChainReport failures_;
  Rng rng_;
  Rng warmup_rng_;
  std::vector<double> values_;
};

/// Replaces the unconstrained coordinate that describes `mode` by the parameter that it changes most.
void name_separating_parameter(const Model& model, Evaluator& evaluator, SecondaryMode& mode) {
  std::vector<double> shifted_center = mode.reference_center;
  shifted_center[mode.coordinate] = mode.center[mode.coordinate];
  const std::size_t column_count = model.column_count(Block::Parameters);
  std::vector<double> values(column_count);
  std::vector<double> reference_values(column_count);
  std::vector<double> shifted_values(column_count);
  if (evaluator.constrain(mode.center, Block::Parameters, values) ||
      evaluator.constrain(mode.reference_center, Block::Parameters, reference_values) ||
      evaluator.constrain(shifted_center, Block::Parameters, shifted_values))
    return;
  for (const OutputVariable& variable : model.variables()) {
    if (variable.block == Block::Parameters && variable.arrays[0].is_integer)
      std::ranges::copy_n(reference_values.begin() + variable.first_column, variable.column_count,
                          shifted_values.begin() + variable.first_column);
  }
  const std::size_t column = std::ranges::max(std::views::iota(0UZ, column_count), {}, [&](std::size_t i) {
    return std::abs(shifted_values[i] - reference_values[i]);
  });
  mode.variable = model.column_names()[column];
  mode.value = values[column];
  mode.reference_value = reference_values[column];
}

}  // namespace

SampleReport sample(const Model& model, const ModelSampleOptions& options, const SampleCallbacks& callbacks) {
  const std::vector<Data>& inits = options.inits;
  mcmc::check(options);
  mcmc::check_per_chain_count("sets of starting values", inits.size(), options.chains);
  std::vector<ChainEvaluator> generators;
  generators.reserve(options.chains);
  for (int chain = 0; chain < options.chains; ++chain) {
    // Threads beyond one per chain parallelize long loops.
    generators.emplace_back(model, options, chain,
                            std::max(resolve_thread_count(options.threads) / options.chains, 1));
    if (options.resume != nullptr && chain < std::ssize(*options.resume))
      generators.back().restore((*options.resume)[chain], options.warmup_values);
  }

  SampleCallbacks inner = callbacks;
  inner.on_start = make_init_hook(
      inits, [&](int chain) -> Evaluator& { return *generators[chain].evaluator; }, callbacks.on_start);
  inner.on_tuned = [&](int chain, const Tuning& tuning) {
    generators[chain].budget.disable();
    if (callbacks.on_tuned) callbacks.on_tuned(chain, tuning);
  };
  std::vector<double> last_point;  // Of the first chain.
  inner.on_draw = [&](Draw draw) {
    if (draw.chain == 0 && draw.iteration + 1 == draw.planned) last_point.assign_range(draw.point);
    if (!draw.warmup && model.integer_count() > 0 &&
        draw.iteration % (draw.planned / kBoundCheckPointCount + 1) == 0)
      generators[draw.chain].thinned_points.emplace_back(std::from_range, draw.point);
    if (!draw.warmup || options.warmup_values) draw.values = generators[draw.chain].values(draw);
    if (callbacks.on_draw) callbacks.on_draw(draw);
  };
  if (callbacks.on_snapshot) {
    inner.on_snapshot = [&](std::vector<ChainSnapshot> chains, int planned) {
      for (std::size_t i = 0; i < chains.size(); ++i) generators[i].add_to(chains[i]);
      callbacks.on_snapshot(std::move(chains), planned);
    };
  }
  try {
    SampleReport report =
        sample([&](int chain) -> Density& { return generators[chain].budget; }, options, inner);
    for (int chain = 0; chain < options.chains; ++chain) generators[chain].add_to(report.chains[chain]);
    for (SecondaryMode& mode : report.chains.front().secondary_modes)
      name_separating_parameter(model, *generators.front().evaluator, mode);
    if (report.cancelled) return report;
    report.rejection_cause = find_rejection_cause(model, report.chains, last_point, options.cancel);
    const std::vector points(std::from_range, generators |
                                                  std::views::transform(&ChainEvaluator::thinned_points) |
                                                  std::views::join);
    report.low_bounds = generators.front().evaluator->find_low_bounds(points);
    return report;
  } catch (const InitializationError& failure) {
    throw explain_initialization_error(failure, *generators.front().evaluator);
  }
}

}  // namespace ppc
