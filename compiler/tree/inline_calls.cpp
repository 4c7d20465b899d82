#include "compiler/tree/inline_calls.h"

#include <map>

#include "compiler/frontend/suffixes.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"
#include "compiler/tree/copier.h"
#include "compiler/tree/walk.h"

namespace ppc::tree {
namespace {

using namespace ast;
using frontend::is;
using frontend::kInt;
using frontend::make_expr;

constexpr int kMaxInliningDepth = 8;
constexpr int kMaxInlinedCallCount = 2000;

ExprPtr make_intrinsic_call(const char* name, const Expr& argument, Type type) {
  Call call{name};
  call.arguments.push_back(frontend::clone(argument));
  return make_expr(std::move(call), argument.span, std::move(type));
}

/// Returns the type of `value`, with sizes that are read from it.
SizedType make_sized_type(const Expr& value) {
  SizedType type{value.type.base};
  for (int axis = 0; axis < value.type.rank(); ++axis) {
    Indexed size{make_intrinsic_call("dims", value, frontend::array_of(kInt))};
    size.indices.push_back({.first = make_expr(IntLiteral{axis + 1}, value.span, kInt)});
    (axis < value.type.array_rank ? type.array_sizes : type.sizes)
        .push_back(make_expr(std::move(size), value.span, kInt));
  }
  return type;
}

bool has_inlinable_body(const Function* function) {
  return function != nullptr && !function->in_library && function->body && !function->recursive;
}

/// Returns the last statement of `function` if it is a `return`, and otherwise null.
const Stmt* get_final_return(const Function& function) {
  const Stmt* last = function.body.get();
  while (is<Block>(*last) && !get_substatements(*last).empty()) last = get_substatements(*last).back();
  return is<Return>(*last) ? last : nullptr;
}

bool returns_early(const Function& function) {
  bool found = false;
  for_each_statement(*function.body, [&](const Stmt& statement, const Controls&) {
    found = found || (is<Return>(statement) && &statement != get_final_return(function));
  });
  return found;
}

/// Returns the variable that `function` returns if it starts at 0 and is used only as in `variable += value`.
const Variable* find_accumulator(const Function& function) {
  const Stmt* last = get_final_return(function);
  const Variable* total = last != nullptr ? get_variable(*std::get<Return>(last->node).value) : nullptr;
  if (total == nullptr || total->origin != Origin::Local) return nullptr;
  const auto is_total = [&](const Expr& expr) { return get_variable(expr) == total; };
  bool is_accumulator = true;
  for_each_statement(*function.body, [&](const Stmt& statement, const Controls&) {
    const auto* declaration = std::get_if<Declaration>(&statement.node);
    const auto* assignment = std::get_if<Assignment>(&statement.node);
    if (declaration != nullptr && declaration->variable.get() == total) {
      const auto* initial =
          declaration->initial ? std::get_if<RealLiteral>(&declaration->initial->node) : nullptr;
      is_accumulator &= initial != nullptr && initial->value == 0;
    } else if (assignment != nullptr && is_total(*assignment->target)) {
      is_accumulator &=
          assignment->op == BinaryOp::Add && find_expression(*assignment->value, is_total) == nullptr;
    } else if (&statement != last) {
      is_accumulator &= find_expression(statement, is_total) == nullptr;
    }
  });
  return is_accumulator ? total : nullptr;
}

class Inliner {
 public:
  /// What becomes of the value that a function returns.
  enum class Result { AddedToTarget, Ignored };

  Block inline_block(const Block& block) {
    Copier copier;
    copier.replace_statement = [&](const Stmt& statement) { return inline_statement(statement, copier); };
    return copier.copy(block);
  }

  [[nodiscard]] bool can_inline(const Function* function) const {
    return has_inlinable_body(function) && depth_ < kMaxInliningDepth && call_count_ < kMaxInlinedCallCount;
  }

  /// Returns the body of `function`, with `actuals` in place of its arguments.
  Stmt inline_body(const Function& function, std::vector<ExprPtr> actuals, Result result,
                   const SourceSpan& span) {
    ++call_count_;
    Block block;
    std::map<const Variable*, ExprPtr> substitutes;
    for (std::size_t k = 0; k < actuals.size(); ++k)
      substitutes[function.arguments[k].get()] =
          bind_argument(*function.arguments[k], std::move(actuals[k]), block);
    Copier copier;
    copier.replace_expression = [&](const Expr& expr) {
      const auto found = substitutes.find(get_variable(expr));
      return found != substitutes.end() ? frontend::clone(found->second) : nullptr;
    };
    const Variable* total = result == Result::AddedToTarget ? find_accumulator(function) : nullptr;
    copier.replace_statement = [&](const Stmt& statement) -> std::optional<Stmt> {
      const auto add_to_target = [&](const ExprPtr& value) {
        return copier.copy(Stmt{Increment{false, frontend::clone(value)}, statement.span});
      };
      if (const auto* last = std::get_if<Return>(&statement.node)) {
        if (result == Result::AddedToTarget && total == nullptr) return add_to_target(last->value);
        if (!last->value || total != nullptr) return Stmt{Block{}, statement.span};
        return std::nullopt;
      }
      const auto* assignment = std::get_if<Assignment>(&statement.node);
      if (total != nullptr && assignment != nullptr && get_variable(*assignment->target) == total)
        return add_to_target(assignment->value);
      return inline_statement(statement, copier);
    };
    ++depth_;
    block.statements.push_back(copier.copy(*function.body));
    --depth_;
    return {std::move(block), span};
  }

