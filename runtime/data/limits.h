// Limits on data files. docs/limits.md lists them.
#pragma once
#include <cstddef>
#include <string>

namespace ppc::data {

/// Applies to JSON's arrays and objects, to R's calls, and to the rank of an R array.
inline constexpr std::size_t kMaxNestingDepth = 64;

[[nodiscard]] inline std::string describe_nesting_limit() {
  return "this is nested too deeply: the limit is " + std::to_string(kMaxNestingDepth) + " levels";
}

/// The limit on a JSON key, including the keys of its enclosing objects.
inline constexpr std::size_t kMaxNameBytes = 1000;

/// The limit on the elements of one file that are implied and not written: by R's `1:n` and `integer(n)`, or
/// by table rows of the wrong width.
inline constexpr std::size_t kMaxImplicitElements = 100'000'000;

}  // namespace ppc::data
