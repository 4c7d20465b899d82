#pragma once
#include <cstdint>

#include "compiler/ir/range.h"
#include "support/abi.h"

namespace ppc::ir {

enum class Type : std::uint8_t { Void, Bool, Int, Real };

/// Storage that outlives a call: a data variable, or a table computed by partial evaluation.
class Array : public abi::Span {
 public:
  enum class State {
    Writable,  ///< Generated code may resize and fill it.
    ReadOnly,  ///< Immutable, but the compiler does not read the contents.
    Bound,     ///< Immutable, and code may be specialised on the size and contents.
  };

  explicit Array(Type type) : type_(type) {}

  /// Keeps the elements that fit, and leaves new ones unspecified. Returns false if allocation fails.
  [[nodiscard]] bool resize(std::int64_t count);
  void freeze(State state);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] State state() const { return state_; }
  /// Returns the range of all elements. Valid in state `Bound`.
  [[nodiscard]] const Range& range() const { return range_; }

 private:
  Type type_;
  State state_ = State::Writable;
  Range range_;
  abi::AlignedMemory memory_;
  std::int64_t capacity_ = 0;
};

}  // namespace ppc::ir
