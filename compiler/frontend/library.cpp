#include "compiler/frontend/library.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/parser.h"

namespace ppc::frontend {
namespace {

using ast::Function;

bool is_internal(const Definition& definition) {
  const auto has = [&](std::string_view word) { return definition.annotations.contains(word); };
  return has("@internal") || has("@primitive") || has("@kernel");
}

void annotate(Function& function, const Definition& definition) {
  for (const auto& [name, arguments] : read_annotations(definition)) {
    if (name == "elementwise") {
      function.broadcast = Function::Broadcast::Elementwise;
    } else if (name == "vectorized") {
      function.broadcast = Function::Broadcast::Vectorized;
    } else if (name == "primitive") {
      function.linkage = Function::Linkage::Primitive;
    } else if (name == "kernel") {
      function.linkage = Function::Linkage::Kernel;
      for (const std::string_view written : arguments) {
        const auto found = std::ranges::find(function.arguments, written, &ast::Variable::name);
        if (found == function.arguments.end()) {
          fail_in_definition(definition,
                             fmt::format("`@kernel` lists `{}`, which is not an argument", written));
        }
        function.written_arguments.push_back(static_cast<int>(found - function.arguments.begin()));
      }
    } else if (name != "each" && name != "internal") {
      fail_in_definition(definition, fmt::format("there is no annotation `@{}`", name));
    }
  }
}

}  // namespace

Library::Library(std::span<const stdlib::Source> sources) {
  for (const stdlib::Source& source : sources) {
    for (const Definition& definition : find_definitions(source.path, source.text)) {
      for (const std::string& name : defined_names(definition))
        entries_[name].definitions.push_back(definition);
    }
  }
}

Library& Library::standard() {
  static Library& library = *new Library(stdlib::sources());  // Never freed: threads may outlive main.
  return library;
}

std::vector<std::string_view> Library::names() const {
  std::vector<std::string_view> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

bool Library::is_public(std::string_view name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() && !std::ranges::all_of(found->second.definitions, is_internal);
}

std::string_view Library::comment(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return {};
  for (const Definition& definition : found->second.definitions) {
    if (!is_internal(definition) && !definition.comment.empty()) return definition.comment;
  }
  return {};
}

const Overloads& Library::overloads(std::string_view name) {
  static const Overloads none;
  const auto found = entries_.find(name);
  if (found == entries_.end()) return none;
  Entry& entry = found->second;
  const std::scoped_lock lock(mutex_);
  if (entry.overloads.empty()) {
    Overloads all;
    for (const Definition& definition : entry.definitions) {
      for (std::string& text : expand(definition)) {
        if (defined_name(text) == name) all.push_back(load(definition, std::move(text)));
      }
    }
    entry.overloads = std::move(all);
  }
  return entry.overloads;
}

const Function* Library::load(const Definition& definition, std::string text) {
  const auto head_size = static_cast<std::uint32_t>(std::min(text.find_first_of("{;"), text.size()));
  const bool has_body = text[head_size] == '{';
  const SourceFile& file =
      excerpts_.emplace_back(SourceFile{std::string(definition.path), std::move(text), definition.line});
  std::unique_ptr<Function> function = parse_signature({&file, 0, head_size});
  function->in_library = true;
  function->internal = is_internal(definition);
  annotate(*function, definition);
  if (has_body != (function->linkage == Function::Linkage::Stan)) {
    fail(function->span, "a library function has either a body, or `@primitive` or `@kernel`");
  }
  const Function* address = function.get();
  loaded_.emplace(address, Overload{std::move(function), {&file, head_size, whole(file).end}});
  return address;
}

const ast::Stmt& Library::checked_body(const Function& function) {
  const std::scoped_lock lock(mutex_);
  if (!function.body) {
    Overload& overload = loaded_.at(&function);
    ast::StmtPtr body = parse_statement(overload.body);
    Scope scope(*this);
    check_function_body(function, body, scope);
    overload.function->body = std::move(body);
  }
  return *function.body;
}

}  // namespace ppc::frontend
