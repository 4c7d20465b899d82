#pragma once
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "ppc/approximate.h"
#include "ppc/model.h"
#include "ppc/posterior.h"
#include "ppc/random.h"

#pragma GCC visibility push(default)
/// The methods of `ppc/approximate.h`, and generated quantities, on a model; `ppc/posterior.h` has sampling.
/// They explain a failed initialization in terms of the program, and return their warnings as findings.
/// Setting the options' `cancel` makes them throw `Cancelled`, even from within a loop of the model.
namespace ppc {

/// The options that apply to a model, in addition to `SearchOptions`.
struct ModelSearch {
  std::vector<Data> inits;  ///< Constrained, and possibly partial: none, one set, or one per path.
  bool jacobian = true;     ///< If false, a mode is that of the constrained density.
};

struct Optimum : Mode {
  std::vector<double> values;  ///< The model's columns.
  std::vector<Finding> findings;
};

/// Returns the initial point of an optimization. The model may have no parameters.
[[nodiscard]] std::vector<double> find_start(const Model& model, const SearchOptions& options,
                                             const ModelSearch& search);

[[nodiscard]] Optimum optimize(const Model& model, const SearchOptions& options, const ModelSearch& search);

/// Draws around the unconstrained `mode`, from `optimize` or `unconstrain_parameters`. The columns begin with
/// `log_p__` and `log_q__`.
[[nodiscard]] Posterior laplace(const Model& model, std::span<const double> mode, int draws,
                                const SearchOptions& options, const ModelSearch& search = {});

/// The columns begin with `lp_approx__`, `lp__` and `path__`.
[[nodiscard]] Posterior pathfinder(const Model& model, const PathfinderOptions& options,
                                   const ModelSearch& search = {});

/// Returns the warning for an optimization that did not converge.
[[nodiscard]] Finding make_unconverged_finding(const Mode& mode, const SearchOptions& options);

enum class Approximator { Laplace, Pathfinder };

/// Tabulates and diagnoses an approximation of a density without a model. The columns are `x.1`, `x.2` and so
/// on.
[[nodiscard]] Posterior to_posterior(const Approximation& approximation, Approximator method,
                                     std::uint64_t seed);

/// Runs Pathfinder, and returns a hook that initializes each chain at a different draw.
[[nodiscard]] StartHook make_pathfinder_start_hook(const Model& model, const SampleOptions& options);

/// Returns a formatted warning for each variable in `starts` that the model does not declare.
[[nodiscard]] std::vector<std::string> unused_starts(const Model& model, const Data& starts);

/// Throws `Error` instead of returning those warnings, for a caller that cannot show them.
void check_starts(const Model& model, const Data& starts);

/// Whether a point is extended by the values of the integer parameters, as `Evaluator` describes.
enum class PointForm { Coordinates, Extended };

/// Returns the unconstrained point of `parameters`. Throws `Error` if one is missing or violates its
/// constraint.
[[nodiscard]] std::vector<double> unconstrain_parameters(const Model& model, const Data& parameters,
                                                         PointForm form = PointForm::Coordinates);

/// Returns the unconstrained point of each draw of `fit`, in chain order. Throws `Error` as `generate` does,
/// and also if the model's data are not coded with the levels of `fit`.
[[nodiscard]] std::vector<std::vector<double>> unconstrain_draws(const Model& model, const Fit& fit,
                                                                 PointForm form = PointForm::Coordinates);

/// Returns the names of the non-empty variables of `block`.
[[nodiscard]] std::vector<std::string> get_variable_names(const Model& model, Block block);

/// Computes a model's columns at unconstrained points, with the random stream of the chain or path `id`.
class ValueGenerator {
 public:
  ValueGenerator(const Model& model, std::uint64_t seed, int id, const std::atomic<bool>* cancel);

  /// The result is valid until the next call. A failure leaves NaN, and is counted in `report`.
  std::span<const double> operator()(std::span<const double> point);

  ChainReport report;

 private:
  std::unique_ptr<Evaluator> evaluator_;
  const std::atomic<bool>* cancel_;
  Rng rng_;
  std::vector<double> values_;
};

struct GenerateOptions {
  std::uint64_t seed = 0;
  int threads = 0;  ///< 0 uses every processor.
  const std::atomic<bool>* cancel = nullptr;
  std::string data_file;  ///< It is only recorded in the headers of the files.
  /// Called after every draw, with all of the model's columns. Calls for different chains may overlap.
  std::function<void(const Draw&)> on_draw;
};

/// Runs generated quantities for each draw of `fit`, which has the model's parameters in any order, and may
/// have other variables. The result has the generated columns alone, and the warnings of `fit`.
/// The data are first recoded to the levels of `fit` by `Model::with_encoding`, which may change sizes.
[[nodiscard]] Posterior generate(const Model& original, const Fit& fit, const GenerateOptions& options);

/// The same, streamed to Stan CSV in an existing directory.
RunResult generate(const Model& original, const Fit& fit, const GenerateOptions& options,
                   const std::filesystem::path& directory);

}  // namespace ppc
#pragma GCC visibility pop
