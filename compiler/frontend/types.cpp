#include "compiler/frontend/types.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/limits.h"

namespace ppc {

using ast::Base;
using ast::Type;

std::string ast::to_string(const Type& type) {
  static constexpr const char* kNames[] = {"void",   "int",   "real",     "vector", "row_vector",
                                           "matrix", "tuple", "function", "string"};
  std::string result = type.array_rank > 0 ? "array[" + std::string(type.array_rank - 1, ',') + "] " : "";
  result += kNames[static_cast<int>(type.base)];
  return type.base == Base::Tuple ? result + frontend::describe(type.fields) : result;
}

namespace frontend {
namespace {

int depth(const Type& type) {
  int max_field_depth = 0;
  for (const Type& field : type.fields) max_field_depth = std::max(max_field_depth, 1 + depth(field));
  return type.array_rank + max_field_depth;
}

int count_fields(const Type& type) {
  int count = 0;
  for (const Type& field : type.fields) count += 1 + count_fields(field);
  return count;
}

}  // namespace

Type array_of(Type element, int rank) {
  element.array_rank += rank;
  return element;
}

bool is_algebraic(const Type& type) { return type.array_rank == 0 && type.rank() > 0; }

bool is_numeric(const Type& type) { return type.base >= Base::Int && type.base <= Base::Matrix; }

bool contains(const Type& type, Base base) {
  return type.base == base ||
         std::ranges::any_of(type.fields, [&](const Type& field) { return contains(field, base); });
}

bool is_discrete(const Type& type) {
  return type.base == Base::Tuple ? std::ranges::all_of(type.fields, is_discrete) : type.base == Base::Int;
}

Type as_real(Type type) {
  if (type.base == Base::Int) type.base = Base::Real;
  for (Type& field : type.fields) field = as_real(std::move(field));
  return type;
}

std::optional<int> count_promotions(const Type& from, const Type& to) {
  if (from.array_rank != to.array_rank) return std::nullopt;
  if (from.base == Base::Int && to.base == Base::Real) return 1;
  if (from.base != to.base || from.fields.size() != to.fields.size()) return std::nullopt;
  int total = 0;
  for (std::size_t i = 0; i < from.fields.size(); ++i) {
    const std::optional<int> count = count_promotions(from.fields[i], to.fields[i]);
    if (!count) return std::nullopt;
    total += *count;
  }
  return total;
}

std::optional<Type> common_type(const Type& a, const Type& b) {
  if (as_real(a) != as_real(b)) return std::nullopt;
  Type result = a.base == Base::Int ? b : a;
  for (std::size_t i = 0; i < a.fields.size(); ++i) result.fields[i] = *common_type(a.fields[i], b.fields[i]);
  return result;
}

void require_within_limits(const Type& type, const SourceSpan& span) {
  if (depth(type) > kMaxTypeDepth) {
    fail(span, fmt::format("a type is limited to {} levels of array dimensions and tuples", kMaxTypeDepth));
  }
  if (count_fields(type) > kMaxFieldCount)
    fail(span, fmt::format("a type is limited to {} tuple fields", kMaxFieldCount));
}

std::string describe(const Type& type) {
  return (type.array_rank > 0 || type.base == Base::Int ? "an " : "a ") + to_string(type);
}

std::string describe(const std::vector<Type>& types) {
  std::string list;
  for (const Type& type : types) list += (list.empty() ? "" : ", ") + to_string(type);
  return "(" + list + ")";
}

}  // namespace frontend
}  // namespace ppc
