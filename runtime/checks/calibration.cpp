#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <ranges>

#include "ppc/methods.h"
#include "ppc/random.h"
#include "ppc/stan_csv.h"
#include "runtime/checks/refits.h"
#include "runtime/model/model_access.h"

namespace ppc {
namespace {

constexpr Derivation kSimulating{.replicate = true, .prior = true, .omit_generated = true};
/// The transitions between the draws of the prior that are used, which must be nearly independent.
constexpr int kMinPriorThinning = 20;
/// The probability of a finding for a calibrated model, over all its quantities.
constexpr double kFalseAlarmRate = 0.01;

/// Returns the name of the outcome if `variable` is a replicate, and otherwise an empty string.
std::string get_outcome_name(const OutputVariable& variable) {
  return variable.block == Block::GeneratedQuantities ? variable.name.substr(0, variable.name.rfind("_rep"))
                                                      : "";
}

/// Returns the elements of `array` from the model's `columns`, in row-major order.
DataValue to_data_value(const OutputArray& array, std::span<const double> columns) {
  std::vector<std::size_t> offsets{array.first_column};
  for (const auto [size, stride] : std::views::zip(array.shape, array.strides)) {
    for (const std::size_t offset : std::exchange(offsets, {})) {
      for (std::int64_t k = 0; k < size; ++k) offsets.push_back(offset + k * stride);
    }
  }
  DataValue value{.shape = array.shape, .origin = "the simulation"};
  for (const std::size_t offset : offsets) value.reals.push_back(columns[offset]);
  return value;
}

/// Returns the rank of `truth` among evenly spaced draws of a column. Ties are broken at random.
double compute_rank(double truth, const Posterior& posterior, std::size_t column, Rng& rng) {
  const std::size_t length = posterior.length();
  int below_count = 0;
  int tie_count = 0;
  for (std::size_t k = 0; k < Calibration::kMaxRank; ++k) {
    const std::size_t index = k * length * posterior.chains.size() / Calibration::kMaxRank;
    const double draw = posterior.row(index / length, index % length)[column];
    below_count += draw < truth ? 1 : 0;
    tie_count += draw == truth ? 1 : 0;
  }
  return below_count + std::uniform_int_distribution(0, tie_count)(rng);
}

RefitResult fit_and_rank(const Model& simulated, std::span<const double> truth, RunOptions options) {
  const std::unique_ptr<Evaluator> evaluator = simulated.evaluator({}, 1, options.cancel);
  std::vector<double> point(simulated.dimension());
  std::vector<double> gradient(point.size());
  if (evaluator->unconstrain(truth, point)) throw Error(evaluator->get_last_failure());
  const double true_log_density = evaluator->log_density_gradient(point, gradient);

  options.keep = get_variable_names(simulated, Block::Parameters);
  const Posterior posterior = sample_posterior(simulated, options);
  if (posterior.cancelled) throw Cancelled();
  Rng rng(checks::draw_refit_seeds(options.seed, 1).front(), 0);
  RefitResult result{{compute_rank(true_log_density, posterior, 0, rng)}, posterior.verdict.ok()};
  for (std::size_t k = 0; k < truth.size(); ++k)
    result.values.push_back(compute_rank(truth[k], posterior, posterior.count_method_columns() + k, rng));
  return result;
}

/// Fills the histogram, whose bins expect at least five ranks if there are ten, and tests it.
void test_uniformity(Calibration::Quantity& quantity) {
  const auto count = static_cast<double>(quantity.ranks.size());
  int bin_count = 2;
  for (const int divisor : {4, 5, 10}) bin_count = count >= 5 * divisor ? divisor : bin_count;
  quantity.histogram.assign(bin_count, 0);
  for (const int rank : quantity.ranks)
    ++quantity.histogram.at(rank * bin_count / (Calibration::kMaxRank + 1));
  const double expected = count / bin_count;
  double statistic = 0;
  for (const int observed : quantity.histogram)
    statistic += (observed - expected) * (observed - expected) / expected;
  quantity.p_value = boost::math::gamma_q(0.5 * (bin_count - 1), 0.5 * statistic);
}

void check_ranks(Calibration& calibration) {
  std::vector<const Calibration::Quantity*> failed;
  for (const Calibration::Quantity& quantity : calibration.quantities) {
    if (quantity.p_value * static_cast<double>(calibration.quantities.size()) < kFalseAlarmRate)
      failed.push_back(&quantity);
  }
  if (failed.empty()) return;
  std::ranges::stable_sort(failed, {}, &Calibration::Quantity::p_value);
  Finding finding{
      "miscalibrated",
      fmt::format("the ranks are not uniform for {} of {} quantities, most of all {} (p = {:.1g}).",
                  failed.size(), calibration.quantities.size(), failed.front()->name,
                  failed.front()->p_value),
      "look for an `_rng` function that differs from its density, a prior that is computed from the outcome, "
      "or a posterior that the sampler does not explore"};
  for (const Calibration::Quantity* quantity : failed) finding.variables.push_back(quantity->name);
  calibration.findings.push_back(std::move(finding));
}

}  // namespace

RefitResult checks::rank_simulation(const Model& model, const Refit& refit, const RunOptions& options) {
  const Model simulator = model.with_derivation(kSimulating);
  if (refit.simulation.size() != simulator.column_count())
    throw Error(DiagnosticCode::Mismatch, "the simulation was planned for another model");
  if (static_cast<double>(options.chains) * options.draws < Calibration::kMaxRank) {
    throw Error(DiagnosticCode::Argument,
                fmt::format("calibration needs {} draws of each fit", Calibration::kMaxRank),
                {"raise ", OptionReference{Option::Draws}});
  }
  Data data = model.data();
  for (const OutputVariable& variable : simulator.variables()) {
    if (const std::string name = get_outcome_name(variable); !name.empty())
      data[name] = to_data_value(variable.arrays.front(), refit.simulation);
  }
  try {
    return fit_and_rank(ModelAccess::rebind(model, std::move(data), {.omit_generated = true}),
                        std::span(refit.simulation).first(simulator.column_count(Block::Parameters)),
                        options);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    // Leaving out simulations by their data alone does not bias the ranks of the others.
    return {.failure = error.get_diagnostics().front().message};
  }
}

RefitPlan plan_calibration(const Model& model, int simulation_count, const SampleOptions& options) {
  if (simulation_count < 1) throw Error(DiagnosticCode::Argument, "calibration needs at least 1 simulation");
  const Model simulator = model.with_derivation(kSimulating);
  const std::vector<DeclaredVariable> declared = model.program().variables();
  for (const OutputVariable& variable : simulator.variables()) {
    const std::string name = get_outcome_name(variable);
    if (name.empty() || std::ranges::contains(declared, name, &DeclaredVariable::name)) continue;
    throw Error(DiagnosticCode::Program,
                fmt::format("cannot fit simulated values of `{}`, which is transformed data", name),
                "declare the outcome in the data block");
  }

  RunOptions prior_options;
  prior_options.seed = options.seed;
  prior_options.threads = options.threads;
  prior_options.cancel = options.cancel;
  prior_options.target_acceptance = options.target_acceptance;
  const int kept_count = 1 + (simulation_count - 1) / prior_options.chains;
  prior_options.thin = std::max(kMinPriorThinning, prior_options.draws / kept_count);
  prior_options.draws = static_cast<int>(std::min(1e9, static_cast<double>(kept_count) * prior_options.thin));
  const Posterior prior = sample_posterior(simulator, prior_options);
  if (prior.cancelled) throw Cancelled();

  RefitPlan plan;
  for (Finding finding : prior.verdict.findings) {
    finding.problem = "in the sample of the prior, " + finding.problem;
    if (finding.serious) plan.findings.push_back(std::move(finding));
  }
  for (const auto [k, seed] :
       std::views::enumerate(checks::draw_refit_seeds(options.seed, simulation_count))) {
    const std::span<const double> row = prior.row(k % prior_options.chains, k / prior_options.chains);
    plan.refits.push_back(
        {.seed = seed, .simulation = {std::from_range, row.subspan(prior.count_method_columns())}});
  }
  return plan;
}

Calibration summarize_calibration(const Model& model, const RefitPlan& plan,
                                  std::span<const RefitResult> results) {
  Calibration calibration{.quantities = {{"lp__"}}, .findings = checks::collect_findings(plan, results)};
  for (const std::string& column :
       std::span(model.column_names()).first(model.column_count(Block::Parameters)))
    calibration.quantities.push_back({element_name(column)});
  std::vector<std::string> failures;
  for (const RefitResult& result : results) {
    if (!result.failure.empty()) failures.push_back(result.failure);
    for (auto&& [quantity, rank] : std::views::zip(calibration.quantities, result.values))
      quantity.ranks.push_back(static_cast<int>(rank));
  }
  if (failures.size() == results.size()) {
    throw Error(DiagnosticCode::Data, fmt::format("no simulation could be fitted{}",
                                                  failures.empty() ? "" : ": " + failures.front()));
  }
  if (!failures.empty()) {
    calibration.findings.push_back(
        {.kind = "skipped_simulations",
         .problem = fmt::format("{} of {} simulations could not be fitted, and are left out. The first: {}",
                                failures.size(), results.size(), failures.front()),
         .help = "narrow the priors, so that they give data that the model accepts",
         .serious = false});
  }
  std::ranges::for_each(calibration.quantities, test_uniformity);
  check_ranks(calibration);
  return calibration;
}

}  // namespace ppc
