#include "compiler/tree/walk.h"

#include <algorithm>

#include "compiler/frontend/syntax_tree.h"

namespace ppc::tree {
namespace {

using namespace ast;
using frontend::children;
using frontend::is;

void add_type_inputs(const SizedType& type, std::vector<Input>& inputs) {
  for (const auto* sizes : {&type.array_sizes, &type.sizes}) {
    for (const ExprPtr& size : *sizes) inputs.push_back({size.get(), Use::Selector});
  }
  for (const ExprPtr* bound : {&type.lower, &type.upper, &type.offset, &type.multiplier}) {
    if (*bound) inputs.push_back({bound->get(), Use::Selector});
  }
  for (const SizedType& field : type.fields) add_type_inputs(field, inputs);
}

void visit_statement(const Stmt& statement, Controls& controls, const StatementVisitor& visit) {
  visit(statement, controls);
  const bool is_control = is<If>(statement) || is_loop(statement);
  if (is_control) controls.push_back(&statement);
  for (const Stmt* inner : get_substatements(statement)) visit_statement(*inner, controls, visit);
  if (is_control) controls.pop_back();
}

/// Returns whether `expr` calls a function that selects or reorders the elements of its first argument.
bool is_view_call(const Expr& expr) {
  return match_builtin_call(expr, {"block", "col", "diagonal", "head", "reverse", "row", "segment", "sub_col",
                                   "sub_row", "tail", "to_array_1d", "to_array_2d", "to_matrix",
                                   "to_row_vector", "to_vector", "transpose"}) != nullptr;
}

Use get_argument_use(const Expr& expr, std::size_t index, Use use) {
  if (match_builtin_call(expr, {"cols", "dims", "num_elements", "rows", "size"}) != nullptr)
    return Use::Shape;
  if (is_view_call(expr) ||
      match_builtin_call(expr, {"rep_array", "rep_matrix", "rep_row_vector", "rep_vector"}) != nullptr) {
    return index == 0 ? use : Use::Selector;
  }
  const Function* function = std::get<Call>(expr.node).function;
  const bool has_shape_of_arguments =
      match_builtin_call(expr, {"multiply"}) != nullptr ||
      (function != nullptr && function->broadcast != Function::Broadcast::None);
  return use == Use::Shape && !has_shape_of_arguments ? Use::Selector : use;
}

/// Compares what distinguishes two nodes of one kind, apart from their subexpressions.
struct NodeComparison {
  bool operator()(const auto& /*a*/, const auto& /*b*/) const { return true; }
  bool operator()(const IntLiteral& a, const IntLiteral& b) const { return a.value == b.value; }
  bool operator()(const RealLiteral& a, const RealLiteral& b) const { return a.value == b.value; }
  bool operator()(const Unary& a, const Unary& b) const { return a.op == b.op; }
  bool operator()(const Binary& a, const Binary& b) const { return a.op == b.op; }
  bool operator()(const Call& a, const Call& b) const { return a.name == b.name; }
  bool operator()(const TupleField& a, const TupleField& b) const { return a.field == b.field; }
  bool operator()(const Name& a, const Name& b) const {
    return a.variable == b.variable && a.function == b.function;
  }
  bool operator()(const Indexed& a, const Indexed& b) const {
    return std::ranges::equal(a.indices, b.indices, [](const Index& x, const Index& y) {
      return x.kind == y.kind && !x.first == !y.first;
    });
  }
};

}  // namespace

bool is_loop(const Stmt& statement) {
  return is<For>(statement) || is<ForEach>(statement) || is<While>(statement);
}

bool share_loop(const Controls& first, const Controls& second) {
  return std::ranges::any_of(first, [&](const Stmt* control) {
    return is_loop(*control) && std::ranges::contains(second, control);
  });
}

std::vector<const Stmt*> get_substatements(const Stmt& statement) {
  std::vector<const Stmt*> result;
  std::visit(
      [&](const auto& node) {
        if constexpr (requires { node.statements; }) {
          for (const Stmt& inner : node.statements) result.push_back(&inner);
        } else if constexpr (requires { node.body; }) {
          result.push_back(node.body.get());
        } else if constexpr (requires { node.then; }) {
          result.push_back(node.then.get());
          if (node.otherwise) result.push_back(node.otherwise.get());
        }
      },
      statement.node);
  return result;
}

std::vector<Input> get_inputs(const Stmt& statement) {
  std::vector<Input> inputs;
  const auto add = [&](Use use, const auto&... parts) {
    ((parts ? inputs.push_back({parts.get(), use}) : void()), ...);
  };
  const auto& node = statement.node;
  if (const auto* declaration = std::get_if<Declaration>(&node)) {
    add_type_inputs(*declaration->type, inputs);
    add(Use::Value, declaration->initial);
  } else if (const auto* assignment = std::get_if<Assignment>(&node)) {
    add(Use::Shape, assignment->target);
    add(Use::Value, assignment->value);
  } else if (const auto* tilde = std::get_if<Tilde>(&node)) {
    add(Use::Value, tilde->density, tilde->lower, tilde->upper);
  } else if (const auto* message = std::get_if<Message>(&node)) {
    for (const ExprPtr& part : message->parts) add(Use::Value, part);
  }
  if (const auto* increment = std::get_if<Increment>(&node)) add(Use::Value, increment->value);
  if (const auto* call = std::get_if<CallStatement>(&node)) add(Use::Value, call->call);
  if (const auto* result = std::get_if<Return>(&node)) add(Use::Value, result->value);
  if (const auto* branch = std::get_if<If>(&node)) add(Use::Selector, branch->condition);
  if (const auto* loop = std::get_if<While>(&node)) add(Use::Selector, loop->condition);
  if (const auto* loop = std::get_if<For>(&node)) add(Use::Selector, loop->first, loop->last);
  if (const auto* loop = std::get_if<ForEach>(&node)) add(Use::Value, loop->container);
  return inputs;
}

std::vector<const Variable*> get_assigned_variables(const Stmt& statement) {
  std::vector<const Variable*> variables;
  if (const auto* assignment = std::get_if<Assignment>(&statement.node)) {
    for_each_use({assignment->target.get(), Use::Value}, [&](const Expr& expr, Use use) {
      if (use == Use::Value && get_variable(expr) != nullptr) variables.push_back(get_variable(expr));
      return use == Use::Value;
    });
  }
  return variables;
}

void for_each_statement(const Stmt& statement, const StatementVisitor& visit) {
  Controls controls;
  visit_statement(statement, controls, visit);
}

void for_each_statement(const Block& block, const StatementVisitor& visit) {
  for (const Stmt& statement : block.statements) for_each_statement(statement, visit);
}

void for_each_use(Input input, const std::function<bool(const Expr&, Use)>& visit) {
  const auto [expr, use] = input;
  if (!visit(*expr, use)) return;
  const std::vector<const Expr*> parts = children(*expr);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const bool selects = (is<Indexed>(*expr) && k > 0) || (is<Conditional>(*expr) && k == 0);
    for_each_use({parts[k], is<Call>(*expr) ? get_argument_use(*expr, k, use)
                            : selects       ? Use::Selector
                                            : use},
                 visit);
  }
}

