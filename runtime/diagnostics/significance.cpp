#include "runtime/diagnostics/significance.h"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

#include "ppc/diagnostics.h"
#include "runtime/diagnostics/sums.h"

namespace ppc::diagnostics {
namespace {

constexpr boost::math::policies::policy<boost::math::policies::promote_double<false>> kPolicy;

/// The ESS per chain that the null hypotheses guarantee.
constexpr double kNullEssPerChain = 2 * kMinEssPerChain;

/// The sums of squares of a nested analysis of variance: draws in batches, and batches in half-chains.
struct NestedAnova {
  NestedAnova(std::span<const double> series, std::size_t half_chain_count, std::size_t max_batch_count)
      : length(series.size() / half_chain_count),
        batch_count(std::min(length, max_batch_count)),
        mean(compute_mean(series)),
        total(compute_power_sums(series, mean)) {
    for (std::size_t start = 0; start < series.size(); start += length) {
      const std::span<const double> half_chain = series.subspan(start, length);
      const double half_chain_mean = compute_mean(half_chain);
      between_half_chains += static_cast<double>(length) * std::pow(half_chain_mean - mean, 2);
      double time_products = 0;
      double time_squares = 0;
      for (std::size_t k = 0; k < batch_count; ++k) {
        const std::size_t first = k * length / batch_count;
        const std::span<const double> batch =
            half_chain.subspan(first, (k + 1) * length / batch_count - first);
        const auto size = static_cast<double>(batch.size());
        const double deviation = compute_mean(batch) - half_chain_mean;
        const double time = static_cast<double>(first) + (size - static_cast<double>(length)) / 2;
        between_batches += size * deviation * deviation;
        time_products += size * time * deviation;
        time_squares += size * time * time;
      }
      trends += time_products * time_products / time_squares;
    }
  }

  std::size_t length;       ///< Of a half-chain.
  std::size_t batch_count;  ///< Per half-chain.
  double mean;
  PowerSums total;
  double between_half_chains = 0;
  double between_batches = 0;  ///< Within half-chains.
  double trends = 0;  ///< The part of `between_batches` that a straight line in each half-chain explains.
};

/// Returns P(X / `degrees` > `ratio`) for a chi-squared X.
double compute_chi_squared_tail(double ratio, double degrees) {
  return std::isfinite(ratio) ? boost::math::gamma_q(degrees / 2, ratio * degrees / 2, kPolicy) : 0;
}

double test_equal_means(std::span<const double> series, std::size_t half_chain_count) {
  // Under the null hypothesis a batch is over 12 autocorrelation times long, so batch means are nearly
  // independent and normal.
  constexpr std::size_t kBatchCount = 8;
  // The folded series may mix more slowly than those whose ESS is tested.
  constexpr double kMinEssPerHalfChain = kNullEssPerChain / 8;
  const NestedAnova anova(series, half_chain_count, kBatchCount);
  if (!(anova.between_half_chains > 0)) return 1;
  const auto between_degrees = static_cast<double>(half_chain_count - 1);
  const auto within_degrees = static_cast<double>(half_chain_count * (anova.batch_count - 2));
  // Without the trends, a drifting chain cannot hide by inflating the denominator.
  const double residual = std::max(0.0, anova.between_batches - anova.trends);
  const double within_fraction = residual / (residual + anova.between_half_chains);
  const double f_test = boost::math::ibeta(within_degrees / 2, between_degrees / 2, within_fraction, kPolicy);

  // Chains that barely mix inflate the F test's denominator. This test bounds the autocorrelation time
  // instead.
  const double max_time = std::max(1.0, static_cast<double>(anova.length) / kMinEssPerHalfChain);
  const double within_variance = std::max(0.0, anova.total.squares - anova.between_half_chains) /
                                 static_cast<double>(series.size() - half_chain_count);
  const double ratio = anova.between_half_chains / between_degrees / (max_time * within_variance);
  return 2 * std::min(f_test, compute_chi_squared_tail(ratio, between_degrees));
}

double test_autocorrelation_time(std::span<const double> series, std::size_t half_chain_count) {
  // Short batches underestimate a long autocorrelation time, which only makes the test conservative.
  constexpr std::size_t kBatchCount = 16;
  // A mean of rare events that come in runs of geometric length has up to this many times the excess kurtosis
  // of a mean of independent draws with the same ESS.
  constexpr double kClusteringFactor = 3;
  const NestedAnova anova(series, half_chain_count, kBatchCount);
  if (!(anova.total.squares > 0)) return 1;
  const auto draw_count = static_cast<double>(series.size());
  const auto batch_count = static_cast<double>(half_chain_count * anova.batch_count);
  const double variance = anova.total.squares / (draw_count - 1);
  const double time = (anova.between_half_chains + anova.between_batches) / (batch_count - 1) / variance;
  const double null_time = 2 * static_cast<double>(anova.length) / kNullEssPerChain;

  // Satterthwaite's degrees of freedom for the sample variance of batch means that are not normal.
  const double fourth_moment = anova.total.fourth_powers / draw_count;
  const double excess_kurtosis = std::max(0.0, fourth_moment / (variance * variance) - 3);
  const double batch_ess = draw_count / batch_count / null_time;
  const double degrees =
      2 / (2 / (batch_count - 1) + kClusteringFactor * excess_kurtosis / batch_ess / batch_count);
  return compute_chi_squared_tail(time / null_time, degrees);
}

double combine_tests(SeriesList series_list, std::size_t half_chain_count, const auto& test) {
  double min_p_value = 1;
  for (const std::span<const double> series : series_list)
    min_p_value = std::min(min_p_value, test(series, half_chain_count));
  return std::min(1.0, min_p_value * static_cast<double>(series_list.size()));
}

}  // namespace

double compute_rhat_p_value(SeriesList series_list, std::size_t half_chain_count) {
  return combine_tests(series_list, half_chain_count, test_equal_means);
}

double compute_ess_p_value(SeriesList series_list, std::size_t half_chain_count) {
  return combine_tests(series_list, half_chain_count, test_autocorrelation_time);
}

}  // namespace ppc::diagnostics
