#include "compiler/frontend/overloads.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using namespace ast;
using Broadcast = Function::Broadcast;

/// The type in which the function takes this argument: the declared one, or a container of it.
Type get_parameter_type(const Function& function, const Type& declared, const Type& argument) {
  const bool broadcasts = declared.is_scalar() && is_numeric(argument) &&
                          (function.broadcast == Broadcast::Elementwise ||
                           (function.broadcast == Broadcast::Vectorized && argument.rank() == 1));
  if (!broadcasts) return declared;
  return declared == kReal ? as_real(argument) : array_of(kInt, argument.array_rank);
}

/// The shape that the containers share. An array of ints for an int argument also pairs with vectors and
/// matrices.
std::optional<Type> elementwise_result(const Type& scalar, const std::vector<Type>& containers) {
  const auto real = std::ranges::find_if_not(containers, is_discrete);
  Type shape = real != containers.end() ? *real : containers.front();
  for (const Type& container : containers) {
    if (is_discrete(container) ? container.rank() != shape.rank() : container != shape) return std::nullopt;
  }
  if (scalar == kVoid) return scalar;
  if (scalar == kReal) return as_real(shape);
  if (shape.rank() != shape.array_rank) return std::nullopt;  // There are no vectors of ints.
  return array_of(scalar, shape.array_rank);
}

std::optional<Match> match(const Function& function, const std::vector<Type>& arguments) {
  if (function.arguments.size() != arguments.size()) return std::nullopt;
  Match match{.function = &function, .result = function.result};
  std::vector<Type> containers;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type& declared = function.arguments[i]->type;
    Type parameter = get_parameter_type(function, declared, arguments[i]);
    const std::optional<int> promotions = count_promotions(arguments[i], parameter);
    if (!promotions) return std::nullopt;
    match.promotions += *promotions;
    if (parameter != declared) containers.push_back(parameter);
    match.parameters.push_back(std::move(parameter));
  }
  match.broadcasts = !containers.empty();
  if (match.broadcasts && function.broadcast == Broadcast::Elementwise) {
    const std::optional<Type> result = elementwise_result(function.result, containers);
    if (!result) return std::nullopt;
    match.result = *result;
  } else if (match.broadcasts && function.name.ends_with("_rng")) {
    match.result = array_of(function.result);
  }
  return match;
}

/// Counts the arguments that do not match, and two for each that is missing or extra.
std::size_t distance(const Function& function, const std::vector<Type>& arguments) {
  const std::size_t shared = std::min(function.arguments.size(), arguments.size());
  std::size_t total = 2 * (std::max(function.arguments.size(), arguments.size()) - shared);
  for (std::size_t i = 0; i < shared; ++i) {
    if (!count_promotions(arguments[i],
                          get_parameter_type(function, function.arguments[i]->type, arguments[i])))
      ++total;
  }
  return total;
}

}  // namespace

std::optional<Match> best_match(const Overloads& overloads, const std::vector<Type>& arguments) {
  const auto cost = [](const Match& match) { return std::pair(match.promotions, match.broadcasts); };
  std::optional<Match> best;
  for (const Function* function : overloads) {
    std::optional<Match> next = match(*function, arguments);
    if (!next) continue;
    if (!best || cost(*next) < cost(*best)) {
      best = std::move(next);
    } else if (cost(*next) == cost(*best) && !function->in_library) {
      best->ambiguous = true;
    }
  }
  return best;
}

std::string format_signature(const Function& function) {
  std::string arguments;
  for (const auto& argument : function.arguments) {
    const bool plural = function.broadcast == Broadcast::Vectorized && argument->type.is_scalar();
    arguments += fmt::format("{}{}{}{} {}", arguments.empty() ? "" : ", ", argument->data_only ? "data " : "",
                             to_string(argument->type), plural ? "s" : "", argument->name);
  }
  return fmt::format("{} {}({})", to_string(function.result), function.name, arguments);
}

std::string describe_closest_signatures(Overloads overloads, const std::vector<Type>& arguments) {
  constexpr std::size_t kMaxShownCount = 4;
  std::string help = overloads.size() > kMaxShownCount ? "the closest signatures are" : "it is declared as";
  for (std::size_t shown = 0; shown < kMaxShownCount && !overloads.empty(); ++shown) {
    const auto nearest = std::ranges::min_element(
        overloads, {}, [&](const Function* function) { return distance(*function, arguments); });
    const Function* function = *nearest;
    overloads.erase(nearest);
    help += "\n  " + format_signature(*function);
    if (function->broadcast == Broadcast::Elementwise)
      help += ", also element by element on containers of one shape";
  }
  return help;
}

}  // namespace ppc::frontend
