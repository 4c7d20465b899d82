#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using namespace ast;

[[noreturn]] void fail_undeclared(const std::string& name, const SourceSpan& span, Scope& scope) {
  scope.skip_if_reported(name);
  scope.mark_reported(name);
  if (name == "target" || name == "lp__") {
    fail(span, fmt::format("`{}` is not a variable", name),
         "add to the log density with `target +=`, and read it with `target()`");
  }
  std::string help = suggest(name, scope.variable_names());
  if (help.empty() && !scope.overloads(name).empty()) {
    help = fmt::format("there is a function of that name, which is called as `{}(...)`", name);
  }
  fail(span, fmt::format("`{}` is not declared", name), help);
}

Type check_name(Name& name, const SourceSpan& span, Scope& scope) {
  name.variable = scope.find_variable(name.name);
  if (name.variable == nullptr) fail_undeclared(name.name, span, scope);
  if (name.variable->is_imputed) name.variable = resolve_imputed(*name.variable, span, scope);
  const Origin origin = name.variable->origin;
  if (scope.in_fixed_size && origin != Origin::Data && origin != Origin::TransformedData) {
    fail(span, fmt::format("this size must depend on data alone, but `{}` is not data", name.name),
         "compute the size in the transformed data block");
  }
  return name.variable->type;
}

/// Promotes checked expressions to their common type. `what` names them for the message.
Type unify(const std::vector<ExprPtr*>& exprs, std::string_view what) {
  Type type = (*exprs.front())->type;
  for (const ExprPtr* expr : exprs) {
    const std::optional<Type> common = common_type(type, (*expr)->type);
    if (!common) {
      fail((*expr)->span, fmt::format("{} must have one type, but {} follows {}", what,
                                      describe((*expr)->type), describe(type)));
    }
    type = *common;
  }
  for (ExprPtr* expr : exprs) promote(*expr, type);
  return type;
}

Type check_conditional(Conditional& conditional, Scope& scope) {
  check_value(conditional.condition, scope);
  require_condition(conditional.condition, scope);
  check_value(conditional.then, scope);
  check_value(conditional.otherwise, scope);
  return unify({&conditional.then, &conditional.otherwise}, "the two branches of `?:`");
}

Type check_aggregate(Aggregate& aggregate, Scope& scope) {
  if (aggregate.kind == Aggregate::Kind::Tuple) {
    Type tuple{Base::Tuple};
    for (ExprPtr& element : aggregate.elements) tuple.fields.push_back(check_value(element, scope));
    return tuple;
  }
  std::vector<ExprPtr*> elements;
  for (ExprPtr& element : aggregate.elements) {
    check_value(element, scope);
    elements.push_back(&element);
  }
  if (aggregate.kind == Aggregate::Kind::Array) return array_of(unify(elements, "the elements of an array"));
  if (elements.empty()) return kRowVector;
  for (ExprPtr& element : aggregate.elements) {
    if (element->type.is_scalar()) {
      promote(element, kReal);
    } else if (element->type != kRowVector) {
      fail(element->span,
           fmt::format("`[...]` holds scalars or row vectors, but this is {}", describe(element->type)),
           element->type == kVector ? "transpose it with `'`" : "");
    }
  }
  return unify(elements, "the elements of `[...]`") == kReal ? kRowVector : kMatrix;
}

void check_index(Index& index, Scope& scope) {
  if (index.kind == Index::Kind::Range) {
    if (index.first) check_int(index.first, "the start of a range", scope);
    if (index.last) check_int(index.last, "the end of a range", scope);
  } else if (check_value(index.first, scope) == array_of(kInt)) {
    index.kind = Index::Kind::Multiple;
  } else if (index.first->type != kInt) {
    fail(index.first->span, fmt::format("an index must be an int or an array of ints, but this is {}",
                                        describe(index.first->type)));
  }
}

Type check_indexed(Indexed& indexed, const SourceSpan& span, Scope& scope) {
  const Type& base_type = check_value(indexed.base, scope);
  for (Index& index : indexed.indices) check_index(index, scope);
  const int count = static_cast<int>(indexed.indices.size());
  if (count > base_type.rank()) {
    const std::string limit =
        base_type.rank() == 0 ? "no indices" : fmt::format("at most {}", base_type.rank());
    fail(span,
         fmt::format("too many indices: `{}` is {}, which takes {}", indexed.base->span.text(),
                     describe(base_type), limit),
         base_type.base == Base::Tuple ? "the fields of a tuple are `.1`, `.2` and so on" : "");
  }
  const auto drops = [&](int i) { return i < count && indexed.indices[i].kind == Index::Kind::Single; };
  Type type = base_type;
  for (int i = 0; i < base_type.array_rank; ++i) type.array_rank -= drops(i) ? 1 : 0;
  const bool drops_rows = drops(base_type.array_rank);
  if (base_type.base == Base::Matrix && drops_rows != drops(base_type.array_rank + 1)) {
    type.base = drops_rows ? Base::RowVector : Base::Vector;
  } else if (drops_rows) {
    type.base = Base::Real;
  }
  return type;
}