 private:
  /// Returns what replaces `formal`. A computed value is first assigned to a variable, in `block`.
  static ExprPtr bind_argument(const Variable& formal, ExprPtr actual, Block& block) {
    if (get_viewed_variable(*actual) != nullptr || frontend::children(*actual).empty() || formal.data_only ||
        !frontend::is_numeric(formal.type)) {
      return actual;
    }
    const SourceSpan span = actual->span;
    auto variable = std::make_unique<Variable>(formal.name, formal.type, span);
    ExprPtr name = make_expr(Name{formal.name, variable.get()}, span, formal.type);
    auto type = std::make_shared<SizedType>(make_sized_type(*actual));
    block.statements.push_back({Declaration{std::move(variable), std::move(type), std::move(actual)}, span});
    return name;
  }

  bool calls_density(const Function& function) {
    if (const auto known = calls_density_.find(&function); known != calls_density_.end())
      return known->second;
    const auto leads_to_density = [&](const Expr& expr) {
      const auto* call = std::get_if<Call>(&expr.node);
      return call != nullptr && (frontend::is_density(call->name) ||
                                 (has_inlinable_body(call->function) && calls_density(*call->function)));
    };
    bool found = false;
    for_each_statement(*function.body, [&](const Stmt& statement, const Controls&) {
      found = found || find_expression(statement, leads_to_density) != nullptr;
    });
    return calls_density_[&function] = found;
  }

  std::optional<Stmt> inline_statement(const Stmt& statement, const Copier& caller) {
    const bool is_increment = is<Increment>(statement);
    if (!is_increment && !is<CallStatement>(statement)) return std::nullopt;
    const Expr& expr = *get_inputs(statement).front().expr;
    const auto* call = std::get_if<Call>(&expr.node);
    if (call == nullptr) return std::nullopt;
    const bool is_reduction = match_builtin_call(expr, {"reduce_sum", "reduce_sum_static"}) != nullptr;
    const Function* function =
        is_reduction ? std::get<Name>(call->arguments[0]->node).function : call->function;
    if (!can_inline(function) || returns_early(*function)) return std::nullopt;
    const bool hides_densities = is_increment && function->result == frontend::kReal &&
                                 !frontend::has_probability_suffix(function->name) &&
                                 calls_density(*function);
    if (!is_reduction && !hides_densities && !function->name.ends_with("_lp")) return std::nullopt;

    std::vector<ExprPtr> actuals;
    for (const ExprPtr& argument : std::span(call->arguments).subspan(is_reduction ? 1 : 0))
      actuals.push_back(caller.copy(argument));
    if (is_reduction) {  // One slice holds all the elements.
      actuals[1] = make_intrinsic_call("size", *actuals[0], kInt);
      actuals.insert(actuals.begin() + 1, make_expr(IntLiteral{1}, expr.span, kInt));
    }
    return inline_body(*function, std::move(actuals), is_increment ? Result::AddedToTarget : Result::Ignored,
                       statement.span);
  }

  std::map<const Function*, bool> calls_density_;
  int depth_ = 0;
  int call_count_ = 0;
};

}  // namespace

InlinedModel inline_target_calls(const Program& program) {
  Inliner inliner;
  InlinedModel result{inliner.inline_block(program.model)};
  std::vector<const Expr*> calls;
  const auto collect_calls = [&](const Stmt& statement, const Controls&) {
    find_expression(statement, [&](const Expr& expr) {
      if (match_suffix(expr, {"_lp"}) != nullptr) calls.push_back(&expr);
      return false;
    });
  };
  for_each_statement(program.transformed_parameters, collect_calls);
  for_each_statement(result.model, collect_calls);
  while (!calls.empty()) {
    const Expr& expr = *calls.back();
    calls.pop_back();
    const auto& call = std::get<Call>(expr.node);
    if (!inliner.can_inline(call.function)) {
      result.opaque_call = &expr;
      continue;
    }
    std::vector<ExprPtr> actuals;
    actuals.reserve(call.arguments.size());
    for (const ExprPtr& argument : call.arguments) actuals.push_back(frontend::clone(argument));
    const Stmt& body = result.called_bodies.statements.emplace_back(
        inliner.inline_body(*call.function, std::move(actuals), Inliner::Result::Ignored, expr.span));
    for_each_statement(body, collect_calls);
  }
  return result;
}

}  // namespace ppc::tree
