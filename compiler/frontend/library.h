#pragma once
#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <unordered_map>

#include "compiler/frontend/library_index.h"
#include "compiler/frontend/overloads.h"
#include "stdlib/sources.h"

namespace ppc::frontend {

/// Functions written in Stan, parsed lazily: first the name, then the signatures, and last the body of the
/// overload that is called. An error in a definition throws `Error` only when that function is used.
/// Thread-safe.
class Library {
 public:
  /// The text of the sources must outlive the library.
  explicit Library(std::span<const stdlib::Source> sources);

  /// The library that is embedded in the binary.
  static Library& standard();

  /// Returns the names in alphabetical order.
  [[nodiscard]] std::vector<std::string_view> names() const;

  /// Whether models can see some function of this name.
  [[nodiscard]] bool is_public(std::string_view name) const;

  /// The first `///` comment on a public definition of this name.
  [[nodiscard]] std::string_view comment(std::string_view name) const;

  /// Returns the overloads in order of definition, including internal ones.
  const Overloads& overloads(std::string_view name);

  const ast::Stmt& checked_body(const ast::Function& function);

 private:
  struct Entry {
    std::vector<Definition> definitions;
    Overloads overloads;  ///< Empty until first requested.
  };
  struct Overload {
    std::unique_ptr<ast::Function> function;
    SourceSpan body;
  };

  const ast::Function* load(const Definition& definition, std::string text);

  std::recursive_mutex mutex_;  // Recursive, since checking a body requests overloads.
  std::map<std::string, Entry, std::less<>> entries_;
  std::deque<SourceFile> excerpts_;
  std::unordered_map<const ast::Function*, Overload> loaded_;
};

}  // namespace ppc::frontend
