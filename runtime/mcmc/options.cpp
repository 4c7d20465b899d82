#include "runtime/mcmc/options.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "support/memory_budget.h"

namespace ppc::mcmc {
namespace {

template <typename T>
void check_option(bool condition, std::string_view requirement, T actual) {
  if (!condition) throw Error(DiagnosticCode::Argument, fmt::format("{}, but is {}", requirement, actual));
}

void check_positive(std::string_view name, double value) {
  check_option(value > 0 && std::isfinite(value), fmt::format("{} must be positive and finite", name), value);
}

void check(const StanAdaptationOptions& scheme) {
  check_option(scheme.init_buffer >= 0, "init_buffer must not be negative", scheme.init_buffer);
  check_option(scheme.window >= 1, "window must be at least 1", scheme.window);
  check_option(scheme.term_buffer >= 0, "term_buffer must not be negative", scheme.term_buffer);
  check_positive("gamma", scheme.gamma);
  check_positive("kappa", scheme.kappa);
  check_positive("t0", scheme.t0);
}

void check_tuning(const SampleOptions& o) {
  check_option(o.target_acceptance > 0 && o.target_acceptance < 1,
               "the target acceptance must lie between 0 and 1", o.target_acceptance);
  check_option(o.max_depth >= 1 && o.max_depth <= 30, "the maximum depth must be from 1 to 30", o.max_depth);
  check_positive("the step size", o.step_size.value_or(1));
  const double jitter = o.step_jitter.value_or(0);
  check_option(jitter >= 0 && jitter <= 1, "the step size's jitter must be from 0 to 1", jitter);
  check_per_chain_count("inverse metrics", o.inverse_metrics.size(), o.chains);
  check(o.stan);
  if (o.metric == MetricForm::Unit && !o.inverse_metrics.empty())
    throw Error(DiagnosticCode::Argument, "the unit metric cannot be given values");
  if (o.adaptation != Adaptation::Pooled) return;
  if (o.metric == MetricForm::Unit)
    throw Error(DiagnosticCode::Argument, "the unit metric needs Stan's adaptation, or none");
  if (o.stan != StanAdaptationOptions{})
    throw Error(DiagnosticCode::Argument,
                "init_buffer, window, term_buffer, gamma, kappa and t0 need Stan's adaptation");
}

}  // namespace

void check(const SampleOptions& options) {
  check_option(options.chains >= 1, "the number of chains must be at least 1", options.chains);
  check_option(options.chains <= kMaxChainCount,
               fmt::format("the number of chains must be at most {}", kMaxChainCount), options.chains);
  const int max_first_id = std::numeric_limits<int>::max() - (options.chains - 1);
  check_option(options.first_chain_id >= 0 && options.first_chain_id <= max_first_id,
               fmt::format("the first chain's id must be from 0 to {}", max_first_id),
               options.first_chain_id);
  const int warmup = options.warmup.value_or(0);
  check_option(warmup >= 0, "the length of warm-up must not be negative", warmup);
  check_option(options.draws >= 0, "the number of draws must not be negative", options.draws);
  check_tuning(options);
}

void check_memory(const SampleOptions& options, std::size_t dimension) {
  // The tree's vectors, and for the pooled warm-up the recent draws, their gradients and the regions.
  const double vectors = options.adaptation == Adaptation::Pooled && options.resume == nullptr ? 550 : 60;
  const auto size = static_cast<double>(dimension);
  const double matrices = options.metric == MetricForm::Dense ? 3 : 0;
  const double bytes = options.chains * (vectors + matrices * size) * size * sizeof(double);
  if (bytes <= static_cast<double>(abi::get_memory_budget())) return;
  throw Error(
      DiagnosticCode::Limit,
      fmt::format("there is not enough memory to sample {} parameters: the chains need about {:.0f} GB",
                  dimension, bytes / 1e9),
      "run fewer chains at once, or use Stan's adaptation with a diagonal metric, which needs the least");
}

void check_per_chain_count(std::string_view description, std::size_t count, int chains) {
  if (count <= 1 || count == static_cast<std::size_t>(chains)) return;
  throw Error(
      DiagnosticCode::Argument,
      fmt::format("there are {} {} for {} chains; give one, or one per chain", count, description, chains));
}

}  // namespace ppc::mcmc
