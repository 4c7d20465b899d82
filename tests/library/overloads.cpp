#include "tests/library/overloads.h"

#include <fmt/format.h>

#include "compiler/frontend/frontend.h"

namespace ppc::test {
namespace {

using ast::Base;
using Broadcast = ast::Function::Broadcast;

/// Returns a call in which `container` replaces every `stride`-th scalar argument, or an int array if that is
/// an int.
std::string format_call(const ast::Function& function, const ast::Type& container, std::size_t stride,
                        const ArgumentFactory& make_argument) {
  const auto has_suffix = [&](std::string_view text) { return function.name.ends_with(text); };
  const bool has_bar = has_suffix("_lpdf") || has_suffix("_lpmf") || has_suffix("cdf");
  std::string text = function.name + "(";
  for (std::size_t k = 0; k < function.arguments.size(); ++k) {
    ast::Type type = function.arguments[k]->type;
    if (type.is_scalar() && k % stride == 0) {
      type = type.base == Base::Int ? ast::Type{Base::Int, container.rank()} : container;
    }
    text += k == 0 ? "" : k == 1 && has_bar ? " | " : ", ";
    text += make_argument(type, k + 1, function.arguments[k]->data_only);
  }
  return text + ")";
}

std::vector<std::string> format_calls(const ast::Function& function, std::size_t rotation,
                                      const ArgumentFactory& make_argument) {
  if (function.broadcast == Broadcast::None) return {format_call(function, {Base::Real}, 1, make_argument)};
  std::vector<ast::Type> kinds{{Base::Vector}, {Base::RowVector}, {Base::Real, 1}, {Base::Int, 1}};
  if (function.broadcast == Broadcast::Elementwise) {
    kinds.insert(kinds.end(), {{Base::Matrix}, {Base::Real, 2}, {Base::Vector, 1}, {Base::Matrix, 1}});
  }
  if (function.result.base == Base::Int && function.broadcast == Broadcast::Elementwise)
    kinds = {{Base::Real, 2}};
  return {format_call(function, kinds[rotation % kinds.size()], 1, make_argument),
          format_call(function, kinds[(rotation + 1) % kinds.size()], 2, make_argument)};
}

}  // namespace

std::vector<LibraryCall> make_library_calls(const ArgumentFactory& make_argument) {
  std::vector<LibraryCall> calls;
  std::size_t rotation = 0;
  for (const ast::Function* function : public_library_functions()) {
    for (std::string& text : format_calls(*function, rotation++, make_argument))
      calls.push_back({function, std::move(text)});
  }
  return calls;
}

std::vector<std::span<const LibraryCall>> split_into_batches(std::span<const LibraryCall> calls) {
  constexpr std::size_t kBatchSize = 40;
  std::vector<std::span<const LibraryCall>> batches;
  for (std::size_t first = 0; first < calls.size(); first += kBatchSize) {
    batches.push_back(calls.subspan(first, std::min(kBatchSize, calls.size() - first)));
  }
  return batches;
}

std::string format_calling_blocks(std::span<const LibraryCall> calls, std::string_view locals) {
  std::string transformed;
  std::string density;
  std::string generated;
  for (std::size_t k = 0; k < calls.size(); ++k) {
    const auto& [function, text] = calls[k];
    const std::string condition = fmt::format("  if (which == {}) ", k + 1);
    if (function->name.ends_with("_rng")) {
      generated += fmt::format("{}print({});\n", condition, text);
    } else if (function->name.ends_with("_jacobian")) {
      transformed += fmt::format("{}print({});\n", condition, text);
    } else {
      density += fmt::format("{}target += {}{};\n", condition, text,
                             function->result.base == Base::Tuple ? ".1" : "");
    }
  }
  const auto block = [&](std::string_view name, const std::string& statements) {
    return statements.empty() ? "" : fmt::format("{} {{ {{\n{}{}}} }}\n", name, locals, statements);
  };
  return block("transformed parameters", transformed) + block("model", density) +
         block("generated quantities", generated);
}

}  // namespace ppc::test
