#pragma once
#include <span>
#include <vector>

#include "runtime/mcmc/fisher_metric.h"
#include "runtime/mcmc/objective.h"

namespace ppc::mcmc {

inline constexpr int kRescalingsPerTransition = 3;

/// The effects of one level of a hierarchical model, whose standard deviation is proportional to
/// exp(`exponent` × coordinate `scale`).
struct Group {
  std::size_t scale = 0;
  /// If centred, 1 for the log of a standard deviation, ½ of a variance, −½ of a precision.
  double exponent = 1;
  /// If false, the members are standard normal, and the model multiplies them by the scale.
  bool centred = true;
  std::vector<std::size_t> members;  ///< Distinct coordinate indices, other than `scale`.
};

/// Makes one Metropolis move that changes the scale and rescales the members to match. That equals a step of
/// the scale alone in the model's other parameterization: the non-centred one if it is centred, and vice
/// versa. It crosses funnels along which trajectories only diffuse, takes one gradient, and leaves the
/// posterior invariant for any `group`. Returns the acceptance probability.
double rescale_group(const Group& group, Objective& objective, Rng& rng, Position& position,
                     Position& proposal);

/// Detects groups by probing the gradient, and returns those for which `rescale_group` is often accepted on
/// the draws in `windows`.
[[nodiscard]] std::vector<Group> find_groups(std::span<const Window> windows, Objective& objective, Rng& rng);

}  // namespace ppc::mcmc
