#pragma once
#include <string>
#include <string_view>

namespace ppc {

/// Returns a 64-bit hash of `bytes` as 16 hexadecimal digits. It is stable across versions, and not
/// cryptographic.
[[nodiscard]] std::string fingerprint(std::string_view bytes);

}  // namespace ppc
