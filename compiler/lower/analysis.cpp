#include "compiler/lower/analysis.h"

#include <algorithm>

#include "compiler/frontend/frontend.h"
#include "compiler/frontend/syntax_tree.h"

namespace ppc::lower {
namespace {

using frontend::children;
using frontend::is;
using Exprs = std::vector<const ast::Expr*>;
using Stmts = std::vector<const ast::Stmt*>;

void append(Exprs& list, const std::vector<ast::ExprPtr>& additional) {
  for (const ast::ExprPtr& expr : additional) list.push_back(expr.get());
}

/// Returns the expressions that `statement` itself evaluates, except sizes and bounds.
Exprs get_expressions(const ast::Stmt& statement) {
  Exprs list;
  std::visit(Overloaded{
                 [&](const ast::Declaration& node) { list = {node.initial.get()}; },
                 [&](const ast::Assignment& node) { list = {node.target.get(), node.value.get()}; },
                 [&](const ast::Increment& node) { list = {node.value.get()}; },
                 [&](const ast::Tilde& node) { list = {node.density.get()}; },
                 [&](const ast::CallStatement& node) { list = {node.call.get()}; },
                 [&](const ast::Message& node) { append(list, node.parts); },
                 [&](const ast::If& node) { list = {node.condition.get()}; },
                 [&](const ast::While& node) { list = {node.condition.get()}; },
                 [&](const ast::For& node) { list = {node.first.get(), node.last.get()}; },
                 [&](const ast::ForEach& node) { list = {node.container.get()}; },
                 [&](const ast::Return& node) { list = {node.value.get()}; },
                 [](const auto&) {},
             },
             statement.node);
  std::erase(list, nullptr);
  return list;
}

const ast::Stmt* get_loop_body(const ast::Stmt& statement) {
  return std::visit(
      [](const auto& node) -> const ast::Stmt* {
        if constexpr (requires { node.body; }) return node.body.get();
        return nullptr;
      },
      statement.node);
}

Stmts children(const ast::Stmt& statement) {
  Stmts list{get_loop_body(statement)};
  if (const auto* branch = std::get_if<ast::If>(&statement.node))
    list = {branch->then.get(), branch->otherwise.get()};
  if (const auto* block = std::get_if<ast::Block>(&statement.node)) {
    for (const ast::Stmt& inner : block->statements) list.push_back(&inner);
  }
  std::erase(list, nullptr);
  return list;
}

bool can_return(const ast::Stmt& statement) {
  return is<ast::Return>(statement) ||
         std::ranges::any_of(children(statement), [](const ast::Stmt* inner) { return can_return(*inner); });
}

const ast::Variable* get_variable(const ast::Expr& expr) {
  const auto* name = std::get_if<ast::Name>(&expr.node);
  return name != nullptr ? name->variable : nullptr;
}

bool reads_only_shape(const ast::Call& call) {
  return call.function == nullptr && (frontend::is_shape_function(call.name) || call.name == "is_data");
}

/// A query of a variable's shape is not a mention, since the shape never changes.
bool mentions(const ast::Expr& expr, const ast::Variable* variable) {
  const auto* call = std::get_if<ast::Call>(&expr.node);
  if (call != nullptr && reads_only_shape(*call) && is<ast::Name>(*call->arguments[0])) return false;
  return get_variable(expr) == variable || std::ranges::any_of(children(expr), [&](const ast::Expr* inner) {
           return mentions(*inner, variable);
         });
}

bool overwrites(const ast::Expr& target, const ast::Expr& expr) {
  if (const ast::Variable* variable = get_variable(target)) return mentions(expr, variable);
  if (!is<ast::Aggregate>(target)) return overwrites(*children(target).front(), expr);
  return std::ranges::any_of(children(target),
                             [&](const ast::Expr* inner) { return overwrites(*inner, expr); });
}

bool reads_only_data(const Frame& frame, const ast::Expr& expr, bool ints_are_data) {
  if (ints_are_data && expr.type.base == ast::Base::Int) return true;
  if (const ast::Variable* variable = get_variable(expr)) return frame.variables.at(variable).is_data;
  const auto* call = std::get_if<ast::Call>(&expr.node);
  if (call != nullptr && reads_only_shape(*call)) return true;
  if (call != nullptr && (call->name == "target" || call->name.ends_with("_lp"))) return false;
  // A conditional between constants is not constant if its condition depends on a parameter.
  const auto* choice = std::get_if<ast::Conditional>(&expr.node);
  if (choice != nullptr && !reads_only_data(frame, *choice->condition, false)) return false;
  return std::ranges::all_of(
      children(expr), [&](const ast::Expr* inner) { return reads_only_data(frame, *inner, ints_are_data); });
}

/// Counts the passes that a function makes over one argument, taking a loop per index as one pass.
class PassCounter {
 public:
  static constexpr int kMany = 2;

