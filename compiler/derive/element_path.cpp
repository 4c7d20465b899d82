#include "compiler/derive/element_path.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::derive {
namespace {

using namespace ast;

/// An `ast::Index` as text. An absent bound is empty.
struct IndexText {
  Index::Kind kind = Index::Kind::Range;
  std::string first{};
  std::string last{};

  [[nodiscard]] std::string format() const { return kind == Index::Kind::Range ? first + ":" + last : first; }
};
using Path = std::vector<IndexText>;

IndexText make_single(std::string index) { return {Index::Kind::Single, std::move(index)}; }

/// Returns the index that equals applying `inner`, which is not a single index, and then `outer`.
std::optional<IndexText> compose_indices(const IndexText& inner, const IndexText& outer) {
  using enum Index::Kind;
  if (inner.kind == Multiple)
    return IndexText{outer.kind == Single ? Single : Multiple,
                     fmt::format("{}[{}]", inner.first, outer.format())};
  if (outer.kind == Multiple) return inner.first.empty() ? std::optional(outer) : std::nullopt;
  const auto shift = [&](const std::string& index, const std::string& fallback) {
    return index.empty()         ? fallback
           : inner.first.empty() ? index
                                 : fmt::format("({} + {} - 1)", inner.first, index);
  };
  return IndexText{outer.kind, shift(outer.first, inner.first), shift(outer.last, inner.last)};
}

/// Returns the path of `outer` applied to the result of `inner`.
std::optional<Path> compose_paths(Path inner, const Path& outer) {
  auto next = outer.begin();
  for (IndexText& index : inner) {
    if (index.kind == Index::Kind::Single || next == outer.end()) continue;
    const std::optional<IndexText> composed = compose_indices(index, *next++);
    if (!composed) return std::nullopt;
    index = *composed;
  }
  inner.insert(inner.end(), next, outer.end());
  return inner;
}

/// Returns the path, in the first operand of `view`, of the part `path` of `view`.
std::optional<Path> step_inward(const Expr& view, const Path& path, Rewriter& rewriter) {
  using enum Index::Kind;
  const std::vector<const Expr*> parts = frontend::children(view);
  const auto quote = [&](std::size_t k) { return rewriter.quote(*parts[k]); };
  const auto calls = [&](std::string_view name) { return tree::match_builtin_call(view, {name}) != nullptr; };
  if (const auto* indexed = std::get_if<Indexed>(&view.node)) {
    Path own;
    for (const Index& index : indexed->indices)
      own.push_back({index.kind, index.first ? rewriter.quote(*index.first) : "",
                     index.last ? rewriter.quote(*index.last) : ""});
    return compose_paths(own, path);
  }
  if (calls("head")) return compose_paths({{Range, "", quote(1)}}, path);
  if (calls("tail"))
    return compose_paths({{Range, fmt::format("(size({}) - {} + 1)", quote(0), quote(1))}}, path);
  if (calls("segment"))
    return compose_paths({{Range, quote(1), fmt::format("({} + {} - 1)", quote(1), quote(2))}}, path);
  if (calls("row")) return compose_paths({make_single(quote(1))}, path);
  if (calls("col")) return compose_paths({{}, make_single(quote(1))}, path);
  if (frontend::is<Promote>(view)) return path;

  const bool flattens = calls("to_vector") || calls("to_row_vector") || calls("to_array_1d");
  const Type& type = parts[0]->type;
  if (type.rank() == 1 && (flattens || frontend::is<Unary>(view) || calls("transpose"))) return path;
  if (!flattens || type.rank() != 2 || path.size() != 1 || path[0].kind != Single) return std::nullopt;
  // A matrix is flattened by columns, and an array by rows.
  const bool is_matrix = type == frontend::kMatrix;
  const std::string length = fmt::format("dims({})[{}]", quote(0), is_matrix ? 1 : 2);
  Path result{make_single(fmt::format("(({} - 1) % {} + 1)", path[0].first, length)),
              make_single(fmt::format("(({} - 1) %/% {} + 1)", path[0].first, length))};
  if (!is_matrix) std::ranges::reverse(result);
  return result;
}

}  // namespace

std::optional<std::string> format_element_path(const Expr& view, const std::vector<std::string>& element,
                                               Rewriter& rewriter) {
  std::optional<Path> path(std::in_place);
  std::ranges::transform(element, std::back_inserter(*path), make_single);
  for (const Expr* expr = &view; path && tree::get_variable(*expr) == nullptr;
       expr = frontend::children(*expr).front())
    path = step_inward(*expr, *path, rewriter);
  if (!path) return std::nullopt;
  std::vector<std::string> indices;
  std::ranges::transform(*path, std::back_inserter(indices), &IndexText::format);
  return indices.empty() ? "" : fmt::format("[{}]", fmt::join(indices, ", "));
}

}  // namespace ppc::derive
