#include "compiler/derive/element_loop.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "compiler/frontend/frontend.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"
#include "compiler/tree/domains.h"

namespace ppc::derive {

using namespace ast;

struct ElementLoop::Operand {
  std::string text;
  Type type;
  bool is_sliced = false;    ///< It has an element for each iteration. That of a matrix is a transposed row.
  bool is_variable = false;  ///< Evaluating it costs nothing.
  bool is_changing = false;
  const Expr* expr = nullptr;       ///< Null for the linear predictor of a GLM.
  std::vector<Operand> summands{};  ///< The intercept and the product of such a predictor.
};

namespace {

/// Returns whether argument `index` of `call` has more dimensions than some overload of its function takes.
bool has_extra_dimension(const Call& call, std::size_t index) {
  const Type& type = call.arguments[index]->type;
  if (!call.function->in_library || type == frontend::kMatrix) return false;
  return std::ranges::any_of(library_overloads(call.function->name), [&](const Function* overload) {
    return overload->arguments.size() == call.arguments.size() &&
           overload->arguments[index]->type.rank() < type.rank();
  });
}

Type get_element_type(const Type& type) {
  if (type.array_rank > 0) return frontend::array_of(type, -1);
  return type.base == Base::Matrix ? frontend::kVector : frontend::kReal;
}

/// Returns the sized type for `type`, such as "array[n] vector[k]".
std::string format_sized_type(Type type, std::span<const std::string> sizes) {
  const int array_rank = std::exchange(type.array_rank, 0);
  std::string text =
      array_rank > 0 ? fmt::format("array[{}] ", fmt::join(sizes.first(array_rank), ", ")) : "";
  text += to_string(type);
  return type.is_scalar() ? text : fmt::format("{}[{}]", text, fmt::join(sizes.subspan(array_rank), ", "));
}

}  // namespace

std::string ElementCall::format_parameters() const {
  return fmt::to_string(fmt::join(std::span(arguments).subspan(1), ", "));
}

std::string ElementCall::format(std::string_view suffix, const std::string& variate) const {
  return fmt::format("{}{}({}{}{})", distribution, suffix, variate, arguments.size() > 1 ? " | " : "",
                     format_parameters());
}

ElementLoop::Operand ElementLoop::make_operand(const Expr& expr, bool is_sliced) {
  return {rewriter_.quote(expr),
          expr.type,
          is_sliced,
          tree::get_variable(tree::strip_promotion(expr)) != nullptr,
          tree::find_read({&expr, tree::Use::Value}, changing_variables_) != nullptr,
          &expr};
}

std::string ElementLoop::format_changing_element(const Operand& operand) {
  if (!operand.summands.empty()) {
    const std::string intercept = format_element(operand.summands[0]);
    return fmt::format("({} + {})", intercept, format_element(operand.summands[1]));
  }
  if (operand.expr == nullptr || operand.type.rank() != 1) return {};
  const auto* binary = std::get_if<Binary>(&operand.expr->node);
  const auto* call = std::get_if<Call>(&operand.expr->node);
  if (binary == nullptr && (call == nullptr || call->function == nullptr ||
                            call->function->broadcast != Function::Broadcast::Elementwise))
    return {};
  std::vector<std::string> parts;
  for (const Expr* part : frontend::children(*operand.expr))
    parts.push_back(format_element(make_operand(*part, !part->type.is_scalar())));
  if (call != nullptr) return fmt::format("{}({})", call->name, fmt::join(parts, ", "));
  using enum BinaryOp;
  const BinaryOp op = binary->op;
  return fmt::format("({} {} {})", parts[0],
                     op == Add                                 ? '+'
                     : op == Subtract                          ? '-'
                     : op == Multiply || op == ElementMultiply ? '*'
                                                               : '/',
                     parts[1]);
}

std::string ElementLoop::format_element(const Operand& operand) {
  if (operand.is_changing && operand.is_sliced && !operand.is_variable) {
    if (std::string element = format_changing_element(operand); !element.empty()) return element;
  }
  const bool is_matrix = operand.type == frontend::kMatrix;
  std::string value = operand.text;
  if (operand.is_variable || operand.is_changing) {
    if (operand.is_sliced) {
      declarations_.push_back(fmt::format(
          R"(require_size({0}({1}) == size__, "the arguments must have one size, but have ", size__, " and ", {0}({1}));)",
          is_matrix ? "rows" : "size", value));
    }
  } else if (frontend::is_numeric(operand.type)) {
    std::vector<std::string> sizes;
    for (int axis = 1; axis <= operand.type.rank(); ++axis)
      sizes.push_back(axis == 1 && operand.is_sliced ? "size__" : fmt::format("dims({})[{}]", value, axis));
    value = fmt::format("argument_{}__", declarations_.size());
    declarations_.push_back(
        fmt::format("{} {} = {};", format_sized_type(operand.type, sizes), value, operand.text));
  }
  return operand.is_sliced ? fmt::format("({})[{}]{}", value, kIndex, is_matrix ? "'" : "") : value;
}

ElementCall ElementLoop::add_call(const Expr& expr) {
  const auto& call = std::get<Call>(expr.node);
  ElementCall result{tree::get_distribution_name(call)};
  std::vector<Operand> operands;
  for (const auto& [k, argument] : std::views::enumerate(call.arguments))
    operands.push_back(make_operand(*argument, has_extra_dimension(call, k)));
  // The variate is not copied: it is data, and a replicate does not read it.
  operands.front().is_variable = true;

  if (call.function->in_library && result.distribution.ends_with("_glm")) {
    result.distribution.erase(
        result.distribution.rfind(result.distribution == "normal_id_glm" ? "_id" : "_glm"));
    const auto x = operands.begin() + (result.distribution == "binomial_logit" ? 2 : 1);
    const auto end = x + (result.distribution == "ordered_logistic" ? 2 : 3);
    const std::string product = fmt::format("{} * {}", x->text, end[-1].text);
    const bool has_rows = x->type == frontend::kMatrix;
    Operand predictor{product, has_rows ? frontend::kVector : frontend::kReal, has_rows, false,
                      std::any_of(x, end, [](const Operand& operand) { return operand.is_changing; })};
    if (result.distribution == "categorical_logit") {
      predictor.text = has_rows ? fmt::format("rep_matrix({}', rows({})) + {}", x[1].text, x->text, product)
                                : fmt::format("{} + ({})'", x[1].text, product);
      predictor.type = has_rows ? frontend::kMatrix : frontend::kVector;
    } else if (end - x == 3) {
      std::vector summands{x[1], predictor};
      summands[0].is_sliced = !x[1].type.is_scalar();
      summands[1].is_changing = x->is_changing || end[-1].is_changing;
      predictor.summands = std::move(summands);
      predictor.text = fmt::format("{} + {}", x[1].text, product);
      predictor.is_sliced |= !x[1].type.is_scalar();
      if (predictor.is_sliced) predictor.type = frontend::kVector;
    }
    operands.insert(operands.erase(x, end), std::move(predictor));
  }

  for (const Operand& operand : operands) {
    if (operand.is_sliced && size_.empty())
      size_ = fmt::format("{}({})", operand.type == frontend::kMatrix ? "rows" : "size", operand.text);
    result.is_sliced |= operand.is_sliced;
  }
  for (const Operand& operand : operands)
    result.arguments.push_back(is_vectorized() ? format_element(operand) : operand.text);
  result.is_variate_sliced = operands.front().is_sliced;
  result.variate_type =
      result.is_variate_sliced ? get_element_type(operands.front().type) : operands.front().type;
  return result;
}

std::string ElementLoop::format_loop(const std::string& body) const {
  if (!is_vectorized()) return body;
  return fmt::format("int size__ = {}; {} for ({} in 1:size__) {{ {} }}", size_,
                     fmt::join(declarations_, " "), kIndex, body);
}

}  // namespace ppc::derive
