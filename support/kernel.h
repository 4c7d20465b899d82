// Descriptions of the C++ functions that generated code can call.
#pragma once
#include <string_view>

#include "support/abi.h"

namespace ppc::abi {

/// A pure function of `arity` doubles that returns a double. It cannot fail, and terminates for any input.
struct Primitive {
  std::string_view name;
  int arity = 1;
  void* address = nullptr;
  bool in_libm = false;  ///< `name` is a libm function, so the host may have a vector variant of it.
};

struct Kernel {
  /// The two kinds of kernel that have derivative rules. The outputs of `Opaque` kernels have no derivative.
  enum class Algebra {
    Opaque,
    /// (C, rows, cols, A, rows, cols, B, rows, cols, transpose A, transpose B): C += op(A) * op(B).
    MultiplyAdd,
    /// (X, rows, cols, L, rows, cols, transpose): applies to X a linear map that L defines, such as L \ X, or
    /// the transpose of that map. L is taken as constant.
    LinearMap,
  };

  std::string_view name;
  Entry entry = nullptr;
  bool has_effects = false;  ///< It prints or draws random numbers, so it is never dropped, merged or moved.
  bool can_fail = false;     ///< It may return a status other than `Ok`, with `Context::message` set.
  Algebra algebra = Algebra::Opaque;
};

}  // namespace ppc::abi
