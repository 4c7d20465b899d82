#pragma once
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace ppc::diagnostics {

/// The autocovariances of chains about their own means, and the statistics that follow from them. Each
/// statistic is NaN for constant draws.
class Autocovariances {
 public:
  /// `draws` holds `chain_count` concatenated chains of equal length.
  Autocovariances(std::span<const double> draws, std::size_t chain_count);

  /// Returns the potential scale reduction factor.
  [[nodiscard]] double compute_rhat() const;
  /// Returns the effective sample size, by Geyer's initial monotone sequence. Chains need at least four
  /// draws.
  [[nodiscard]] double compute_ess();

 private:
  /// Returns the mean autocovariance over chains. Lags are computed on demand.
  double get_autocovariance(std::size_t lag);
  void append_direct_sums();
  void compute_sums_by_fft();

  std::size_t chain_count_;
  std::size_t length_;
  std::size_t stride_;                    ///< Between chains in `deviations_`.
  std::unique_ptr<double[]> deviations_;  ///< Each chain is followed by zeros, so sums need no remainder.
  std::vector<double> lagged_sums_;
  double within_ = 0;  ///< The mean within-chain variance.
  double total_ = 0;   ///< The estimate of the posterior variance, which includes the between-chain variance.
};

}  // namespace ppc::diagnostics
