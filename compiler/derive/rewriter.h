// Builds checked statements from Stan text in which checked expressions are embedded.
#pragma once
#include "compiler/derive/observations.h"
#include "compiler/frontend/scope.h"
#include "compiler/tree/copier.h"

namespace ppc::derive {

/// The text follows the rules of library code, so it may use `~` anywhere and names that end in `__`. It sees
/// the user's functions, and the variables in `scope`.
class Rewriter {
 public:
  explicit Rewriter(const ast::Program& original);
  Rewriter(const Rewriter&) = delete;

  /// Returns a name that stands for `copier`'s copy of `expr` in the text.
  [[nodiscard]] std::string quote(const ast::Expr& expr);
  /// Returns a block of the statements in `text`, whose failures are attributed to `span`.
  [[nodiscard]] ast::Stmt build(const std::string& text, const SourceSpan& span);
  /// Appends the declaration in `text` to a block of the program.
  const ast::Variable& add_declaration(ast::Block& block, ast::Origin origin, const std::string& text,
                                       const SourceSpan& span);

  /// Returns the text that replaces an observation.
  using Formatter = std::function<std::string(const Observation&)>;
  /// What else `copy_model` keeps.
  enum class Kept {
    Inputs,  ///< Only the statements that the new text needs.
    Prior,   ///< Also the prior's terms, and the statements that print or reject.
  };
  /// Returns a copy of `model` with its observations replaced. It uses `copier` and then resets it. A hook
  /// that `copier` has for statements takes precedence.
  [[nodiscard]] ast::Block copy_model(const ast::Block& model, const Factorization& factorization, Kept kept,
                                      const Formatter& format_observation);

  /// Returns "-(weight) * value" or the like.
  [[nodiscard]] std::string format_term(const Term& term, const std::string& value);

  tree::Copier copier;
  frontend::Scope scope;  ///< What the text can name.

 private:
  [[nodiscard]] ast::Stmt parse(const std::string& text, const SourceSpan& span) const;

  ast::Function library_function_{.in_library = true};
  std::map<std::string, ast::ExprPtr> quoted_;
};

}  // namespace ppc::derive
