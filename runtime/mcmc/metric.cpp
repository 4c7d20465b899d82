#include "runtime/mcmc/metric.h"

#include <cmath>

#include "support/x86.h"

namespace ppc::mcmc {
namespace {

/// The number of axes that one pass over a vector handles. Their sums hide the latency of multiply-add.
constexpr std::size_t kAxesPerGroup = 4;

/// Returns a matrix as panels of `kLaneCount` rows, each in column-major order.
Vector pack_panels(std::size_t row_count, std::size_t column_count, const auto& get_entry) {
  Vector panels((row_count + kLaneCount - 1) / kLaneCount * kLaneCount * column_count);
  for (std::size_t i = 0; i < row_count; ++i) {
    for (std::size_t j = 0; j < column_count; ++j)
      panels[(i / kLaneCount * column_count + j) * kLaneCount + i % kLaneCount] = get_entry(i, j);
  }
  return panels;
}

/// Calls `consume` with the index and the value of each block of (I + `matrix`) `vector`.
template <class Lanes>
void add_dense_product(const Vector& matrix, const Vector& vector, const auto& consume) {
  const std::size_t column_count = vector.size();
  const Lanes* panel = matrix.blocks<Lanes>();
  for (std::size_t b = 0; b < vector.block_count(); ++b, panel += column_count) {
    Lanes sums[4] = {};
    std::size_t j = 0;
    for (; j + 4 <= column_count; j += 4) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) sums[k] += vector[j + k] * panel[j + k];
    }
    for (; j < column_count; ++j) sums[0] += vector[j] * panel[j];
    consume(b, vector.blocks<Lanes>()[b] + ((sums[0] + sums[1]) + (sums[2] + sums[3])));
  }
}

/// Calls `consume` with the index and the value of each block of `base` + U diag(stretches) Uᵀ `vector`, for
/// the `Count` axes U of `group`. The second pass finds the axes in the cache.
template <class Lanes, std::size_t Count>
void add_stretched_projection(const Metric::AxisGroup& group, const Vector& vector, const Vector& base,
                              const auto& consume) {
  const std::size_t block_count = vector.block_count();
  const Lanes* axes = group.axes.blocks<Lanes>();
  const Lanes* input = vector.blocks<Lanes>();
  Lanes sums[Count] = {};
  for (std::size_t b = 0; b < block_count; ++b) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k) sums[k] += axes[b * Count + k] * input[b];
  }
  double weights[Count];
#pragma GCC unroll 4
  for (std::size_t k = 0; k < Count; ++k) weights[k] = group.stretches[k] * sum_lanes(sums[k]);
  const Lanes* addend = base.blocks<Lanes>();
  for (std::size_t b = 0; b < block_count; ++b) {
    Lanes sum = addend[b];
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k) sum += weights[k] * axes[b * Count + k];
    consume(b, sum);
  }
}

/// Calls `consume` with the index and the value of each block of (I + U (Λ^½ − I) Uᵀ) `vector`.
template <class Lanes>
void apply_correction(Metric::Correction& correction, const Vector& vector, const auto& consume) {
  if (correction.groups.empty()) return add_dense_product<Lanes>(correction.dense, vector, consume);
  Lanes* partial_sum = correction.partial_sum.blocks<Lanes>();
  const Vector* base = &vector;
  for (const Metric::AxisGroup& group : std::span(correction.groups).first(correction.groups.size() - 1)) {
    add_stretched_projection<Lanes, kAxesPerGroup>(
        group, vector, *base, [=](std::size_t b, const Lanes& sum) { partial_sum[b] = sum; });
    base = &correction.partial_sum;
  }
  const Metric::AxisGroup& last = correction.groups.back();
  switch (last.stretches.size()) {
    case 1: return add_stretched_projection<Lanes, 1>(last, vector, *base, consume);
    case 2: return add_stretched_projection<Lanes, 2>(last, vector, *base, consume);
    case 3: return add_stretched_projection<Lanes, 3>(last, vector, *base, consume);
    default: return add_stretched_projection<Lanes, kAxesPerGroup>(last, vector, *base, consume);
  }
}

