// Limits on a program. They keep the compiler's time, memory and stack proportional to the source, and
// docs/limits.md lists them.
#pragma once
#include <cstddef>

namespace ppc::frontend {

/// In bytes, counting a file each time that it is included.
inline constexpr std::size_t kMaxSourceBytes = std::size_t{4} << 20U;
inline constexpr std::size_t kMaxIncludeCount = 10'000;
inline constexpr std::size_t kMaxIncludeDepth = 64;

/// Applies to the grammar's rules, and separately to the operators and suffixes that the grammar reads as
/// flat chains.
inline constexpr std::size_t kMaxNestingDepth = 1000;
/// Sufficient for `kMaxNestingDepth`. A program is parsed on its own stack, since a host's thread may have a
/// small one.
inline constexpr std::size_t kStackBytes = std::size_t{16} << 20U;

/// The array dimensions and tuples around any number in a type.
inline constexpr int kMaxTypeDepth = 32;
/// In one type, at all depths. Each expression holds a copy of its type.
inline constexpr int kMaxFieldCount = 256;
inline constexpr std::size_t kMaxOverloadCount = 256;

/// Checking stops after this many errors.
inline constexpr std::size_t kMaxErrorCount = 20;
/// Further warnings are only counted.
inline constexpr std::size_t kMaxWarningCount = 100;

}  // namespace ppc::frontend
