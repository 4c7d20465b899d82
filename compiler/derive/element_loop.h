#pragma once
#include "compiler/derive/rewriter.h"

namespace ppc::derive {

/// A call of a density or a cumulative function for one element, as text.
struct ElementCall {
  std::string distribution;            ///< A GLM has become the plain distribution.
  std::vector<std::string> arguments;  ///< The variate is first.
  ast::Type variate_type;
  bool is_sliced = false;  ///< Some argument differs between elements.
  bool is_variate_sliced = false;

  /// Returns the arguments after the variate, separated by commas.
  [[nodiscard]] std::string format_parameters() const;
  /// Returns a call of the distribution's function with `suffix`, at `variate`.
  [[nodiscard]] std::string format(std::string_view suffix, const std::string& variate) const;
};

/// Turns vectorized calls into one loop over their elements. A user's density is never vectorized.
class ElementLoop {
 public:
  static constexpr const char* kIndex = "index__";

  /// Arguments are evaluated once before the loop, except those that read `changing_variables`.
  explicit ElementLoop(Rewriter& rewriter, tree::VariableSet changing_variables = {})
      : rewriter_(rewriter), changing_variables_(std::move(changing_variables)) {}

  /// `expr` is a call of a density or a cumulative function.
  [[nodiscard]] ElementCall add_call(const ast::Expr& expr);

  [[nodiscard]] bool is_vectorized() const { return !size_.empty(); }
  /// Returns an expression for the number of elements.
  [[nodiscard]] std::string format_size() const { return is_vectorized() ? size_ : "1"; }
  /// Returns statements that run `body` for each element.
  [[nodiscard]] std::string format_loop(const std::string& body) const;

 private:
  struct Operand;
  [[nodiscard]] Operand make_operand(const ast::Expr& expr, bool is_sliced);
  [[nodiscard]] std::string format_element(const Operand& operand);
  /// Applies an elementwise operation to single elements, so that its other operands are evaluated only once.
  /// Returns an empty string for any other operation.
  [[nodiscard]] std::string format_changing_element(const Operand& operand);

  Rewriter& rewriter_;
  tree::VariableSet changing_variables_;
  std::string size_;
  std::vector<std::string> declarations_;
};

}  // namespace ppc::derive