const Expr* find_expression(const Expr& expr, const std::function<bool(const Expr&)>& predicate) {
  if (predicate(expr)) return &expr;
  for (const Expr* child : children(expr)) {
    if (const Expr* found = find_expression(*child, predicate)) return found;
  }
  return nullptr;
}

const Expr* find_expression(const Stmt& statement, const std::function<bool(const Expr&)>& predicate) {
  for (const Input input : get_inputs(statement)) {
    if (const Expr* found = find_expression(*input.expr, predicate)) return found;
  }
  return nullptr;
}

const Expr& strip_promotion(const Expr& expr) {
  const Expr* inner = &expr;
  while (const auto* promotion = std::get_if<Promote>(&inner->node)) inner = promotion->operand.get();
  return *inner;
}

const Variable* get_variable(const Expr& expr) {
  const auto* name = std::get_if<Name>(&expr.node);
  return name != nullptr ? name->variable : nullptr;
}

const Variable* get_viewed_variable(const Expr& expr) {
  const auto* unary = std::get_if<Unary>(&expr.node);
  const bool is_view = is<Promote>(expr) || is<Indexed>(expr) || is<TupleField>(expr) || is_view_call(expr) ||
                       (unary != nullptr && unary->op == UnaryOp::Transpose);
  return is_view ? get_viewed_variable(*children(expr).front()) : get_variable(expr);
}

const Call* match_builtin_call(const Expr& expr, std::initializer_list<std::string_view> names) {
  const auto* call = std::get_if<Call>(&expr.node);
  const bool is_builtin = call != nullptr && (call->function == nullptr || call->function->in_library);
  return is_builtin && std::ranges::contains(names, call->name) ? call : nullptr;
}

const Call* match_suffix(const Expr& expr, std::initializer_list<std::string_view> suffixes) {
  const auto* call = std::get_if<Call>(&expr.node);
  const auto has_suffix = [&](std::string_view suffix) { return call->name.ends_with(suffix); };
  return call != nullptr && std::ranges::any_of(suffixes, has_suffix) ? call : nullptr;
}

bool are_equal(const Expr& first, const Expr& second) {
  const Expr& a = strip_promotion(first);
  const Expr& b = strip_promotion(second);
  return a.node.index() == b.node.index() && std::visit(NodeComparison(), a.node, b.node) &&
         std::ranges::equal(children(a), children(b),
                            [](const Expr* x, const Expr* y) { return are_equal(*x, *y); });
}

const Declaration* find_declaration(const Program& program, const Variable& variable) {
  for (const Block* block : {&program.data, &program.transformed_data, &program.parameters,
                             &program.transformed_parameters, &program.generated_quantities}) {
    for (const Stmt& statement : block->statements) {
      const auto* declaration = std::get_if<Declaration>(&statement.node);
      if (declaration != nullptr && declaration->variable.get() == &variable) return declaration;
    }
  }
  return nullptr;
}

}  // namespace ppc::tree
