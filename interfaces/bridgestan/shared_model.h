#pragma once
#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "interfaces/bridgestan/per_thread.h"
#include "ppc/model.h"
#include "ppc/random.h"

namespace ppc::bridgestan {

/// The blocks whose columns follow the parameters'.
struct Columns {
  bool transformed = false;
  bool generated = false;
};

/// A model with BridgeStan's semantics: it is thread-safe, and a rejection throws `Error`. Points have
/// `dimension()` elements, and values `count(columns)`.
class SharedModel {
 public:
  SharedModel(std::string name, Model model);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& info() const { return info_; }
  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] std::size_t count(Columns columns) const;
  /// These two functions return comma-separated lists.
  [[nodiscard]] const std::string& names(Columns columns) const {
    return names_[columns.transformed][columns.generated];
  }
  [[nodiscard]] const std::string& unconstrained_names() const { return unconstrained_names_; }

  /// Returns the calling thread's evaluator.
  [[nodiscard]] Evaluator& evaluator(DensityTerms terms = {}) const {
    auto& evaluator = evaluators_.local()[terms.drop_constants][terms.jacobian];
    if (!evaluator) evaluator = model_.evaluator(terms);
    return *evaluator;
  }

  [[nodiscard]] double log_density(DensityTerms terms, std::span<const double> point) const;
  double log_density_gradient(DensityTerms terms, std::span<const double> point,
                              std::span<double> gradient) const;

  /// Only generated quantities need `rng`.
  void constrain(Columns columns, std::span<const double> point, Rng* rng, std::span<double> values) const;
  void unconstrain(std::span<const double> values, std::span<double> point) const;
  /// `values` must have every parameter.
  void unconstrain(const Data& values, std::span<double> point) const;
  /// Draws the parameters that `given` lacks within `radius` of zero, until the log density and its gradient
  /// are finite.
  void initialize(const Data& given, Rng& rng, double radius, int max_attempts, bool jacobian,
                  std::span<double> point) const;

 private:
  template <class T>
  using ByTwoFlags = std::array<std::array<T, 2>, 2>;

  /// Removes from a full `row` the blocks that `columns` excludes.
  template <class T>
  [[nodiscard]] std::vector<T> select(Columns columns, std::vector<T> row) const;

  Model model_;
  std::size_t dimension_;
  std::string name_;
  std::string info_;
  ByTwoFlags<std::string> names_;
  std::string unconstrained_names_;
  mutable PerThread<ByTwoFlags<std::unique_ptr<Evaluator>>> evaluators_;
};

}  // namespace ppc::bridgestan