/// `correction` is null for a diagonal metric.
template <class Lanes>
void run_kick_and_drift(const State& from, State& to, double step, double drift_step, const Vector& scales,
                        Metric::Correction* correction) {
  const std::size_t count = scales.block_count();
  const Lanes* scale = scales.blocks<Lanes>();
  const Lanes* old_momentum = from.momentum.blocks<Lanes>();
  const Lanes* old_point = from.position.point.blocks<Lanes>();
  Lanes* momentum = to.momentum.blocks<Lanes>();
  Lanes* point = to.position.point.blocks<Lanes>();
  const auto drift = [=](std::size_t b, const Lanes& velocity) {
    point[b] = old_point[b] + drift_step * scale[b] * velocity;
  };
  if (correction == nullptr) {
    const Lanes* gradient = from.position.gradient.blocks<Lanes>();
    for (std::size_t b = 0; b < count; ++b) {
      const Lanes kicked = old_momentum[b] + 0.5 * step * (scale[b] * gradient[b]);
      momentum[b] = kicked;
      drift(b, kicked);
    }
  } else {
    const Lanes* force = from.force.blocks<Lanes>();
    for (std::size_t b = 0; b < count; ++b) momentum[b] = old_momentum[b] + 0.5 * step * force[b];
    apply_correction<Lanes>(*correction, to.momentum, drift);
  }
}

template <class Lanes>
void run_kick(State& state, double step, const Vector& scales, Metric::Correction* correction) {
  const std::size_t count = scales.block_count();
  const Lanes* scale = scales.blocks<Lanes>();
  const Lanes* gradient = state.position.gradient.blocks<Lanes>();
  Lanes* momentum = state.momentum.blocks<Lanes>();
  Lanes squares = {};
  const auto kick = [=, &squares](std::size_t b, const Lanes& force) {
    const Lanes kicked = momentum[b] + 0.5 * step * force;
    momentum[b] = kicked;
    squares += kicked * kicked;
  };
  if (correction == nullptr) {
    for (std::size_t b = 0; b < count; ++b) kick(b, scale[b] * gradient[b]);
  } else {
    Lanes* scaled_gradient = correction->scaled_gradient.blocks<Lanes>();
    for (std::size_t b = 0; b < count; ++b) scaled_gradient[b] = scale[b] * gradient[b];
    apply_correction<Lanes>(*correction, correction->scaled_gradient,
                            [=, force = state.force.blocks<Lanes>()](std::size_t b, const Lanes& corrected) {
                              force[b] = corrected;
                              kick(b, corrected);
                            });
  }
  state.kinetic_energy = 0.5 * sum_lanes(squares);
}

}  // namespace

Metric::Metric(std::span<const double> scale, std::span<const Direction> directions)
    : scale_(scale.size()), diagonal_(scale.size(), 1.0), directions_(directions.begin(), directions.end()) {
  const std::size_t dimension = scale.size();
  std::ranges::copy(scale, scale_.begin());
  for (std::size_t i = 0; i < dimension; ++i) {
    for (const Direction& d : directions) diagonal_[i] += (d.variance - 1) * d.axis[i] * d.axis[i];
    diagonal_[i] *= scale[i] * scale[i];
    log_volume_ += std::log(scale[i]);
  }
  for (const Direction& d : directions) log_volume_ += 0.5 * std::log(d.variance);
  if (directions.empty()) return;

  std::vector<double> stretches;
  for (const Direction& d : directions) stretches.push_back(std::sqrt(d.variance) - 1);
  correction_.scaled_gradient = Vector(dimension);
  if (dimension <= 2 * std::max(directions.size(), kLaneCount)) {
    correction_.dense = pack_panels(dimension, dimension, [&](std::size_t i, std::size_t j) {
      double sum = 0;
      for (std::size_t k = 0; k < directions.size(); ++k)
        sum += stretches[k] * directions[k].axis[i] * directions[k].axis[j];
      return sum;
    });
    return;
  }
  correction_.partial_sum = Vector(dimension);
  for (std::size_t first = 0; first < directions.size(); first += kAxesPerGroup) {
    const std::size_t count = std::min(kAxesPerGroup, directions.size() - first);
    const auto get_entry = [&](std::size_t i, std::size_t k) { return directions[first + k].axis[i]; };
    correction_.groups.push_back({pack_panels(dimension, count, get_entry),
                                  {std::from_range, std::span(stretches).subspan(first, count)}});
  }
}

void Metric::kick_and_drift(const State& from, State& to, double step, double drift_step) {
  x86::with_host_lanes(
      [&]<class Lanes> { run_kick_and_drift<Lanes>(from, to, step, drift_step, scale_, get_correction()); });
}

void Metric::kick(State& state, double step) {
  if (rank() > 0 && state.force.size() == 0) state.force = Vector(scale_.size());
  x86::with_host_lanes([&]<class Lanes> { run_kick<Lanes>(state, step, scale_, get_correction()); });
}

}  // namespace ppc::mcmc
