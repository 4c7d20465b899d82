// The type checker, with one source file for each heading below. It completes the tree in place as ast.h
// describes. An error throws `Error` up to the enclosing `Scope::recover`, and `check_program` throws them
// all.
#pragma once
#include "compiler/frontend/higher_order.h"
#include "compiler/frontend/scope.h"

namespace ppc::frontend {

// check_program.cpp

void check_program(ast::Program& program, const HostFunctions* host_functions, Scope& scope);

// check_functions.cpp

/// Keeps each function's definition, or its declaration if the host supplies it, and puts them all in scope.
void check_functions(std::vector<std::unique_ptr<ast::Function>>& functions,
                     const HostFunctions* host_functions, Scope& scope);
void check_function_body(const ast::Function& function, ast::StmtPtr& body, Scope& scope);

// check_returns.cpp

/// Fails if a checked body can end without its result. If only a loop that does not run could make it, that
/// becomes an error at run time.
void check_returns(const ast::Function& function, ast::StmtPtr& body);

// check_statements.cpp

/// Checks statements whose declarations have the given origin, and leaves those in scope.
void check_statements(ast::Block& block, ast::Origin origin, Scope& scope);
void check_statement(ast::Stmt& statement, Scope& scope);

/// Returns the kind of the statement that starts with `name`, if it is `print`, `reject` or `fatal_error`.
[[nodiscard]] std::optional<ast::Message::Kind> message_kind(std::string_view name);

// check_declarations.cpp

/// `shares_type` says that the previous declaration, of the same statement, has checked the sized type.
void check_declaration(ast::Declaration& declaration, ast::Origin origin, bool shares_type, Scope& scope);

// check_assignments.cpp

void check_assignment(ast::Assignment& assignment, Scope& scope);

/// Promotes a checked value that `name` is about to be given.
void convert_for_assignment(ast::ExprPtr& value, const ast::Type& type, std::string_view name);

// check_expressions.cpp

/// Checks an expression that must have a value, and returns its type.
const ast::Type& check_value(ast::ExprPtr& expr, Scope& scope);

/// Like `check_value`, but also accepts a string.
void check_message_part(ast::ExprPtr& expr, Scope& scope);

/// Checks an expression that must be an int. `role` names it for the message: "a size".
void check_int(ast::ExprPtr& expr, std::string_view role, Scope& scope);

/// Fails unless a checked expression is an int. In a program with deprecated syntax, a real `x` becomes `x !=
/// 0`.
void require_condition(ast::ExprPtr& expr, Scope& scope);

/// Converts a checked expression to a type that its own promotes to.
void promote(ast::ExprPtr& expr, const ast::Type& type);

/// Whether a checked expression may be passed where `data` is declared.
[[nodiscard]] bool is_data(const ast::Expr& expr, const Scope& scope);

// check_operators.cpp: the operands are checked already.

void check_unary(ast::Expr& expr, Scope& scope);
void check_binary(ast::Expr& expr, Scope& scope);

// check_calls.cpp

/// The call may return nothing.
void check_call(ast::Expr& expr, Scope& scope);
void check_tilde(ast::Tilde& tilde, Scope& scope);

/// Completes a call whose arguments are checked: promotes them, and checks their `data` qualifiers.
void apply_match(ast::Expr& expr, const Match& match, Scope& scope);

/// Fails unless a checked argument is data, as the function's `formal` demands.
void require_data(const ast::Expr& argument, const ast::Variable& formal, std::string_view function,
                  const Scope& scope);

[[nodiscard]] std::vector<ast::Type> get_argument_types(const ast::Call& call);

// check_higher_order.cpp

void check_higher_order(ast::Expr& expr, const HigherOrder& form, Scope& scope);

/// Appends a parameter for each imputed data variable to the checked parameters block.
void declare_imputed_parameters(ast::Program& program, Scope& scope);
/// Returns the variable that a use of the imputed variable `data` refers to. Fails where it must be data.
[[nodiscard]] const ast::Variable* resolve_imputed(const ast::Variable& data, const SourceSpan& span,
                                                   const Scope& scope);

}  // namespace ppc::frontend
