#include <algorithm>
#include <cmath>

#include "runtime/mcmc/dual_averaging.h"
#include "runtime/mcmc/metric_entries.h"
#include "runtime/mcmc/warmup.h"

namespace ppc::mcmc {
namespace {

constexpr int kDefaultWarmupLength = 1000;

/// A running covariance matrix, or only its diagonal, by Welford's update.
class Covariance {
 public:
  Covariance(std::size_t dimension, bool dense)
      : dense_(dense), mean_(dimension), squares_(dense ? dimension * dimension : dimension) {}

  void add(const Vector& point) {
    ++count_;
    const std::size_t dimension = mean_.size();
    for (std::size_t i = 0; i < dimension; ++i) {
      const double deviation = point[i] - mean_[i];
      mean_[i] += deviation / count_;
      squares_[diagonal(i)] += deviation * (point[i] - mean_[i]);
      if (!dense_) continue;
      for (std::size_t j = 0; j < i; ++j)
        squares_[j * dimension + i] = squares_[i * dimension + j] += deviation * (point[j] - mean_[j]);
    }
  }

  /// Returns the estimate, shrunk towards 0.001 times the identity with the weight of five draws, or nothing
  /// if it is not positive definite.
  [[nodiscard]] std::optional<Metric> metric() const {
    std::vector<double> entries = squares_;
    for (double& entry : entries) entry = count_ * entry / (count_ - 1);
    for (std::size_t i = 0; i < mean_.size(); ++i) entries[diagonal(i)] += 5e-3;
    for (double& entry : entries) entry /= count_ + 5;
    return create_metric(entries, mean_.size());
  }

 private:
  [[nodiscard]] std::size_t diagonal(std::size_t i) const { return dense_ ? i * mean_.size() + i : i; }

  bool dense_;
  std::vector<double> mean_;
  std::vector<double> squares_;
  double count_ = 0;
};

/// Returns the iterations that bound the metric's windows. Each is twice as long as the previous one, and the
/// last absorbs a remainder that is too short for another.
std::vector<int> compute_window_boundaries(int length, const StanAdaptationOptions& scheme) {
  if (length < 20) return {};
  if (std::int64_t{scheme.init_buffer} + scheme.window + scheme.term_buffer > length)
    return {static_cast<int>(0.15 * length), length - length / 10};
  const int last = length - scheme.term_buffer;
  std::vector<int> boundaries{scheme.init_buffer, scheme.init_buffer + scheme.window};
  for (int width = scheme.window; boundaries.back() < last;) {
    const bool another_fits = (last - boundaries.back()) / 6 >= width;
    width = another_fits ? 2 * width : last - boundaries.back();
    boundaries.push_back(boundaries.back() + width);
  }
  return boundaries;
}

void warm_up_chain(Chain& chain, const SampleOptions& options) {
  const int length = options.warmup.value_or(kDefaultWarmupLength);
  const std::vector<int> boundaries = options.metric == MetricForm::Unit
                                          ? std::vector<int>()
                                          : compute_window_boundaries(length, options.stan);
  const auto create_window = [&] {
    return Covariance(chain.position.point.size(), options.metric == MetricForm::Dense);
  };
  Covariance window = create_window();
  chain.search_step_size();
  DualAveraging averaging(options.step_size.value_or(chain.step_size), options.target_acceptance,
                          options.stan);
  for (int iteration = 1; iteration <= length; ++iteration) {
    chain.step_size = averaging.update(chain.advance(length).acceptance);
    if (boundaries.empty() || iteration <= boundaries.front() || iteration > boundaries.back()) continue;
    window.add(chain.position.point);
    if (!std::ranges::binary_search(boundaries, iteration)) continue;
    if (auto metric = std::exchange(window, create_window()).metric()) chain.integrator.metric = *metric;
    chain.search_step_size();
    averaging = DualAveraging(chain.step_size, options.target_acceptance, options.stan);
  }
  chain.step_size = averaging.average();
}

}  // namespace

void run_stan_warmup(std::span<Chain> chains, const SampleOptions& options) {
  for_each_chain(chains, options.threads, [&](Chain& chain) { warm_up_chain(chain, options); });
}

void run_fixed_warmup(std::span<Chain> chains, const SampleOptions& options) {
  const int length = options.warmup.value_or(kDefaultWarmupLength);
  for_each_chain(chains, options.threads, [&](Chain& chain) {
    for (int i = 0; i < length; ++i) chain.advance(length);
  });
}

}  // namespace ppc::mcmc
