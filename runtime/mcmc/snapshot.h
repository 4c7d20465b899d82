#pragma once
#include "ppc/mcmc.h"
#include "ppc/random.h"
#include "runtime/mcmc/exchange_move.h"
#include "runtime/mcmc/independence_move.h"
#include "runtime/mcmc/integrator.h"
#include "runtime/mcmc/rescaling.h"

namespace ppc {

struct ChainSnapshot {
  ChainReport report;
  std::vector<double> point;
  std::vector<double> gradient;
  double log_density = 0;
  double step_size = 0;
  double jitter = 0;
  std::vector<double> scale;
  std::vector<mcmc::Direction> directions;
  mcmc::Refinement refinement;
  std::optional<double> kinetic_energy;
  std::vector<mcmc::Group> groups;
  std::int64_t unreported_gradients = 0;
  Rng rng{0, 0};
  Rng values_rng{0, 0};  ///< Of a model's generated quantities.
  bool is_harmonic = false;
  bool is_static = false;
  mcmc::IndependenceMove independence_move;
  mcmc::ExchangeMove exchange_move;
  /// If the chain has a transform, the image of `point` under it. Otherwise empty.
  std::vector<double> original_point;
  std::vector<std::vector<double>> reference_points;  ///< Of the transform, in the first chain's snapshot.
};

}  // namespace ppc
