#pragma once
#include <cmath>

#include "ppc/mcmc.h"

namespace ppc::mcmc {

/// Adapts the step size to a target mean acceptance probability (Hoffman and Gelman 2014).
class DualAveraging {
 public:
  DualAveraging(double step_size, double target, const StanAdaptationOptions& constants = {})
      : constants_(constants),
        target_(target),
        shrinkage_point_(std::log(10 * step_size)),
        mean_log_step_(std::log(step_size)) {}

  /// Returns the next step size.
  double update(double acceptance) {
    ++count_;
    mean_error_ += (target_ - acceptance - mean_error_) / (count_ + constants_.t0);
    const double log_step = shrinkage_point_ - mean_error_ * std::sqrt(count_) / constants_.gamma;
    mean_log_step_ += std::pow(count_, -constants_.kappa) * (log_step - mean_log_step_);
    return std::exp(log_step);
  }

  /// Returns the averaged step size, to use after adaptation.
  [[nodiscard]] double average() const { return std::exp(mean_log_step_); }

 private:
  StanAdaptationOptions constants_;
  double target_;
  double shrinkage_point_;
  double mean_log_step_;
  double mean_error_ = 0;
  double count_ = 0;
};

}  // namespace ppc::mcmc
