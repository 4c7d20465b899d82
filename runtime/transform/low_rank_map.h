#pragma once
#include <span>
#include <vector>

namespace ppc::transform {

/// Maps standard normal w to a normal with precision M = I + Σ aₖ aₖᵀ and mean M⁻¹ y, and differentiates that
/// in w, y and each aₖ. It factors M⁻¹ = R Rᵀ, where R is a product of one matrix (I + a aᵀ)^(−½) for each
/// aₖ.
class LowRankMap {
 public:
  LowRankMap(int size, int rank);

  /// Takes a₁, a₂, … and y from `vectors`, and overwrites them. Returns the log determinant of the map.
  double factor();
  /// Replaces w by its image.
  void apply(std::span<double> values);
  void invert(std::span<double> values) const;
  /// Replaces the gradient in the image by that in w, and sets `vector_adjoints`, in which the log
  /// determinant is included. Restores `vectors` to their values before `factor`.
  void pull_back(std::span<double> adjoints);

  std::vector<std::vector<double>> vectors;
  std::vector<std::vector<double>> vector_adjoints;

 private:
  /// These multiply `values` by the matrix of `vectors[k]`, and by its inverse.
  void contract(std::size_t k, std::span<double> values) const;
  void expand(std::size_t k, std::span<double> values) const;
  /// Takes the result of `contract` and its adjoints, and leaves its argument and that argument's adjoints.
  void pull_back_contraction(std::size_t k, std::span<double> values, std::span<double> adjoints);

  std::vector<double> roots_;  ///< √(1 + aᵀ a) for each matrix.
  std::vector<double> image_;
};

}  // namespace ppc::transform
