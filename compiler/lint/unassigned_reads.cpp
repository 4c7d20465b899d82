#include <fmt/format.h>

#include <algorithm>

#include "compiler/frontend/syntax_tree.h"
#include "compiler/lint/linter.h"

namespace ppc::lint {
namespace {

using namespace ast;
using namespace tree;

/// Follows statements in order, and reports reads of variables of which no element can have been assigned.
class UnassignedReadFinder {
 public:
  explicit UnassignedReadFinder(Linter& linter) : linter_(linter) {}

  void operator()(const Stmt& statement, const Controls& /*controls*/) {
    const auto* assignment = std::get_if<Assignment>(&statement.node);
    const std::vector<const Variable*> assigned = get_assigned_variables(statement);
    // The front end reports a variable that is read in its own declaration.
    const bool is_initializer =
        !assigned.empty() && assignment->target->span.begin == assigned[0]->span.begin;
    if (!is_initializer && !frontend::is<Message>(statement)) {
      if (assignment != nullptr && assignment->op) check_input({assignment->target.get(), Use::Value});
      for (const Input input : get_inputs(statement)) check_input(input);
    }
    for (const Variable* variable : assigned) unassigned_.erase(variable);
    if (is_loop(statement)) enter_loop(statement);
    const auto* declaration = std::get_if<Declaration>(&statement.node);
    if (declaration != nullptr && !declaration->initial && !is_empty(*declaration))
      unassigned_.insert(declaration->variable.get());
  }

 private:
  [[nodiscard]] bool is_empty(const Declaration& declaration) const {
    const auto is_zero = [&](const ExprPtr& size) { return linter_.evaluate_constant(*size) == 0.0; };
    return std::ranges::any_of(declaration.type->array_sizes, is_zero) ||
           std::ranges::any_of(declaration.type->sizes, is_zero);
  }

  /// An assignment anywhere in a loop may precede a read in a later iteration. `x += y` cannot be the first.
  void enter_loop(const Stmt& loop) {
    for_each_statement(loop, [&](const Stmt& inner, const Controls&) {
      for (const Variable* variable : get_assigned_variables(inner)) {
        if (!std::get<Assignment>(inner.node).op) unassigned_.erase(variable);
      }
    });
  }

  void check_input(Input input) {
    for_each_use(input, [&](const Expr& expr, Use use) {
      // A function of the program, or a solver's callback, may ignore its argument.
      const auto* call = std::get_if<Call>(&expr.node);
      if (call != nullptr && (call->function == nullptr || !call->function->in_library)) return false;
      const Variable* variable = get_variable(expr);
      if (use == Use::Shape || unassigned_.erase(variable) == 0) return true;
      linter_.warn(expr.span,
                   fmt::format("`{}` is read before it is assigned, so it has no value", variable->name),
                   fmt::format("statements run in order, so assign `{}` before this one", variable->name));
      return true;
    });
  }

  Linter& linter_;
  VariableSet unassigned_;
};

}  // namespace

void check_unassigned_reads(Linter& linter) {
  const Program& program = linter.program;
  UnassignedReadFinder finder(linter);
  for (const auto& function : program.functions) {
    if (function->body) for_each_statement(*function->body, std::ref(finder));
  }
  for (const Block* block : {&program.transformed_data, &program.transformed_parameters, &program.model,
                             &program.generated_quantities})
    for_each_statement(*block, std::ref(finder));
}

}  // namespace ppc::lint
