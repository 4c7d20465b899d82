#pragma once
#include <memory>
#include <span>

#include "ppc/model.h"
#include "ppc/random.h"
#include "tests/library/table.h"

namespace ppc::test {

/// Several cases compiled as one model. One parameter selects the row, and the others are its real arguments.
/// The log density is the weighted sum of the result, and the generated quantities are its elements. Row
/// indices start at 0, and run through all the cases.
class TableModel {
 public:
  TableModel(std::span<const Case> cases, const ModelOptions& options);

  struct Outcome {
    std::vector<double> values;  ///< The result, then padding.
    std::optional<std::string> rejection;
  };
  [[nodiscard]] Outcome evaluate(int row, std::span<const double> reals);

  /// Returns the expected log density for `result`.
  [[nodiscard]] static double weighted_sum(std::span<const double> result);

  /// Returns the log density, and fills one derivative per real argument.
  double reverse(int row, std::span<const double> reals, std::span<double> gradient);
  [[nodiscard]] double forward(int row, std::span<const double> reals, std::size_t argument);

 private:
  [[nodiscard]] std::vector<double> point(int row, std::span<const double> reals) const;

  Model model_;
  std::unique_ptr<Evaluator> evaluator_;
  Rng rng_{1, 0};
};

}  // namespace ppc::test
