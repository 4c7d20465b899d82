#pragma once
#include <cstdint>
#include <span>

#include "stdlib/kernels/linear_algebra/dense.h"
#include "support/abi.h"

namespace ppc::linear_algebra {

/// Reads a kernel's arguments from left to right.
class Arguments {
 public:
  explicit Arguments(abi::Slot* slots) : next_(slots) {}

  bool flag() { return integer() != 0; }
  View matrix() {
    double* data = span().reals();
    const std::int64_t rows = integer();
    return {.data = data, .rows = rows, .cols = integer(), .stride = rows};
  }
  std::span<double> reals() {
    double* data = span().reals();
    return {data, static_cast<std::size_t>(integer())};
  }
  std::span<std::int64_t> integers() {
    std::int64_t* data = span().integers();
    return {data, static_cast<std::size_t>(integer())};
  }

 private:
  const abi::Span& span() { return *next_++->span; }
  std::int64_t integer() { return next_++->integer; }

  abi::Slot* next_;
};

}  // namespace ppc::linear_algebra
