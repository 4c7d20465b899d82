#pragma once
#include <cstdint>
#include <vector>

#include "compiler/ir/builder.h"

namespace ppc::ir {

/// An Int as a constant plus a sum of multiples of other values.
struct Affine {
  struct Term {
    Value value = nullptr;
    std::int64_t factor = 0;
    bool operator==(const Term&) const = default;
  };

  explicit Affine(Value value) { add(value, 1); }

  /// Adds `factor` times `value`, expanding its sums and constant multiples.
  void add(Value value, std::int64_t factor) { add(value, factor, 0); }
  [[nodiscard]] std::int64_t get_coefficient(Value value) const;

  /// Emits the canonical form, with the earliest terms innermost so that they can be hoisted together.
  [[nodiscard]] Value build(Builder& builder) const;
  bool operator==(const Affine&) const = default;

  std::vector<Term> terms;  ///< In order of definition, and none with a zero factor.
  std::int64_t constant = 0;

 private:
  void add(Value value, std::int64_t factor, int depth);
};

}  // namespace ppc::ir
