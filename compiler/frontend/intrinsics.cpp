#include "compiler/frontend/intrinsics.h"

#include <algorithm>

#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using ast::Base;
using ast::Type;
using Types = std::vector<Type>;
using Result = std::optional<Type>;

Result when(bool fits, const Type& result) { return fits ? Result(result) : std::nullopt; }

/// Whether there is one numeric argument followed by `count` ints.
bool value_and_ints(const Types& types, std::size_t count) {
  return types.size() == count + 1 && is_numeric(types[0]) &&
         std::all_of(types.begin() + 1, types.end(), [](const Type& type) { return type == kInt; });
}

bool one_container(const Types& types) { return value_and_ints(types, 0) && types[0].rank() > 0; }

/// Promotes two arguments to their common type.
Result unify(Types& types) {
  Result common = types.size() == 2 ? common_type(types[0], types[1]) : std::nullopt;
  if (common) types = {*common, *common};
  return common;
}

/// Promotes scalars to reals.
bool all_real(Types& types) {
  if (!std::ranges::all_of(types, &Type::is_scalar)) return false;
  std::ranges::fill(types, kReal);
  return true;
}

Result size(Types& types) {
  return when(value_and_ints(types, 0) || (types.size() == 1 && types[0].array_rank > 0), kInt);
}
Result num_elements(Types& types) { return when(one_container(types), kInt); }
Result dims(Types& types) { return when(value_and_ints(types, 0), array_of(kInt)); }
Result extent(Types& types) { return when(types.size() == 1 && is_algebraic(types[0]), kInt); }
Result transpose(Types& types) { return types.size() == 1 ? transposed(types[0]) : std::nullopt; }
Result target(Types& types) { return when(types.empty(), kReal); }

Result rep_array(Types& types) {
  if (types.size() < 2 || types.size() > 4) return std::nullopt;
  return when(value_and_ints(types, types.size() - 1),
              array_of(types[0], static_cast<int>(types.size()) - 1));
}

Result append_array(Types& types) {
  const Result common = unify(types);
  return common && common->array_rank > 0 && is_numeric(*common) ? common : std::nullopt;
}

Result to_array_1d(Types& types) {
  if (!one_container(types)) return std::nullopt;
  return when(types[0].array_rank == 0 || types[0].array_rank == types[0].rank(),
              array_of(is_discrete(types[0]) ? kInt : kReal));
}

/// A rearranged part of an array, a vector or a row vector.
template <std::size_t Ints>
Result view(Types& types) {
  if (!value_and_ints(types, Ints)) return std::nullopt;
  return when(types[0].array_rank > 0 || types[0].rank() == 1, types[0]);
}

Result require(Types& types) { return when(types.size() >= 2 && types[0] == kInt, kVoid); }
Result with_partials(Types& types) { return when(types.size() % 2 == 1 && all_real(types), kReal); }
Result frozen(Types& types) { return types.size() == 1 ? Result(types[0]) : std::nullopt; }
Result is_data(Types& types) { return when(types.size() == 1, kInt); }
Result real_to_real(Types& types) { return when(types.size() == 1 && all_real(types), kReal); }
Result reals_to_real(Types& types) { return when(types.size() == 2 && all_real(types), kReal); }
Result real_to_int(Types& types) { return when(types.size() == 1 && all_real(types), kInt); }

constexpr Intrinsic kIntrinsics[] = {
    {"size", "a scalar or a container", size},
    {"num_elements", "a container", num_elements},
    {"dims", "a scalar or a container", dims},
    {"rows", "a vector, a row vector or a matrix", extent},
    {"cols", "a vector, a row vector or a matrix", extent},
    {"transpose", "a vector, a row vector or a matrix", transpose},
    {"rep_array", "a value and one to three sizes", rep_array},
    {"append_array", "two arrays of one type", append_array},
    {"to_array_1d", "a vector, a row vector, a matrix or an array of scalars", to_array_1d},
    {"head", "an array, a vector or a row vector, then a count", view<1>},
    {"tail", "an array, a vector or a row vector, then a count", view<1>},
    {"segment", "an array, a vector or a row vector, then a start and a count", view<2>},
    {"reverse", "an array, a vector or a row vector", view<0>},
    {"target", "no arguments", target},
    {"require", "a condition, a value and text", require, true},
    {"require_size", "a condition and text", require, true},
    {"take_target", "no arguments", target, true},
    {"term", "a real", real_to_real, true},
    {"with_partials", "a real, then pairs of reals", with_partials, true},
    {"with_tangent", "two values of one type", unify, true},
    {"frozen", "one value", frozen, true},
    {"is_data", "one value", is_data, true},
    {"is_constant", "one value", is_data, true},
    {"is_unlikely", "a condition", is_data, true},
    {"ir_scale", "two reals", reals_to_real, true},
    {"ir_sqrt", "a real", real_to_real, true},
    {"ir_exp", "a real", real_to_real, true},
    {"ir_log", "a real", real_to_real, true},
    {"ir_log1p", "a real", real_to_real, true},
    {"ir_floor", "a real", real_to_real, true},
    {"ir_abs", "a real", real_to_real, true},
    {"ir_to_int", "a real", real_to_int, true},
};

}  // namespace

std::optional<Match> Intrinsic::match(const Types& arguments) const {
  Match match{.parameters = arguments};
  const Result result = rule(match.parameters);
  if (!result) return std::nullopt;
  match.result = *result;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    match.promotions += *count_promotions(arguments[i], match.parameters[i]);
  return match;
}

std::span<const Intrinsic> intrinsics() { return kIntrinsics; }

const Intrinsic* find_intrinsic(std::string_view name, bool in_library) {
  const Intrinsic* found = std::ranges::find(kIntrinsics, name, &Intrinsic::name);
  return found == std::end(kIntrinsics) || (found->library_only && !in_library) ? nullptr : found;
}

std::optional<Type> transposed(const Type& type) {
  return when(is_algebraic(type), type.base == Base::Vector      ? kRowVector
                                  : type.base == Base::RowVector ? kVector
                                                                 : kMatrix);
}

}  // namespace ppc::frontend
