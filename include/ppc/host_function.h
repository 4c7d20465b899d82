#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>

#pragma GCC visibility push(default)
namespace ppc {

/// The spans are valid only during the call. Ints are passed as doubles.
struct HostArgument {
  std::span<const std::int64_t> shape;  ///< Empty for a scalar.
  std::span<const double> values;       ///< In row-major order.
  /// Receives the derivatives of the result with respect to `values`. Initially zero, and empty if they are
  /// not requested.
  std::span<double> gradient;
};

/// The body of a function that a program declares, with a `real` result, and does not define. It must be pure
/// and thread-safe, since a call may be repeated, reordered or eliminated. Throwing `std::domain_error`
/// rejects the point. Any other exception ends the run with its message.
using HostFunction = std::function<double(std::span<const HostArgument> arguments)>;

using HostFunctions = std::map<std::string, HostFunction, std::less<>>;

}  // namespace ppc
#pragma GCC visibility pop