Type check_field(TupleField& field, const SourceSpan& span, Scope& scope) {
  const Type& tuple = check_value(field.base, scope);
  if (tuple.base != Base::Tuple || tuple.array_rank > 0) {
    fail(span,
         fmt::format("only a tuple has fields, but `{}` is {}", field.base->span.text(), describe(tuple)));
  }
  if (field.field < 0 || std::cmp_greater_equal(field.field, tuple.fields.size())) {
    fail(span, fmt::format("the fields of this tuple are numbered 1 to {}", tuple.fields.size()));
  }
  return tuple.fields[field.field];
}

void check_expression(Expr& expr, Scope& scope) {
  if (expr.type != kVoid) return;  // Generated code embeds expressions that are checked already.
  if (const auto* integer = std::get_if<IntLiteral>(&expr.node)) {
    if (integer->value > std::numeric_limits<std::int32_t>::max() && !scope.in_library()) {
      fail(expr.span, "an integer literal cannot exceed 2147483647", "add `.0` to make it a real");
    }
    expr.type = kInt;
  } else if (is<RealLiteral>(expr)) {
    expr.type = kReal;
  } else if (is<StringLiteral>(expr)) {
    fail(expr.span, "a string can only be an argument of `print`, `reject` or `fatal_error`");
  } else if (auto* name = std::get_if<Name>(&expr.node)) {
    expr.type = check_name(*name, expr.span, scope);
  } else if (auto* unary = std::get_if<Unary>(&expr.node)) {
    check_value(unary->operand, scope);
    check_unary(expr, scope);
  } else if (auto* binary = std::get_if<Binary>(&expr.node)) {
    check_value(binary->left, scope);
    check_value(binary->right, scope);
    check_binary(expr, scope);
  } else if (auto* conditional = std::get_if<Conditional>(&expr.node)) {
    expr.type = check_conditional(*conditional, scope);
  } else if (auto* indexed = std::get_if<Indexed>(&expr.node)) {
    expr.type = check_indexed(*indexed, expr.span, scope);
  } else if (auto* field = std::get_if<TupleField>(&expr.node)) {
    expr.type = check_field(*field, expr.span, scope);
  } else if (auto* aggregate = std::get_if<Aggregate>(&expr.node)) {
    expr.type = check_aggregate(*aggregate, scope);
  } else {
    check_call(expr, scope);
  }
}

}  // namespace

const Type& check_value(ExprPtr& expr, Scope& scope) {
  check_expression(*expr, scope);
  if (expr->type == kVoid) {
    fail(expr->span, fmt::format("`{}` returns nothing, so it cannot be used as a value",
                                 std::get<Call>(expr->node).name));
  }
  require_within_limits(expr->type, expr->span);
  return expr->type;
}

void check_message_part(ExprPtr& expr, Scope& scope) {
  if (is<StringLiteral>(*expr)) {
    expr->type = {Base::String};
  } else {
    check_value(expr, scope);
  }
}

void check_int(ExprPtr& expr, std::string_view role, Scope& scope) {
  if (check_value(expr, scope) == kInt) return;
  fail(expr->span, fmt::format("{} must be an int, but this is {}", role, describe(expr->type)));
}

void require_condition(ExprPtr& expr, Scope& scope) {
  if (expr->type == kInt) return;
  const SourceSpan span = expr->span;
  if (expr->type != kReal || !scope.deprecations.any()) {
    fail(span, fmt::format("a condition must be an int, but this is {}", describe(expr->type)),
         expr->type == kReal ? fmt::format("write `{} != 0`", span.text()) : "");
  }
  scope.deprecations.record(span, "a real condition `x`", "`x != 0`");
  expr = make_expr(Binary{BinaryOp::NotEqual, std::move(expr), make_expr(RealLiteral{0}, span, kReal)}, span,
                   kInt);
}

void promote(ExprPtr& expr, const Type& type) {
  if (expr->type == type) return;
  if (const auto* integer = std::get_if<IntLiteral>(&expr->node)) {
    expr->node = RealLiteral{static_cast<double>(integer->value)};
  } else if (auto* aggregate = std::get_if<Aggregate>(&expr->node)) {
    for (std::size_t i = 0; i < aggregate->elements.size(); ++i) {
      promote(aggregate->elements[i],
              aggregate->kind == Aggregate::Kind::Tuple ? type.fields[i] : array_of(type, -1));
    }
  } else if (!is<Promote>(*expr)) {
    const SourceSpan span = expr->span;
    expr = make_expr(Promote{std::move(expr)}, span);
  }
  expr->type = type;
}

bool is_data(const Expr& expr, const Scope& scope) {
  if (scope.section == Section::TransformedData || scope.section == Section::GeneratedQuantities) return true;
  if (is_discrete(expr.type)) return true;
  if (const auto* name = std::get_if<Name>(&expr.node); name != nullptr && name->variable != nullptr) {
    const Variable& variable = *name->variable;
    return variable.data_only || variable.origin == Origin::Data ||
           variable.origin == Origin::TransformedData;
  }
  if (const auto* field = std::get_if<TupleField>(&expr.node);
      field != nullptr && is<Aggregate>(*field->base)) {
    return is_data(*children(*field->base)[field->field], scope);
  }
  if (const auto* call = std::get_if<Call>(&expr.node); call != nullptr && call->name == "target")
    return false;
  return std::ranges::all_of(children(expr), [&](const Expr* child) { return is_data(*child, scope); });
}

}  // namespace ppc::frontend
