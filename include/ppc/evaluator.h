#pragma once
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ppc/density.h"
#include "ppc/program.h"

#pragma GCC visibility push(default)
namespace ppc {

class Rng;
struct LowBound;

struct DensityTerms {
  bool drop_constants = true;
  bool jacobian = true;
};

/// The reason why a point has no finite log density.
struct RejectionDetails {
  enum class Kind {
    Statement,      ///< A statement of the program rejects the point, or makes the density zero or NaN.
    FloatingPoint,  ///< Only optimised code fails, and overflow or rounding can explain that.
    InternalError,  ///< Only optimised code fails, and the arithmetic does not explain it.
  };

  Kind kind = Kind::Statement;
  std::string message;  ///< The formatted `Evaluator::get_last_failure`.
  /// The real value that failed a domain check, minus the nearest bound that `message` shows as a value. NaN
  /// if the failure has no such value.
  double violation = std::numeric_limits<double>::quiet_NaN();
};

/// Evaluates a model, with its own scratch memory. Use one per thread. A function that returns an optional
/// message returns the formatted diagnostic if the point is rejected.
///
/// Densities are those of the real parameters, with any integer parameters summed out. For `constrain`,
/// `generate` and `unconstrain`, a point may be extended by their `Model::integer_count()` values in column
/// order, which are then used instead of a draw.
class Evaluator : public Density {
 public:
  /// Returns the log density with `terms`, without its gradient. A rejected point gives minus infinity.
  virtual double log_density(std::span<const double> point, DensityTerms terms) = 0;

  /// Returns the derivative of the log density along `direction`, by forward mode.
  virtual double directional_derivative(std::span<const double> point, std::span<const double> direction) = 0;

  /// Writes the Hessian of the log density times `direction` to `product`, or NaN at a rejected point. It is
  /// exact, by forward over reverse mode, unless the model uses a solver, a decomposition or a host function:
  /// then it is a finite difference of gradients, accurate to about eight digits. Returns whether it is
  /// exact.
  virtual bool hessian_product(std::span<const double> point, std::span<const double> direction,
                               std::span<double> product) = 0;

  /// Fills the symmetric `dimension()` by `dimension()` matrix. Returns whether it is exact, as above.
  virtual bool hessian(std::span<const double> point, std::span<double> matrix) = 0;

  /// Returns the value of `log_density_gradient`, with the program's `print` statements muted.
  virtual double probe_log_density(std::span<const double> point) = 0;

  /// Replays a point in unoptimised code to find why it is rejected. If that code accepts the point,
  /// compares its result with that of the optimised code.
  virtual std::optional<RejectionDetails> inspect_rejection(std::span<const double> point) = 0;
  /// Returns the message of `inspect_rejection`: location, source line, variable and value.
  virtual std::optional<std::string> explain_rejection(std::span<const double> point) = 0;
  /// Like `explain_rejection`, but only where Stan would throw: a term that is merely minus infinity or NaN
  /// gives no message.
  virtual std::optional<std::string> failed_check(std::span<const double> point) = 0;
  /// Returns the diagnostic behind the last message that any function of this evaluator returned.
  [[nodiscard]] virtual const Diagnostic& get_last_failure() const = 0;

  /// Fills the `Model::column_count(last)` columns up to `last`, which is `Parameters` or
  /// `TransformedParameters`, and runs no later block. Integer parameters are drawn given `point`, with a
  /// seed that is a hash of it.
  virtual std::optional<std::string> constrain(std::span<const double> point, Block last,
                                               std::span<double> values) = 0;

  /// Fills one value per column, with the integer parameters drawn from their distribution given `point`. A
  /// failure in generated quantities leaves those columns NaN.
  virtual std::optional<std::string> generate(std::span<const double> point, Rng& rng,
                                              std::span<double> values) = 0;
  /// Returns the counts whose upper bounds cut off their distributions, if together they reach them in at
  /// least 1% of draws at the posterior `points`.
  virtual std::vector<LowBound> find_low_bounds(std::span<const std::vector<double>> points) = 0;

  /// `generate` switches to optimised code, whose last digits differ, after a fixed number of calls. This
  /// adds `count` calls that another evaluator made, so that this one continues with identical results.
  virtual void skip_generations(std::int64_t count) = 0;

  /// Overwrites the coordinates of each parameter that `values` names, and keeps the rest of `point`.
  /// Throws `Error` if a value has the wrong shape.
  virtual std::optional<std::string> unconstrain(const Data& values, std::span<double> point) = 0;
  /// The inverse of `constrain`: `values` are the columns of the parameters block.
  virtual std::optional<std::string> unconstrain(std::span<const double> values, std::span<double> point) = 0;
};

}  // namespace ppc
#pragma GCC visibility pop
