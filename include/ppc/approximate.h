#pragma once
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "ppc/density.h"
#include "ppc/start.h"

#pragma GCC visibility push(default)
/// Optimization and approximate inference on the unconstrained scale. All functions throw
/// `InitializationError` if no initial point is valid, `Cancelled` if the `cancel` flag is set, and `Error`
/// for a density of dimension 0.
namespace ppc {

enum class Optimizer {
  Lbfgs,
  Bfgs,    ///< Stores a dense inverse Hessian.
  Newton,  ///< Computes the dense Hessian at each step, by finite differences of gradients.
};

/// Stan's convergence tolerances, with its defaults. A search stops at the first one that a step meets,
/// unless a step along one coordinate would still increase the log density by 0.1 and by ten times
/// `objective`. `optimize` also continues to the mode if that is higher by twice as much.
struct Tolerances {
  double objective = 1e-12;  ///< On the change in log density.
  double relative_objective =
      1e4;  ///< On that change divided by the magnitude of the log density, in machine epsilons.
  double gradient = 1e-8;  ///< On the Euclidean norm of the gradient.
  /// On the gradient's squared norm under the inverse Hessian, divided by the magnitude of the log density,
  /// in machine epsilons.
  double relative_gradient = 1e7;
  double step = 1e-8;  ///< On the Euclidean norm of the step.
};

/// The state of a search after one iteration. The spans are valid only during the callback.
struct Iterate {
  int path = 0;       ///< From 0.
  int iteration = 0;  ///< 0 is the initial point.
  std::span<const double> point;
  std::span<const double> gradient;
  double log_density = 0;
  std::optional<double>
      elbo;  ///< The evidence lower bound of Pathfinder's Gaussian at this point, if it has one.
};

struct SearchOptions {
  std::uint64_t seed = 0;
  double init_radius = 2;
  StartHook on_start;
  int max_iterations = 10000;
  const std::atomic<bool>* cancel = nullptr;
  int first_id = 1;                        ///< Path k has the random streams of id `first_id` + k.
  Optimizer optimizer = Optimizer::Lbfgs;  ///< Pathfinder requires L-BFGS.
  std::optional<int> history;            ///< The history size of L-BFGS. If absent, 20, or 6 for Pathfinder.
  std::optional<double> first_step;      ///< The first trial step, as a multiple of the gradient.
  std::optional<Tolerances> tolerances;  ///< If absent, the search converges to rounding error.
  std::function<void(const Iterate&)> on_iterate;  ///< Calls for different paths may be concurrent.
  /// If false, the density is not evaluated at the approximate draws. Their `log_density` and Pareto k are
  /// then NaN, and Pathfinder does not resample.
  bool evaluate_draws = true;
  /// Returns whether moving coordinate `index` of `point` to infinity with the sign of `direction` approaches
  /// a declared bound. `optimize` accepts a supremum there as a mode. If empty, no coordinate has a bound.
  std::function<bool(std::span<const double> point, std::size_t index, double direction)> approaches_bound;
};

/// Why a search terminated. The values that end in `Tolerance` name the member of `Tolerances` that was met.
enum class TerminationReason {
  Converged,
  ObjectiveTolerance,
  RelativeObjectiveTolerance,
  GradientTolerance,
  RelativeGradientTolerance,
  StepTolerance,
  MaxIterations,
  Stalled,
  SupremumAtInfinity
};

struct Mode {
  std::vector<double> point;
  double log_density = 0;
  int iterations = 0;
  bool converged = false;  ///< False for `MaxIterations` and the reasons after it.
  TerminationReason termination_reason = TerminationReason::Converged;
  /// For `SupremumAtInfinity`, a direction along which the density increases towards its supremum.
  std::vector<double> diverging_direction;
};

/// Returns the initial point of a search with these options. The dimension may be 0.
[[nodiscard]] std::vector<double> find_start(Density& density, const SearchOptions& options);

/// Searches for a local maximum. It escapes saddle points and minima, and detects a supremum at infinity.
[[nodiscard]] Mode optimize(Density& density, const SearchOptions& options);

struct ApproximateDraw {
  std::vector<double> point;
  double log_density = 0;  ///< Minus infinity if the density rejects the point.
  double log_approximation = 0;
  int path = 0;  ///< From 0, for Pathfinder.
};

struct Approximation {
  std::vector<ApproximateDraw> draws;
  /// The tail index of the importance ratios. Above 0.7, the approximation is poor.
  double pareto_k = 0;
};

using HessianProduct = std::function<void(std::span<const double> direction, std::span<double> product)>;

/// Draws from the Gaussian that has the density's Hessian at `mode`. `hessian` multiplies by that Hessian; if
/// it is empty, finite differences of gradients are used. Throws `Error` unless the Hessian is negative
/// definite.
[[nodiscard]] Approximation laplace(Density& density, std::span<const double> mode,
                                    const HessianProduct& hessian, int draws, const SearchOptions& options);

struct PathfinderOptions : SearchOptions {
  int paths = 4;
  int draws = 1000;
  int threads = 0;
  bool distinct = false;  ///< Resamples without replacement, as for the initial points of chains.
  bool resample =
      true;  ///< If false, the result is the draws of every path in order, and `draws` is ignored.
  /// The number of draws from each path's best Gaussian. If absent, the larger of `draws` and 1000.
  std::optional<int> path_draws;
  int elbo_draws = 25;  ///< The number of draws for each estimate of the evidence lower bound.
  /// Called with the draws of each path, which are empty if it has no valid Gaussian. Calls may be
  /// concurrent.
  std::function<void(int path, std::span<const ApproximateDraw>)> on_path;
};

/// Multi-path Pathfinder (Zhang, Carpenter, Gelman and Vehtari, 2022): the best Gaussian along each L-BFGS
/// path, then Pareto-smoothed importance resampling. `density_of` returns a separate instance for each path.
[[nodiscard]] Approximation pathfinder(const std::function<Density&(int path)>& density_of,
                                       const PathfinderOptions& options);

}  // namespace ppc
#pragma GCC visibility pop
