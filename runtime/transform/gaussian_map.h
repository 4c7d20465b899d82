#pragma once
#include "runtime/transform/low_rank_map.h"
#include "runtime/transform/sparse_ldl.h"

namespace ppc::transform {

/// Maps standard normal w to s = Q⁻¹ b + L⁻ᵀ D^(−½) w, which is normal with precision Q, and differentiates
/// that in w and the entries. If the pattern has low-rank columns V, a `LowRankMap` first changes w so that
/// the precision is Q + V Vᵀ. A pivot that cancels is raised to a tiny fraction of its diagonal entry, so the
/// map is a bijection for any finite entries with a positive diagonal.
class GaussianMap {
 public:
  /// `pattern` must outlive it.
  explicit GaussianMap(const LdlPattern& pattern);

  /// Factors `entries` in place. Returns the log determinant of the map, which is not finite on overflow.
  double factor();
  /// Sets `values` to s, from `noise`, which it may overwrite.
  void apply();
  /// Sets `noise` to w, from `values`.
  void invert();
  /// Takes the gradient in s in `adjoints`, and leaves that in w. Sets `entry_adjoints`, in which the log
  /// determinant is included.
  void pull_back();
  /// Returns whether the last factorization raised a pivot.
  [[nodiscard]] bool is_singular() const { return is_singular_; }
  /// Returns the pivot of the variable with `rank` over its diagonal entry.
  [[nodiscard]] double get_relative_pivot(int rank) const {
    return 1 / (inverse_pivots_[rank] * diagonal_[rank]);
  }

  std::vector<double> entries;
  std::vector<double> entry_adjoints;
  std::vector<double> noise;
  std::vector<double> values;
  std::vector<double> adjoints;

 private:
  /// These multiply `vector` by L⁻¹ and by L⁻ᵀ.
  void solve_lower(double* vector) const;
  void solve_upper(double* vector) const;
  double factor_low_rank();
  /// Replaces `noise_adjoints` by those of w, and sets `pivot_seeds_` and `multiplier_seeds_`. Leaves in each
  /// of `low_rank_.vector_adjoints` the contribution to the adjoints of its entries.
  void pull_back_low_rank(std::span<double> noise_adjoints);
  template <bool HasSeeds>
  void pull_back_factorization();

  const LdlPattern* pattern_;
  std::vector<double> multipliers_;  ///< The entries of L below its unit diagonal.
  std::vector<double> diagonal_;     ///< Of Q.
  std::vector<double> inverse_pivots_;
  std::vector<double> scales_;  ///< D^(−½).
  bool is_singular_ = false;
  LowRankMap low_rank_;  ///< Its vectors are D^(−½) L⁻¹ times the columns of V, and times b.
  /// The adjoints that the pivots and the multipliers receive through the vectors of `low_rank_`.
  std::vector<double> pivot_seeds_;
  std::vector<double> multiplier_seeds_;
  std::vector<double> noise_adjoints_;
};

}  // namespace ppc::transform
