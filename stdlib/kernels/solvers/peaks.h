// Finding the peaks of an integrand that a quadrature rule has missed or not resolved.
#pragma once
#include <functional>
#include <optional>
#include <span>

namespace ppc::solvers {

struct Sample {
  double x = 0;
  double magnitude = 0;  ///< The absolute value of the integrand at `x`.
};

/// Three samples in order of `x`, of which the middle one is the highest.
struct Bracket {
  Sample left;
  Sample middle;
  Sample right;
};

/// Returns the absolute value of the integrand, or 0 where it fails or is not finite.
using MagnitudeFunction = std::function<double(double x)>;

/// Returns a probe that is clearly higher than the nodes on both sides of it, if the area that the nodes may
/// have missed there is over `min_area`.
[[nodiscard]] std::optional<Bracket> find_missed_peak(std::span<const Sample> nodes,
                                                      std::span<const Sample> probes, double min_area,
                                                      double lower, double upper);

/// Returns the local maximum among `nodes` that they resolve worst. Sorts `nodes`.
[[nodiscard]] std::optional<Bracket> find_unresolved_peak(std::span<Sample> nodes);

/// Returns a sample with a nonzero magnitude from successively finer grids. Either limit may be infinite.
[[nodiscard]] std::optional<Sample> scan_for_support(const MagnitudeFunction& magnitude, double lower,
                                                     double upper);

/// Returns a location near the top of the peak, relative to its width.
[[nodiscard]] double locate_peak(const MagnitudeFunction& magnitude, Bracket bracket);

}  // namespace ppc::solvers
