#pragma once
#include <functional>
#include <optional>

#include "runtime/optimize/maximize.h"

namespace ppc::optimization {

/// Checks that the point at which a search has converged is a maximum. Each check displaces the point and
/// reoptimizes with L-BFGS, so it needs no Hessian and its memory is linear in the dimension.
class ModeVerifier {
 public:
  /// All arguments must outlive the verifier.
  ModeVerifier(mcmc::Objective& objective, const SearchOptions& options, Rng& rng);

  /// Must be called with the start of the search and with each of its iterates.
  void record_iterate(const mcmc::Position& position);

  /// Returns the result of the search that ended at `position` with `ascent`. If a check finds a higher
  /// point, `position` moves there in one more iteration, which `on_step` reports.
  Mode verify(mcmc::Position& position, MaximizationResult ascent,
              const std::function<void(int iteration)>& on_step);

 private:
  using Position = mcmc::Position;
  using Vector = mcmc::Vector;

  struct Probe {
    Position position;
    TerminationReason termination_reason;
  };

  Position evaluate_at(const Position& origin, double step, const Vector& direction);
  Position perturb(const Position& origin, double step, Vector direction);
  Probe reoptimize(mcmc::Objective& objective, Position start) const;
  std::optional<Probe> find_higher_point(const Position& candidate);
  [[nodiscard]] Vector mask_bounded_coordinates(const Position& candidate, Vector direction) const;
  bool has_straight_asymptote(const Position& candidate, const Vector& direction);
  bool has_profile_asymptote(const Position& candidate, std::size_t index, double step);
  std::optional<Vector> check_recession_direction(const Position& candidate, const Vector& trial_direction);
  std::optional<Vector> find_curved_recession_direction(const Position& candidate, const Vector& trial,
                                                        const Vector& displacement);
  std::optional<Vector> find_recession_direction(const Position& candidate);

  mcmc::Objective& objective_;
  const SearchOptions& options_;
  Rng& rng_;
  SearchOptions probe_options_;
  /// Two iterates. `newer_` is the latest that gained significantly on its predecessor here, `older_`.
  std::optional<Position> older_;
  std::optional<Position> newer_;
};

}  // namespace ppc::optimization
