#include <fmt/core.h>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/suffixes.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using namespace ast;

/// The grammar reads some statements as calls and assignments, since their first words can also be names.
void recognize_special_statement(Stmt& statement, Scope& scope) {
  if (auto* assignment = std::get_if<Assignment>(&statement.node)) {
    const auto* name = std::get_if<Name>(&assignment->target->node);
    if (name == nullptr || assignment->op != BinaryOp::Add || scope.find_variable(name->name) != nullptr)
      return;
    const bool jacobian = name->name == "jacobian";
    if (jacobian || name->name == "target")
      statement.node = Increment{jacobian, std::move(assignment->value)};
  } else if (auto* call_statement = std::get_if<CallStatement>(&statement.node)) {
    auto& call = std::get<Call>(call_statement->call->node);
    if (call.has_bar || !scope.user_overloads(call.name).empty()) return;
    if (const std::optional<Message::Kind> kind = message_kind(call.name)) {
      statement.node = Message{*kind, std::move(call.arguments)};
    } else if (call.name == "increment_log_prob" && call.arguments.size() == 1) {
      scope.deprecations.record(statement.span, "`increment_log_prob`", "`target +=`");
      statement.node = Increment{false, std::move(call.arguments.front())};
    }
  }
}

class StatementChecker {
 public:
  StatementChecker(const SourceSpan& span, Scope& scope) : span_(span), scope_(scope) {}

  void operator()(Declaration& declaration) { check_declaration(declaration, Origin::Local, false, scope_); }
  void operator()(Assignment& assignment) { check_assignment(assignment, scope_); }
  void operator()(Tilde& tilde) { check_tilde(tilde, scope_); }
  void operator()(Break& /*node*/) { require_loop("break"); }
  void operator()(Continue& /*node*/) { require_loop("continue"); }

  void operator()(Increment& increment) {
    increment.jacobian ? require_jacobian(span_, "`jacobian +=`", scope_)
                       : require_model(span_, "`target +=`", scope_);
    const Type& type = check_value(increment.value, scope_);
    if (!is_numeric(type))
      fail(increment.value->span, fmt::format("cannot add {} to the log density", describe(type)));
    promote(increment.value, as_real(type));
  }

  void operator()(CallStatement& statement) {
    check_call(*statement.call, scope_);
    const Type& type = statement.call->type;
    if (type == kVoid) return;
    fail(span_, fmt::format("this call returns {}, which is not used", describe(type)),
         "assign it, or add it with `target +=`");
  }

  void operator()(Message& message) {
    if (message.parts.empty()) fail(span_, "this statement needs something to say");
    for (ExprPtr& part : message.parts) check_message_part(part, scope_);
  }

  void operator()(Block& block) {
    const Scope::Nested nested(scope_);
    check_statements(block, Origin::Local, scope_);
  }

  void operator()(If& branch) {
    check_condition(branch.condition);
    check_statement(*branch.then, scope_);
    if (branch.otherwise) check_statement(*branch.otherwise, scope_);
  }

  void operator()(While& loop) {
    check_condition(loop.condition);
    check_loop_body(*loop.body);
  }

  void operator()(For& loop) {
    scope_.recover([&] { check_int(loop.first, "the start of a loop", scope_); });
    scope_.recover([&] { check_int(loop.last, "the end of a loop", scope_); });
    check_loop_body(*loop.variable, kInt, *loop.body);
  }

  void operator()(ForEach& loop) {
    const Type& type = check_value(loop.container, scope_);
    if (type.rank() == 0) {
      fail(loop.container->span, fmt::format("cannot loop over {}", describe(type)),
           type == kInt ? fmt::format("write `1:{}` to count", loop.container->span.text()) : "");
    }
    check_loop_body(*loop.variable, type.array_rank > 0 ? array_of(type, -1) : kReal, *loop.body);
  }

  void operator()(Return& statement) {
    if (scope_.function == nullptr) fail(span_, "`return` can only be used in a function");
    const Function& function = *scope_.function;
    const Type& type = statement.value ? check_value(statement.value, scope_) : kVoid;
    if (!count_promotions(type, function.result)) {
      const auto describe_result = [](const Type& result) {
        return result == kVoid ? "nothing" : describe(result);
      };
      fail(span_, fmt::format("`{}` must return {}, but this returns {}", function.name,
                              describe_result(function.result), describe_result(type)));
    }
    if (statement.value) promote(statement.value, function.result);
  }

 private:
  void check_condition(ExprPtr& condition) {
    scope_.recover([&] {
      check_value(condition, scope_);
      require_condition(condition, scope_);
    });
  }

  void require_loop(std::string_view keyword) const {
    if (scope_.loop_depth == 0) fail(span_, fmt::format("`{}` can only be used in a loop", keyword));
  }

  void check_loop_body(Stmt& body) {
    ++scope_.loop_depth;
    check_statement(body, scope_);
    --scope_.loop_depth;
  }

  void check_loop_body(Variable& variable, const Type& type, Stmt& body) {
    const Scope::Nested nested(scope_);
    variable.type = type;
    variable.origin = Origin::LoopVariable;
    scope_.declare(variable);
    check_loop_body(body);
  }

  const SourceSpan& span_;
  Scope& scope_;
};

/// A variable is in scope in its own initial value. This turns `real x = x;` into `real x; x = x;`.
Stmt detach_initial_value(Declaration& declaration, const SourceSpan& span) {
  Variable& variable = *declaration.variable;
  variable.reassigned = true;
  ExprPtr target = make_expr(Name{variable.name, &variable}, variable.span, variable.type);
  return {Assignment{std::move(target), std::nullopt, std::move(declaration.initial)}, span};
}

}  // namespace

std::optional<Message::Kind> message_kind(std::string_view name) {
  if (name == "print") return Message::Kind::Print;
  if (name == "reject") return Message::Kind::Reject;
  if (name == "fatal_error") return Message::Kind::FatalError;
  return std::nullopt;
}

void check_statement(Stmt& statement, Scope& scope) {
  recognize_special_statement(statement, scope);
  scope.recover([&] { std::visit(StatementChecker(statement.span, scope), statement.node); });
}

void check_statements(Block& block, Origin origin, Scope& scope) {
  const SizedType* previous_type = nullptr;
  for (Stmt& next : std::exchange(block.statements, {})) {
    Stmt& statement = block.statements.emplace_back(std::move(next));
    auto* declaration = std::get_if<Declaration>(&statement.node);
    if (declaration == nullptr) {
      scope.recover([&] {
        if (origin == Origin::Data || origin == Origin::Parameter) {
          fail(statement.span, "this block can hold only declarations",
               origin == Origin::Data ? "move the statement to transformed data"
                                      : "move the statement to transformed parameters or the model");
        }
        check_statement(statement, scope);
      });
      continue;
    }
    const bool shares_type = declaration->type.get() == std::exchange(previous_type, declaration->type.get());
    if (!scope.recover([&] { check_declaration(*declaration, origin, shares_type, scope); })) {
      scope.mark_reported(declaration->variable->name);
    } else if (declaration->initial && reads(*declaration->initial, *declaration->variable)) {
      scope.warn(declaration->initial->span,
                 fmt::format("`{}` is read before it has a value", declaration->variable->name));
      block.statements.push_back(detach_initial_value(*declaration, statement.span));
    }
  }
}

}  // namespace ppc::frontend
