#pragma once
#include <span>

#include "ppc/mcmc.h"

namespace ppc::mcmc {

/// Counts rejected points, and keeps a few evenly spaced ones.
class RejectionLog {
 public:
  void add(std::span<const double> point);

  Rejections rejections;

 private:
  std::int64_t stride_ = 1;
};

}  // namespace ppc::mcmc
