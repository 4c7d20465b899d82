// Finds the definitions in a library file by their layout, without parsing. docs/library.md gives the format.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "compiler/frontend/source.h"

namespace ppc::frontend {

/// Views of a library file.
struct Definition {
  std::string_view path;
  std::uint32_t line = 0;        ///< Where `text` starts.
  std::string_view comment;      ///< The `///` lines above it.
  std::string_view annotations;  ///< The `@` lines above it.
  std::string_view text;
};

[[nodiscard]] std::vector<Definition> find_definitions(std::string_view path, std::string_view text);

/// The name of the function that this text defines.
[[nodiscard]] std::string_view defined_name(std::string_view text);

/// The distinct names that a definition gives: `@each` can replace the name too.
[[nodiscard]] std::vector<std::string> defined_names(const Definition& definition);

struct Annotation {
  std::string_view name;                    ///< Without the `@`.
  std::vector<std::string_view> arguments;  ///< Split at the commas outside brackets.
};

[[nodiscard]] std::vector<Annotation> read_annotations(const Definition& definition);

/// The text of the definition once for each combination of its `@each` choices.
[[nodiscard]] std::vector<std::string> expand(const Definition& definition);

/// Throws `Error` for an invalid annotation of `definition`.
[[noreturn]] void fail_in_definition(const Definition& definition, std::string_view message);

}  // namespace ppc::frontend
