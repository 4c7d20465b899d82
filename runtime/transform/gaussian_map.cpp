#include "runtime/transform/gaussian_map.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "runtime/transform/short_vectors.h"

namespace ppc::transform {
namespace {

enum class Sweep : std::uint8_t { Forward, Backward };

/// Calls `visit` with each column, the index of its first entry, and its length. A short length is passed as
/// a constant, so the loops over it are unrolled.
template <Sweep Direction>
void for_each_column(const LdlPattern& pattern, const auto& visit) {
  const std::vector<int>& bounds = pattern.segment_bounds;
  const std::size_t segment_count = bounds.size() - 1;
  for (std::size_t k = 0; k < segment_count; ++k) {
    const std::size_t segment = Direction == Sweep::Forward ? k : segment_count - 1 - k;
    const std::ptrdiff_t first = bounds[segment];
    const std::ptrdiff_t count = bounds[segment + 1] - first;
    const std::ptrdiff_t start = pattern.column_starts[first];
    const auto visit_segment = [&](auto length) {
      for (std::ptrdiff_t i = 0; i < count; ++i) {
        const std::ptrdiff_t offset = Direction == Sweep::Forward ? i : count - 1 - i;
        visit(first + offset, start + offset * length, length);
      }
    };
    switch (const int length = pattern.get_column_length(first)) {
      case 1: visit_segment(std::integral_constant<int, 1>()); break;
      case 2: visit_segment(std::integral_constant<int, 2>()); break;
      case 3: visit_segment(std::integral_constant<int, 3>()); break;
      case 4: visit_segment(std::integral_constant<int, 4>()); break;
      case 5: visit_segment(std::integral_constant<int, 5>()); break;
      default: visit_segment(length);
    }
  }
}

/// Returns whether the increasing `indices` are consecutive, and enough of them for SIMD instructions.
bool is_long_run(const int* indices, int count) {
  return count > 4 && indices[count - 1] - indices[0] == count - 1;
}

/// Returns the sum of the logarithms of `values`, with few logarithms.
double sum_logarithms(std::span<const double> values) {
  double product = 1;
  std::int64_t exponent = 0;
  const auto multiply = [&](double factor) {
    product *= factor;
    if (product > 1e-50 && product < 1e50) return;
    int shift = 0;
    product = std::frexp(product, &shift);
    exponent += shift;
  };
  for (; values.size() >= 2; values = values.subspan(2)) multiply(values[0] * values[1]);
  for (const double value : values) multiply(value);
  return std::log(product) + std::numbers::ln2 * static_cast<double>(exponent);
}

}  // namespace

GaussianMap::GaussianMap(const LdlPattern& pattern)
    : entries(pattern.get_entry_count()),
      entry_adjoints(entries.size()),
      noise(pattern.size()),
      values(pattern.size()),
      adjoints(pattern.size()),
      pattern_(&pattern),
      multipliers_(pattern.rows.size()),
      diagonal_(pattern.size()),
      inverse_pivots_(pattern.size()),
      scales_(pattern.size()),
      low_rank_(pattern.low_rank_count > 0 ? pattern.size() : 0, pattern.low_rank_count) {}

double GaussianMap::factor() {
  constexpr double kMinRelativePivot = 1e-13;
  const std::ptrdiff_t size = pattern_->size();
  const int* all_rows = pattern_->rows.data();
  const int* targets = pattern_->update_targets.data();
  double* pivots = entries.data();
  double* solution = pivots + size;  // b, which becomes L⁻¹ b.
  double* lower = solution + size;   // It becomes L D.
  std::copy_n(pivots, size, diagonal_.begin());
  is_singular_ = false;
  for_each_column<Sweep::Forward>(*pattern_, [&](std::ptrdiff_t j, std::ptrdiff_t start, auto length) {
    double pivot = pivots[j];
    if (pivot < kMinRelativePivot * diagonal_[j]) [[unlikely]] {
      is_singular_ = true;
      pivot = kMinRelativePivot * diagonal_[j];
    }
    const double inverse = 1 / pivot;
    const double y = solution[j];
    const double* column = lower + start;
    const int* rows = all_rows + start;
    inverse_pivots_[j] = inverse;
#pragma GCC unroll 5
    for (int p = 0; p < length; ++p) {
      const double multiplier = column[p] * inverse;
      multipliers_[start + p] = multiplier;
      pivots[rows[p]] -= multiplier * column[p];
      solution[rows[p]] -= multiplier * y;
      const int count = length - p - 1;
      if (is_long_run(targets, count)) {
        add_scaled(lower + *targets, -multiplier, column + p + 1, count);
      } else {
        for (int k = 0; k < count; ++k) lower[targets[k]] -= multiplier * column[p + 1 + k];
      }
      targets += count;
    }
  });
#pragma omp simd
  for (std::ptrdiff_t j = 0; j < size; ++j) scales_[j] = std::sqrt(inverse_pivots_[j]);
  return sum_logarithms(scales_) + (pattern_->low_rank_count > 0 ? factor_low_rank() : 0);
}

double GaussianMap::factor_low_rank() {
  for (int k = 0; k <= pattern_->low_rank_count; ++k) {
    double* vector = &entries[pattern_->get_vector_start(k)];
    if (k < pattern_->low_rank_count) solve_lower(vector);
#pragma omp simd
    for (std::size_t j = 0; j < scales_.size(); ++j) low_rank_.vectors[k][j] = scales_[j] * vector[j];
  }
  return low_rank_.factor();
}

void GaussianMap::solve_lower(double* vector) const {
  const int* rows = pattern_->rows.data();
  const double* multipliers = multipliers_.data();
  for_each_column<Sweep::Forward>(*pattern_, [&](std::ptrdiff_t j, std::ptrdiff_t start, auto length) {
    const double value = vector[j];
    for (int p = 0; p < length; ++p) vector[rows[start + p]] -= multipliers[start + p] * value;
  });
}

void GaussianMap::solve_upper(double* vector) const {
  const int* rows = pattern_->rows.data();
  const double* multipliers = multipliers_.data();
  for_each_column<Sweep::Backward>(*pattern_, [&](std::ptrdiff_t j, std::ptrdiff_t start, auto length) {
    double sum = vector[j];
    // The nearest row comes last, since its value is the latest to be ready.
    for (int p = length; p-- > 0;) sum -= multipliers[start + p] * vector[rows[start + p]];
    vector[j] = sum;
  });
}

void GaussianMap::apply() {
  const double* solution = entries.data() + pattern_->size();
  if (pattern_->low_rank_count > 0) {
    low_rank_.apply(noise);
#pragma omp simd
    for (std::size_t j = 0; j < noise.size(); ++j) noise[j] -= scales_[j] * solution[j];
  }
#pragma omp simd
  for (std::size_t j = 0; j < noise.size(); ++j)
    values[j] = inverse_pivots_[j] * solution[j] + scales_[j] * noise[j];
  solve_upper(values.data());
}

void GaussianMap::invert() {
  const LdlPattern& pattern = *pattern_;
  for (int j = 0; j < pattern.size(); ++j) {
    double sum = values[j];
    if (pattern.low_rank_count == 0) sum -= inverse_pivots_[j] * entries[pattern.size() + j];
    for (int p = pattern.column_starts[j]; p < pattern.column_starts[j + 1]; ++p)
      sum += multipliers_[p] * values[pattern.rows[p]];
    noise[j] = sum / scales_[j];
  }
  if (pattern.low_rank_count > 0) low_rank_.invert(noise);
}

void GaussianMap::pull_back() {
  solve_lower(adjoints.data());
  noise_adjoints_.resize(adjoints.size());
#pragma omp simd
  for (std::size_t j = 0; j < adjoints.size(); ++j) noise_adjoints_[j] = scales_[j] * adjoints[j];
  if (pattern_->low_rank_count == 0) {
    pull_back_factorization<false>();
  } else {
    pull_back_low_rank(noise_adjoints_);
    pull_back_factorization<true>();
    for (int k = 0; k <= pattern_->low_rank_count; ++k) {
      const std::span targets =
          std::span(entry_adjoints).subspan(pattern_->get_vector_start(k), noise.size());
      if (k < pattern_->low_rank_count) std::ranges::fill(targets, 0);
      add_scaled(targets, 1, low_rank_.vector_adjoints[k]);
    }
  }
  std::swap(adjoints, noise_adjoints_);
}

void GaussianMap::pull_back_low_rank(std::span<double> noise_adjoints) {
  low_rank_.pull_back(noise_adjoints);
  // `apply` subtracts the last vector from the image.
#pragma omp simd
  for (std::size_t j = 0; j < adjoints.size(); ++j)
    low_rank_.vector_adjoints.back()[j] -= scales_[j] * adjoints[j];
  pivot_seeds_.assign(adjoints.size(), 0);
  multiplier_seeds_.assign(multipliers_.size(), 0);
  const int* rows = pattern_->rows.data();
  for (int k = 0; k <= pattern_->low_rank_count; ++k) {
    const double* solution = &entries[pattern_->get_vector_start(k)];
    std::vector<double>& vector_adjoints = low_rank_.vector_adjoints[k];
#pragma omp simd
    for (std::size_t j = 0; j < adjoints.size(); ++j) {
      vector_adjoints[j] *= scales_[j];
      pivot_seeds_[j] -= 0.5 * inverse_pivots_[j] * vector_adjoints[j] * solution[j];
    }
    solve_upper(vector_adjoints.data());
    for_each_column<Sweep::Forward>(*pattern_, [&](std::ptrdiff_t j, std::ptrdiff_t start, auto length) {
      const double value = solution[j];
      for (int p = 0; p < length; ++p)
        multiplier_seeds_[start + p] -= vector_adjoints[rows[start + p]] * value;
    });
  }
}

// An entry's adjoint is the same before and after each update to it.
template <bool HasSeeds>
void GaussianMap::pull_back_factorization() {
  const std::ptrdiff_t size = pattern_->size();
  const int* all_rows = pattern_->rows.data();
  const int* targets = std::to_address(pattern_->update_targets.end());
  const double* solution = entries.data() + size;
  double* pivot_adjoints = entry_adjoints.data();
  double* solution_adjoints = pivot_adjoints + size;
  double* lower_adjoints = solution_adjoints + size;
  for_each_column<Sweep::Backward>(*pattern_, [&](std::ptrdiff_t j, std::ptrdiff_t start, auto length) {
    const int* rows = all_rows + start;
    const double* multipliers = multipliers_.data() + start;
    double* column_adjoints = lower_adjoints + start;
    const double inverse = inverse_pivots_[j];
    const double scaled_adjoint = inverse * adjoints[j];
    const double mean = inverse * solution[j];
    double solution_adjoint = scaled_adjoint;
    double pivot_adjoint = -scaled_adjoint * (mean + 0.5 * scales_[j] * noise[j]) - 0.5 * inverse;
    if constexpr (HasSeeds) pivot_adjoint += pivot_seeds_[j];
#pragma GCC unroll 5
    for (int p = length - 1; p >= 0; --p) {
      const int row = rows[p];
      const double multiplier = multipliers[p];
      // The adjoints of the entry through the column's multipliers, and through its direct uses.
      const double direct = -pivot_adjoints[row] * multiplier;
      double indirect = direct - scaled_adjoint * values[row] - solution_adjoints[row] * mean;
      if constexpr (HasSeeds) indirect += inverse * multiplier_seeds_[start + p];
      const int count = length - p - 1;
      targets -= count;
      if (is_long_run(targets, count)) {
        indirect -= compute_dot(lower_adjoints + *targets, multipliers + p + 1, count);
        add_scaled(column_adjoints + p + 1, -multiplier, lower_adjoints + *targets, count);
      } else {
        for (int k = 0; k < count; ++k) {
          const double target_adjoint = lower_adjoints[targets[k]];
          indirect -= target_adjoint * multipliers[p + 1 + k];
          column_adjoints[p + 1 + k] -= target_adjoint * multiplier;
        }
      }
      column_adjoints[p] = direct + indirect;
      pivot_adjoint -= indirect * multiplier;
      solution_adjoint -= multiplier * solution_adjoints[row];
    }
    pivot_adjoints[j] = pivot_adjoint;
    solution_adjoints[j] = solution_adjoint;
  });
}

}  // namespace ppc::transform
