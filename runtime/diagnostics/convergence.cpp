#include "runtime/diagnostics/convergence.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <unsupported/Eigen/FFT>

#include "runtime/diagnostics/sums.h"
#include "support/x86.h"

namespace ppc::diagnostics {
namespace {

/// The lags of one pass over the draws. They share its loads, and hide the latency of multiply-add.
constexpr std::size_t kLagsPerPass = 4;
/// Most variables need few lags, for which direct sums are far faster than an FFT.
constexpr std::size_t kMaxDirectLag = 1000;

}  // namespace

Autocovariances::Autocovariances(std::span<const double> draws, std::size_t chain_count)
    : chain_count_(chain_count),
      length_(draws.size() / chain_count),
      stride_(length_ + kLaneCount + kLagsPerPass),
      deviations_(std::make_unique_for_overwrite<double[]>(chain_count * stride_)) {
  std::vector<double> means(chain_count);
  for (std::size_t chain = 0; chain < chain_count; ++chain) {
    const std::span<const double> values = draws.subspan(chain * length_, length_);
    const std::span padded(&deviations_[chain * stride_], stride_);
    means[chain] = compute_mean(values);
    compute_deviations(values, means[chain], padded.first(length_));
    std::ranges::fill(padded.subspan(length_), 0.0);
  }
  const double between = compute_power_sums(means, compute_mean(means)).squares /
                         std::max(1.0, static_cast<double>(chain_count) - 1);
  const double variance = get_autocovariance(0);
  within_ = variance * static_cast<double>(length_) / static_cast<double>(length_ - 1);
  total_ = variance + between;
}

double Autocovariances::get_autocovariance(std::size_t lag) {
  if (lag >= std::max(kMaxDirectLag, lagged_sums_.size())) compute_sums_by_fft();
  while (lag >= lagged_sums_.size()) append_direct_sums();
  return lagged_sums_[lag] / static_cast<double>(chain_count_ * length_);
}

void Autocovariances::append_direct_sums() {
  const std::size_t lag = lagged_sums_.size();
  lagged_sums_.append_range(x86::with_host_lanes([&]<class Lanes> {
    Lanes sums[kLagsPerPass] = {};
    for (std::size_t chain = 0; chain < chain_count_; ++chain) {
      const double* const values = &deviations_[chain * stride_];
      for (std::size_t i = 0; i + lag < length_; i += kLaneCount) {
        const Lanes first = Lanes::load(values + i);
#pragma GCC unroll 4
        for (std::size_t k = 0; k < kLagsPerPass; ++k) sums[k] += first * Lanes::load(values + i + lag + k);
      }
    }
    return std::array{sum_lanes(sums[0]), sum_lanes(sums[1]), sum_lanes(sums[2]), sum_lanes(sums[3])};
  }));
}

void Autocovariances::compute_sums_by_fft() {
  Eigen::FFT<double> fft;
  std::vector<double> padded(std::bit_ceil(2 * length_));
  std::vector<std::complex<double>> spectrum;
  std::vector<std::complex<double>> power(padded.size());
  for (std::size_t chain = 0; chain < chain_count_; ++chain) {
    std::copy_n(&deviations_[chain * stride_], length_, padded.begin());
    fft.fwd(spectrum, padded);
    for (std::size_t k = 0; k < power.size(); ++k) power[k] += std::norm(spectrum[k]);
  }
  fft.inv(lagged_sums_, power);
}

double Autocovariances::compute_rhat() const { return std::sqrt(total_ / within_); }

double Autocovariances::compute_ess() {
  if (!(total_ > 0)) return std::numeric_limits<double>::quiet_NaN();
  const auto correlation = [&](std::size_t lag) { return 1 - (within_ - get_autocovariance(lag)) / total_; };
  double even = 1;
  double pair = even + correlation(1);
  double min_pair = pair;
  double time = -1;
  std::size_t lag = 0;
  for (; pair > 0 && lag + 5 < length_; lag += 2) {
    min_pair = std::min(min_pair, pair);
    time += 2 * min_pair;
    even = correlation(lag + 2);
    pair = even + correlation(lag + 3);
  }
  // The pair that ends the sum contributes its even term, which reduces the variance for antithetic chains.
  time += std::max(even, 0.0);
  if (pair >= 0 || lag == 0) time += pair > min_pair ? min_pair : 2 * even;
  const auto size = static_cast<double>(chain_count_ * length_);
  return size / std::max(time, 1 / std::log10(size));
}

}  // namespace ppc::diagnostics
