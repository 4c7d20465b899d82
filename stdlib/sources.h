#pragma once
#include <span>
#include <string_view>

namespace ppc::stdlib {

struct Source {
  std::string_view path;  ///< From the root of the project.
  std::string_view text;
};

/// Every Stan file under stdlib/, in order of path. `embed.cmake` writes the definition.
[[nodiscard]] std::span<const Source> sources();

}  // namespace ppc::stdlib
