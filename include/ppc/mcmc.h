#pragma once
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ppc/density.h"
#include "ppc/start.h"

#pragma GCC visibility push(default)
/// NUTS on any `Density`. `ppc/sample.h` applies it to a model.
namespace ppc {

/// The state from which a chain can resume after warm-up. `ppc/run.h` saves and restores it.
struct ChainSnapshot;

enum class Adaptation {
  Pooled,  ///< Chains share a short warm-up and a low-rank metric, and steps with a large energy error are
           ///< refined.
  Stan,    ///< Stan's windowed adaptation and plain leapfrog steps, independently for each chain.
  None,    ///< Plain leapfrog steps, with the step size and the metric as given.
};

enum class MetricForm {
  Automatic,  ///< The pooled adaptation chooses the rank. Otherwise diagonal.
  Unit,       ///< The identity, never adapted. Invalid with the pooled adaptation.
  Diagonal,
  Dense,
};

/// The constants of `Adaptation::Stan`, under Stan's names. The pooled adaptation requires their defaults.
struct StanAdaptationOptions {
  /// The numbers of transitions before the metric's windows, in the first window, and after the last. A
  /// warm-up that is shorter than their sum is split 15%, 75% and 10%, and one under 20 transitions has no
  /// window.
  int init_buffer = 75;
  int window = 25;
  int term_buffer = 50;
  double gamma = 0.05;  ///< The regularization scale of dual averaging.
  double kappa = 0.75;  ///< The relaxation exponent of dual averaging.
  double t0 = 10;       ///< The iteration offset, which damps the first updates.

