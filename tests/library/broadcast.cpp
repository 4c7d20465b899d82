#include "tests/library/broadcast.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "compiler/frontend/frontend.h"

namespace ppc::test {
namespace {

using Broadcast = ast::Function::Broadcast;

constexpr int kLength = 19;
constexpr std::array kContainers{"vector[{}]", "array[{}] real", "row_vector[{}]"};

/// Returns `None` unless the call is a library function of exactly the case's arguments, all scalars.
Broadcast get_broadcast_kind(const Case& test_case, const std::string& name) {
  std::vector<ast::Type> types;
  std::string expected_call = name + "(";
  for (const Variable& argument : test_case.arguments) {
    if (!argument.sizes.empty()) return Broadcast::None;
    expected_call += (types.empty() ? "" : ", ") + argument.name;
    types.push_back({.base = argument.is_int ? ast::Base::Int : ast::Base::Real});
  }
  std::string call = test_case.call;
  if (const std::size_t bar = call.find(" |"); bar != std::string::npos) call.replace(bar, 2, ",");
  const ast::Function* function = call == expected_call + ")" ? find_library_function(name, types) : nullptr;
  const auto declared = [](const auto& argument) { return argument->type; };
  const bool is_exact = function != nullptr && std::ranges::equal(function->arguments, types, {}, declared);
  return is_exact ? function->broadcast : Broadcast::None;
}

/// Returns rows of similar magnitude, so that no result dominates the sum or product.
std::vector<const Row*> select_comparable_rows(const Case& test_case, bool is_product) {
  std::vector<const Row*> rows;
  for (const Row& row : test_case.rows) {
    if (row.outcome != Row::Outcome::Value || row.gradient.empty()) continue;
    if (std::abs(row.result[0]) < 1e4 && (!is_product || row.result[0] > 1e-6)) rows.push_back(&row);
  }
  return rows;
}

Row combine_rows(std::span<const Row* const> rows, Broadcast broadcast, bool is_product) {
  const auto source = [&](int k) -> const Row& { return *rows[k % rows.size()]; };
  Row row{.line = {rows[0]->line.location, "its rows in containers"}};
  double total = is_product ? 1 : 0;
  for (int k = 0; k < kLength; ++k) {
    row.result.push_back(source(k).result[0]);
    total = is_product ? total * row.result[k] : total + row.result[k];
  }
  for (std::size_t argument = 0; argument < rows[0]->ints.size(); ++argument) {
    for (int k = 0; k < kLength; ++k) row.ints.push_back(source(k).ints[argument]);
  }
  for (std::size_t argument = 0; argument < rows[0]->reals.size(); ++argument) {
    for (int k = 0; k < kLength; ++k) {
      const double weight = broadcast == Broadcast::Elementwise ? 1.0 / (k + 1)
                            : is_product                        ? total / row.result[k]
                                                                : 1;
      const std::optional<double> derivative = source(k).gradient[argument];
      row.reals.push_back(source(k).reals[argument]);
      row.gradient.push_back(derivative ? std::optional(weight * *derivative) : std::nullopt);
    }
  }
  if (broadcast == Broadcast::Vectorized) row.result = {total};
  return row;
}

Variable widen(const Variable& scalar, const char* container) {
  const std::string type = fmt::format(fmt::runtime(scalar.is_int ? "array[{}] int" : container), kLength);
  return {.type = type, .name = scalar.name, .sizes = {kLength}, .is_int = scalar.is_int};
}

}  // namespace

std::vector<Case> make_broadcast_cases(std::span<const Case> cases) {
  std::vector<Case> widened;
  for (const Case& test_case : cases) {
    const std::string name = test_case.call.substr(0, test_case.call.find('('));
    const Broadcast broadcast = get_broadcast_kind(test_case, name);
    const bool is_product = name.ends_with("_cdf");
    if (broadcast == Broadcast::None) continue;
    const std::vector<const Row*> rows = select_comparable_rows(test_case, is_product);
    if (rows.empty()) continue;
    // Vector variants of libm functions may be a few ulps less accurate.
    Case wide{.call = test_case.call,
              .tolerance = 10 * test_case.tolerance,
              .rows = {combine_rows(rows, broadcast, is_product)}};
    const char* container = kContainers[widened.size() % kContainers.size()];
    for (const Variable& argument : test_case.arguments) wide.arguments.push_back(widen(argument, container));
    if (broadcast == Broadcast::Elementwise) wide.result = widen(test_case.result, container);
    widened.push_back(std::move(wide));
  }
  return widened;
}

}  // namespace ppc::test
