#include "compiler/ir/affine.h"

#include <algorithm>
#include <cstdlib>

namespace ppc::ir {
namespace {

constexpr int kMaxDepth = 10;

/// Products of two such numbers, and sums of a few, cannot overflow.
bool is_small(std::int64_t x) { return x > -(1 << 28) && x < (1 << 28); }

}  // namespace

void Affine::add(Value value, std::int64_t factor, int depth) {
  if (depth < kMaxDepth && is_small(factor)) {
    if (value->is_constant() && is_small(value->integer) && std::abs(constant) < (std::int64_t{1} << 60U)) {
      constant += factor * value->integer;
      return;
    }
    if (value->op == Op::Add || value->op == Op::Sub) {
      add(value->operand(0), factor, depth + 1);
      add(value->operand(1), value->op == Op::Add ? factor : -factor, depth + 1);
      return;
    }
    if (value->op == Op::Neg) return add(value->operand(0), -factor, depth + 1);
    if (value->op == Op::Mul && value->operand(1)->is_constant() && is_small(value->operand(1)->integer)) {
      return add(value->operand(0), factor * value->operand(1)->integer, depth + 1);
    }
  }
  auto term =
      std::ranges::lower_bound(terms, value->number, {}, [](const Term& t) { return t.value->number; });
  if (term == terms.end() || term->value != value) term = terms.insert(term, {value, 0});
  term->factor += factor;
  if (term->factor == 0) terms.erase(term);
}

Value Affine::build(Builder& b) const {
  Value sum = b.integer(0);
  for (const auto& [value, factor] : terms) {
    sum = factor == -1 ? b.sub(sum, value) : b.add(sum, b.mul(value, b.integer(factor)));
  }
  return b.add(sum, b.integer(constant));
}

std::int64_t Affine::get_coefficient(Value value) const {
  const auto term = std::ranges::find(terms, value, &Term::value);
  return term == terms.end() ? 0 : term->factor;
}

}  // namespace ppc::ir
