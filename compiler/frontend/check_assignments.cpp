#include <fmt/core.h>

#include <algorithm>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using namespace ast;

/// A variable, and the indexing steps that lead from it to the part that is assigned.
struct Lvalue {
  const Expr* expr;
  const Variable* variable = nullptr;
  std::vector<const Expr*> steps;  ///< Each an `Indexed` or a `TupleField`, innermost first.
};

void require_writable(const Variable& variable, const SourceSpan& span, const Scope& scope) {
  const auto reject = [&](std::string_view reason, std::string_view help) {
    fail(span, fmt::format("cannot assign to `{}`, which is {}", variable.name, reason), help);
  };
  const auto only_in = [&](Section section, std::string_view block) {
    if (scope.section != section)
      reject(fmt::format("declared in {}", block), "only that block can assign to it");
  };
  switch (variable.origin) {
    case Origin::Data: reject("data", "copy it to a variable in the transformed data block"); break;
    case Origin::Parameter:
      reject("a parameter", "what is computed from parameters belongs in transformed parameters");
      break;
    case Origin::Argument: reject("an argument", "copy it to a local variable"); break;
    case Origin::LoopVariable: reject("a loop variable", ""); break;
    case Origin::TransformedData: only_in(Section::TransformedData, "transformed data"); break;
    case Origin::TransformedParameter:
      only_in(Section::TransformedParameters, "transformed parameters");
      break;
    case Origin::GeneratedQuantity:
    case Origin::Local: break;
  }
}

bool selects_several(const Expr& step) {
  const auto* indexed = std::get_if<Indexed>(&step.node);
  return indexed != nullptr && std::ranges::any_of(indexed->indices, [](const Index& index) {
           return index.kind != Index::Kind::Single;
         });
}

/// Collects the lvalues of a checked left side, including those of an unpacking.
void collect_lvalues(const Expr& target, std::vector<Lvalue>& lvalues, const Scope& scope) {
  if (const auto* tuple = std::get_if<Aggregate>(&target.node);
      tuple != nullptr && tuple->kind == Aggregate::Kind::Tuple) {
    for (const ExprPtr& element : tuple->elements) collect_lvalues(*element, lvalues, scope);
    return;
  }
  Lvalue lvalue{&target};
  const Expr* root = &target;
  for (; is<Indexed>(*root) || is<TupleField>(*root); root = children(*root).front()) {
    if (root != &target && selects_several(*root)) {
      fail(target.span, "on the left of an assignment, only the last brackets can select several elements",
           "put all the indices in one pair of brackets");
    }
    lvalue.steps.insert(lvalue.steps.begin(), root);
  }
  const auto* name = std::get_if<Name>(&root->node);
  if (name == nullptr) fail(target.span, "only a variable, or a part of one, can be assigned");
  require_writable(*name->variable, root->span, scope);
  scope.find_variable(name->name)->reassigned = true;
  lvalue.variable = name->variable;
  lvalues.push_back(std::move(lvalue));
}

std::vector<int> get_field_path(const Lvalue& lvalue) {
  std::vector<int> path;
  for (const Expr* step : lvalue.steps) {
    if (const auto* field = std::get_if<TupleField>(&step->node)) path.push_back(field->field);
  }
  return path;
}

/// Any two indices may be equal, so only different tuple fields are known to be disjoint.
bool may_overlap(const Lvalue& a, const Lvalue& b) {
  const std::vector<int> first = get_field_path(a);
  const std::vector<int> second = get_field_path(b);
  const auto [in_first, in_second] = std::ranges::mismatch(first, second);
  return a.variable == b.variable && (in_first == first.end() || in_second == second.end());
}

/// The parts of an unpacking are assigned in unspecified order, so none may affect another.
void require_independent(const std::vector<Lvalue>& lvalues) {
  for (const Lvalue& lvalue : lvalues) {
    for (const Lvalue& other : lvalues) {
      if (&other < &lvalue && may_overlap(lvalue, other)) {
        fail(lvalue.expr->span, fmt::format("this unpacking assigns to `{}` twice", lvalue.variable->name));
      }
      for (const Expr* step : lvalue.steps) {
        const std::vector<const Expr*> parts = children(*step);
        if (std::none_of(parts.begin() + 1, parts.end(),
                         [&](const Expr* index) { return reads(*index, *other.variable); }))
          continue;
        fail(step->span,
             fmt::format("this unpacking both assigns `{}` and uses it as an index", other.variable->name));
      }
    }
  }
}

/// Types `x op= y` as `x = x op y`, and keeps the short form where the operator works element by element.
void check_compound(Assignment& assignment, Scope& scope) {
  const Expr& target = *assignment.target;
  const BinaryOp op = *assignment.op;
  if (op == BinaryOp::Divide && !assignment.value->type.is_scalar()) {
    fail(assignment.value->span,
         fmt::format("`/=` needs a scalar, but this is {}", describe(assignment.value->type)),
         "write `./=` to divide element by element");
  }
  if ((op == BinaryOp::ElementMultiply || op == BinaryOp::ElementDivide) && target.type.is_scalar()) {
    fail(target.span, "`.*=` and `./=` need a vector or a matrix on the left",
         "write `*=` or `/=` for a scalar");
  }
  const SourceSpan span = cover(target.span, assignment.value->span);
  ExprPtr result = make_expr(Binary{op, clone(assignment.target), std::move(assignment.value)}, span);
  check_binary(*result, scope);
  convert_for_assignment(result, target.type, target.span.text());
  auto* binary = std::get_if<Binary>(&result->node);
  assignment.op = binary != nullptr ? std::optional(binary->op) : std::nullopt;
  assignment.value = binary != nullptr ? std::move(binary->right) : std::move(result);
}

const char* suggest_conversion(const Type& from, const Type& to) {
  if (from == kReal && to == kInt) return "a real never becomes an int by itself; `to_int` converts data";
  if (transposed(from) == to) return "transpose it with `'`";
  if (from.is_scalar() && to == kVector) return "`rep_vector(x, n)` repeats a scalar";
  if (from.rank() != 1 || to.rank() != 1 || is_discrete(to)) return "";
  return to == kVector      ? "convert it with `to_vector`"
         : to == kRowVector ? "convert it with `to_row_vector`"
                            : "convert it with `to_array_1d`";
}

}  // namespace

void convert_for_assignment(ExprPtr& value, const Type& type, std::string_view name) {
  if (!count_promotions(value->type, type)) {
    fail(value->span,
         fmt::format("cannot assign {} to `{}`, which is {}", describe(value->type), name, describe(type)),
         suggest_conversion(value->type, type));
  }
  promote(value, type);
}

void check_assignment(Assignment& assignment, Scope& scope) {
  const Type& type = check_value(assignment.target, scope);
  std::vector<Lvalue> lvalues;
  collect_lvalues(*assignment.target, lvalues, scope);
  if (lvalues.size() > 1) require_independent(lvalues);
  check_value(assignment.value, scope);
  if (assignment.op) {
    check_compound(assignment, scope);
  } else {
    convert_for_assignment(assignment.value, type, assignment.target->span.text());
  }
}

}  // namespace ppc::frontend
