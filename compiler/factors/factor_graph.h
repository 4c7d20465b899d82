// Which statements involve which elements, for the data in hand.
#pragma once
#include <map>

#include "compiler/factors/tracer.h"
#include "compiler/lower/lower.h"

namespace ppc::factors {

/// An element that a distribution is applied to.
struct Variate {
  /// The variable as the statement's caller names it, or the text of an expression such as `log(y)`.
  std::string_view name;
  SmallVector<std::int64_t, 2> indices;  ///< From 0.

  bool operator==(const Variate&) const = default;
};

/// One execution of a statement that adds to the target. A vectorized statement has one for each element.
struct Factor {
  const SourceSpan* span = nullptr;
  /// The last density that was called since the previous factor, such as `normal_lpdf`. Empty if none was.
  std::string_view distribution;
  std::vector<Variate> variates;  ///< Of all those densities, without repeats.
  std::vector<Variable>
      variate_states;  ///< The elements of integer parameters that the variates are computed from.
  Scalar term;
};

/// The parameters that a factor depends on, through control flow too. A solver, or a loop whose length
/// depends on a real parameter, is taken to depend on all elements of the containers that it reads.
struct ParameterScope {
  std::vector<std::int64_t> coordinates;  ///< Increasing indices into the unconstrained point.
  std::vector<Variable> states;           ///< Increasing indices into the elements of the integer parameters.
};

/// Takes time and memory in proportion to the operations of one evaluation of the density.
class FactorGraph {
 public:
  /// `density` must be lowered with `explain` and `mark_variates`. Throws `TraceFailure`.
  FactorGraph(lower::Lowered density, Domains domains, const std::atomic<bool>* cancel);

  /// In the order of execution. Both sides of a branch on a parameter are included.
  [[nodiscard]] std::span<const Factor> get_factors() const { return factors_; }
  /// Returns the union of the scopes of `factors`.
  [[nodiscard]] ParameterScope find_scope(std::span<const Factor> factors) const;
  [[nodiscard]] ParameterScope find_scope(std::span<const Scalar> values) const;
  /// Returns the value of each variate that depends on parameters, whether it is a variable or an expression.
  [[nodiscard]] std::span<const Scalar> get_variate_values() const { return variate_values_; }
  /// Returns, for each element of the variable `name` that is a variate, the number of factors of which it is
  /// one.
  [[nodiscard]] std::map<decltype(Variate::indices), int> count_variates(std::string_view name) const;

 private:
  lower::Lowered density_;
  Circuit circuit_;
  std::vector<Factor> factors_;
  std::vector<Scalar> variate_values_;
};

}  // namespace ppc::factors