  bool operator==(const StanAdaptationOptions&) const = default;
};

/// The draws depend on these options, except `threads` and `cancel`, and on the build and instruction set.
struct SampleOptions {
  int chains = 4;
  int threads = 0;  ///< 0 uses every processor that this process may run on.
  std::uint64_t seed = 0;
  std::optional<int> warmup;  ///< The exact number of transitions. If absent, the adaptation chooses.
  int draws = 1000;
  Adaptation adaptation = Adaptation::Pooled;
  double target_acceptance = 0.8;  ///< The pooled adaptation may raise it.
  int max_depth = 10;
  double init_radius = 2;  ///< Unconstrained initial points are uniform within this distance of zero.
  /// Chain k has the random streams of id `first_chain_id` + k, so that chains may run in separate processes.
  /// Callbacks count chains from 0 whatever their ids.
  int first_chain_id = 1;
  std::optional<double> step_size;  ///< The initial step size. If absent, 1.
  /// Each transition scales the step size up or down by at most this fraction. If absent, 0.1 under the
  /// pooled adaptation and otherwise 0.
  std::optional<double> step_jitter;
  MetricForm metric = MetricForm::Automatic;
  /// The initial inverse metrics: none for the identity, one for all chains, or one per chain. Each is a
  /// diagonal or, under `MetricForm::Dense`, may be a full symmetric matrix in row-major order.
  std::vector<std::vector<double>> inverse_metrics;
  StanAdaptationOptions stan;
  const std::atomic<bool>* cancel = nullptr;  ///< Setting the flag ends the run early.
  /// Snapshots from `on_snapshot`. The chains resume from them without warm-up, until they have `draws` in
  /// total.
  const std::vector<ChainSnapshot>* resume = nullptr;
};

/// The statistics of one NUTS transition.
struct Transition {
  double log_density = 0;
  double acceptance = 0;
  double step_size = 0;
  int depth = 0;
  std::int64_t gradients = 0;  ///< All evaluations since the previous transition, including searches.
  bool divergent = false;
  double energy = 0;
};

/// A chain's state after a transition. The spans are valid only during the callback.
struct Draw {
  int chain = 0;  ///< From 0.
  bool warmup = false;
  int iteration = 0;  ///< From 0, in each phase.
  int planned = 0;    ///< The length of this phase. It may increase if `warmup` is absent.
  Transition transition;
  std::span<const double> point;   ///< Unconstrained.
  std::span<const double> values;  ///< A model's columns. Empty for a bare density.
};

/// The step size and metric of a chain after warm-up.
struct Tuning {
  double step_size = 0;
  std::vector<double> inverse_metric_diagonal;
  int metric_rank = 0;                       ///< The rank of the correction to the diagonal.
  std::vector<double> inverse_metric_dense;  ///< Row-major. Empty unless the form is `MetricForm::Dense`.
};

/// Each callback is optional. Calls for one chain are sequential; calls for different chains may be
/// concurrent. An exception ends the run and propagates from `sample`.
struct SampleCallbacks {
  StartHook on_start;
  /// Called after every transition, including warm-up, so it can also report progress.
  std::function<void(const Draw&)> on_draw;
  /// Called once per chain, when its warm-up ends or is cancelled.
  std::function<void(int chain, const Tuning&)> on_tuned;
  /// Called with no chain running, once every chain has `draws` draws. Returning a larger number extends the
  /// run to that length.
  std::function<int(int draws)> on_length_reached;
  /// Called with no chain running and all at one length: before the first draw, periodically, and after the
  /// last.
  std::function<void(std::vector<ChainSnapshot> chains, int planned)> on_snapshot;
};

/// The points at which warm-up found no finite log density.
struct Rejections {
  std::int64_t count = 0;
  std::vector<std::vector<double>> examples;  ///< A few evenly spaced ones.
};

/// Warm-up moved a chain out of a region with negligible posterior mass.
struct Restart {
  int iteration = 0;
  double old_log_density = 0;     ///< The mean in the region that the chain left.
  double new_log_density = 0;     ///< The mean in the region that it moved to.
  double max_log_mass_ratio = 0;  ///< An upper bound on the log of the old region's mass over the new one's.
};

/// A mode that warm-up found apart from the reference mode, and whose mass may not be negligible. The
/// reference is the mode with the largest lower bound on its mass, among those that contain a chain.
struct SecondaryMode {
  bool contains_chain = false;    ///< If not, the draws omit this mode.
  double min_log_mass_ratio = 0;  ///< Bounds on the log of this mode's mass over the reference mode's.
  double max_log_mass_ratio = 0;
  std::vector<double> center;  ///< The unconstrained mean of this mode.
  std::vector<double> reference_center;
  std::uint64_t coordinate = 0;  ///< The index of the coordinate that best separates the two.
  /// Of a model: the parameter that `coordinate` determines, named as in Stan CSV, and its value at each
  /// center. Of a bare density: the coordinate itself, as `x.1`, `x.2` and so on.
  std::string variable;
  double value = 0;
  double reference_value = 0;
};

struct ChainReport {
  int warmup = 0;  ///< The number of transitions.
  int draws = 0;
  double warmup_seconds = 0;
  double sampling_seconds = 0;
  int restarts = 0;            ///< The number of times that warm-up moved the chain to another region.
  int failed_generations = 0;  ///< Draws after warm-up whose generated quantities failed, and are NaN.
  std::string first_failed_generation;
  Rejections rejections;                       ///< None in a resumed run, which has no warm-up.
  std::vector<Restart> restart_log;            ///< Empty if the report was stored with the count alone.
  std::vector<SecondaryMode> secondary_modes;  ///< Those of the whole run, in the first chain's report.
  std::string
      reparameterization;  ///< `Transform::describe`, in the first chain's report, if warm-up kept one.

  /// `failure` is the result of `Evaluator::generate`.
  void count_generation(const std::optional<std::string>& failure) {
    if (failure && failed_generations++ == 0) first_failed_generation = *failure;
  }
};

/// An element of an integer parameter that reaches its upper bound, although its distribution continues.
struct LowBound {
  std::string element;
  std::int64_t bound = 0;
  double probability = 0;  ///< The estimated posterior probability of the bound.
};

struct SampleReport {
  std::vector<ChainReport> chains;
  bool cancelled = false;
  /// The formatted errors in a model's program that made warm-up reject points, each with its source line and
  /// a fix. Empty if overflow, rounding or solver failure far from the posterior explains all rejections.
  std::string rejection_cause;
  std::vector<LowBound> low_bounds;
};

/// Samples a density by NUTS. `density_of` returns a separate instance for each chain, which must outlive the
/// call. Throws `Error` for invalid options, and `InitializationError`.
SampleReport sample(const std::function<Density&(int chain)>& density_of, const SampleOptions& options,
                    const SampleCallbacks& callbacks);

}  // namespace ppc
#pragma GCC visibility pop
