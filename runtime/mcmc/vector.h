#pragma once
#include <algorithm>
#include <span>
#include <vector>

#include "support/lanes.h"

namespace ppc::mcmc {

/// Doubles, aligned and padded with zeros to a multiple of `kLaneCount`, so that no loop needs a remainder.
class Vector {
 public:
  Vector() = default;
  explicit Vector(std::size_t size) : size_(size), blocks_((size + kLaneCount - 1) / kLaneCount) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] double* begin() { return reinterpret_cast<double*>(blocks_.data()); }
  [[nodiscard]] const double* begin() const { return reinterpret_cast<const double*>(blocks_.data()); }
  [[nodiscard]] double* end() { return begin() + size_; }
  [[nodiscard]] const double* end() const { return begin() + size_; }
  double& operator[](std::size_t i) { return begin()[i]; }
  double operator[](std::size_t i) const { return begin()[i]; }

  [[nodiscard]] std::size_t block_count() const { return blocks_.size(); }
  template <class Lanes>
  [[nodiscard]] Lanes* blocks() {
    return reinterpret_cast<Lanes*>(blocks_.data());
  }
  template <class Lanes>
  [[nodiscard]] const Lanes* blocks() const {
    return reinterpret_cast<const Lanes*>(blocks_.data());
  }

  /// Resets the padding to zero, which arithmetic on non-finite values can change.
  void clear_padding() { std::fill(end(), begin() + block_count() * kLaneCount, 0.0); }

 private:
  std::size_t size_ = 0;
  std::vector<LanesOf<1>> blocks_;
};

}  // namespace ppc::mcmc
