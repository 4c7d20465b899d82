// The arithmetic of a sum over states.
#pragma once
#include <boost/unordered/unordered_flat_map.hpp>

#include "compiler/factors/assumptions.h"
#include "compiler/factors/log_weight.h"

namespace ppc::factors {

/// The logarithm of a sum of weights, and the summands up to a common factor.
struct LogSum {
  LogWeight total;
  std::vector<Scalar> summands;
};

/// Sums in logarithms, which is right for any weights. A weight that is NaN counts as zero.
[[nodiscard]] LogSum sum_in_log_space(Circuit& circuit, std::span<LogWeight> weights);

/// Sums with products of probabilities, and needs few exponentials and logarithms. The result is right
/// wherever its assumptions hold, which they do unless a sum nearly underflows or a state is rejected.
class ProductSummation {
 public:
  ProductSummation(Circuit& circuit, Assumptions& assumptions)
      : circuit_(circuit), assumptions_(assumptions) {}

  /// There must be two or more `weights`, all possible and with no common term.
  [[nodiscard]] LogSum sum(std::span<LogWeight> weights);
  /// Like `sum`, but only if the terms change by equal steps, as they do with a count in an exponential
  /// family. The sum is then a polynomial in one exponential.
  [[nodiscard]] std::optional<LogWeight> sum_power_series(std::span<const LogWeight> weights);
  /// Divides the products in `weights` by the largest if they have so many factors that they could underflow.
  void rescale(std::span<LogWeight* const> weights);
  /// Replaces each of `weights` that is a product of probabilities by one factor, even if it is zero or one.
  /// Sums then have one form for all data.
  void collapse_products(std::span<LogWeight* const> weights);

 private:
  /// A weight is the product of the powers of `factors` and the exponential of `exponent`.
  struct Product {
    std::vector<std::pair<Scalar, int>> factors;
    LogWeight exponent;
    int degree = 0;  ///< The number of probabilities multiplied since the last rescaling.
  };

  [[nodiscard]] std::optional<Scalar> find_antilogarithm(NodeId node);
  [[nodiscard]] std::vector<Product> factorize(std::span<LogWeight* const> weights);
  [[nodiscard]] Scalar multiply(const Product& product, Scalar exponential);
  [[nodiscard]] std::vector<Scalar> exponentiate(std::span<const LogWeight> exponents, LogWeight& shift);
  [[nodiscard]] LogWeight take_logarithm(Scalar sum, int degree);

  Circuit& circuit_;
  Assumptions& assumptions_;
  boost::unordered_flat_map<NodeId, int> degrees_;  ///< Of each sum or collapsed product.
};

}  // namespace ppc::factors
