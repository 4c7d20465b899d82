#include "runtime/mcmc/rejections.h"

namespace ppc::mcmc {

void RejectionLog::add(std::span<const double> point) {
  constexpr std::size_t kMaxExampleCount = 8;
  if (rejections.count++ % stride_ != 0) return;
  std::vector<std::vector<double>>& examples = rejections.examples;
  if (examples.size() == kMaxExampleCount) {
    for (std::size_t i = 1; i < kMaxExampleCount / 2; ++i) examples[i] = std::move(examples[2 * i]);
    examples.resize(kMaxExampleCount / 2);
    stride_ *= 2;
  }
  examples.emplace_back(point.begin(), point.end());
}

}  // namespace ppc::mcmc