  static int count(const ast::Function& function, std::size_t argument, int call_depth) {
    constexpr int kMaxCallDepth = 4;
    if (function.linkage != ast::Function::Linkage::Stan || function.recursive) return 1;
    if (function.arguments[argument]->type.is_scalar()) return 1;
    if (call_depth > kMaxCallDepth) return kMany;
    return PassCounter(function.arguments[argument].get(), call_depth).count(checked_body(function), 0);
  }

 private:
  PassCounter(const ast::Variable* variable, int call_depth) : variable_(variable), call_depth_(call_depth) {}

  /// `loops` is the number of enclosing loops that no index accounts for.
  [[nodiscard]] int count(const ast::Expr& expr, int loops) const {
    if (get_variable(expr) == variable_) return loops > 0 ? kMany : 1;
    const auto* call = std::get_if<ast::Call>(&expr.node);
    if (call != nullptr && reads_only_shape(*call)) return 0;
    const auto* indexed = std::get_if<ast::Indexed>(&expr.node);
    const Exprs operands = children(expr);
    int passes = 0;
    for (std::size_t k = 0; k < operands.size() && passes < kMany; ++k) {
      const int fixed = indexed != nullptr && k == 0 ? operands[0]->type.rank() - expr.type.rank() : 0;
      int inner = count(*operands[k], loops - fixed);
      if (inner > 0 && call != nullptr && call->function != nullptr &&
          get_variable(*operands[k]) == variable_) {
        inner *= count(*call->function, k, call_depth_ + 1);
      }
      passes += inner;
    }
    return passes;
  }

  [[nodiscard]] int count(const ast::Stmt& statement, int loops) const {
    const int inner_loops = loops + (get_loop_body(statement) != nullptr ? 1 : 0);
    int passes = 0;
    for (const ast::Stmt* inner : children(statement)) {
      if (passes >= kMany) break;
      const int additional = count(*inner, inner_loops);
      passes = is<ast::If>(statement) ? std::max(passes, additional) : passes + additional;
    }
    for (const ast::Expr* expr : get_expressions(statement)) {
      passes += count(*expr, is<ast::While>(statement) ? inner_loops : loops);
    }
    return passes;
  }

  const ast::Variable* variable_;
  int call_depth_;
};

}  // namespace

bool is_data(const Frame& frame, const ast::Expr& expr) {
  return reads_only_data(frame, expr, !frame.context.in_library);
}

bool always_jumps(const ast::Stmt& statement) {
  const auto jumps = [](const ast::Stmt* inner) { return inner != nullptr && always_jumps(*inner); };
  if (const auto* branch = std::get_if<ast::If>(&statement.node)) {
    return jumps(branch->otherwise.get()) && jumps(branch->then.get());
  }
  if (is<ast::Block>(statement)) return std::ranges::any_of(children(statement), jumps);
  return is<ast::Return>(statement) || is<ast::Break>(statement) || is<ast::Continue>(statement);
}

bool can_end_loop(const ast::Stmt& body) {
  if (get_loop_body(body) != nullptr) return can_return(body);
  return is<ast::Break>(body) || is<ast::Return>(body) ||
         std::ranges::any_of(children(body), [](const ast::Stmt* inner) { return can_end_loop(*inner); });
}

bool modifies(const ast::Stmt& statement, const ast::Expr& expr) {
  if (const auto* assignment = std::get_if<ast::Assignment>(&statement.node)) {
    return overwrites(*assignment->target, expr);
  }
  return std::ranges::any_of(children(statement),
                             [&](const ast::Stmt* inner) { return modifies(*inner, expr); });
}

std::vector<const ast::Variable*> collect_variables(const ast::Expr& expr) {
  std::vector<const ast::Variable*> variables;
  if (const ast::Variable* variable = get_variable(expr)) variables.push_back(variable);
  for (const ast::Expr* inner : children(expr))
    std::ranges::copy(collect_variables(*inner), std::back_inserter(variables));
  return variables;
}

bool rereads_argument(const ast::Function& function, std::size_t argument) {
  return PassCounter::count(function, argument, 0) >= PassCounter::kMany;
}

}  // namespace ppc::lower
