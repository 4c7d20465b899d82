#include "compiler/passes/rows/row_columns.h"

#include <bitset>
#include <cmath>

#include "compiler/ir/affine.h"
#include "compiler/ir/effects.h"

namespace ppc {
namespace {

using namespace ir;
using Role = RowLoad::Role;

constexpr std::size_t kMaxLoads = 128;
constexpr double kMaxColumnsPerLoad = 256;
/// The maximum ratio of a column's magnitude to its range. Beyond it, new rows would lose too many digits.
constexpr double kMaxOffset = 1e5;

std::optional<RowLoad> match_row_load(Inst* inst, Inst* loop) {
  if (inst->op != Op::Load || !is_read_only(inst->operand(0)) || !is_within_bounds(*inst))
    return std::nullopt;
  const Affine index(inst->operand(1));
  RowLoad result{inst, index.get_coefficient(loop), {}, {index.constant}};
  if (result.row_stride == 0) return std::nullopt;
  for (const auto& [value, factor] : index.terms) {
    if (value == loop) continue;
    const auto columns = static_cast<std::int64_t>(result.offsets.size());
    if (value->op != Op::For || (value->range.hi + 1) * static_cast<double>(columns) > kMaxColumnsPerLoad)
      return std::nullopt;
    result.inner_loops.push_back(value);
    for (std::int64_t k = columns; k < columns * (static_cast<std::int64_t>(value->range.hi) + 1); ++k) {
      result.offsets.push_back(result.offsets[k - columns] + factor);
    }
  }
  const Range& range = inst->range;
  const bool is_well_scaled =
      range.finite() && std::max(-range.lo, range.hi) <= std::min(kMaxOffset * (range.hi - range.lo), 1e100);
  if (inst->type != Type::Real || !is_well_scaled) result.role = Role::Key;
  return result;
}

/// Whether `inst` only tests for NaN or infinity, which for a polynomial in finite columns is decided by its
/// coefficients.
bool is_finiteness_test(const Inst& inst) {
  const auto is_infinite = [](Value x) { return x->is_constant() && std::isinf(x->real); };
  return inst.is_comparison() && (inst.operand(0) == inst.operand(1) ||
                                  (inst.operand(0)->op == Op::Abs && is_infinite(inst.operand(1))));
}

/// Finds the degree of each value in the polynomial columns, and demotes the columns that make it too high.
class DegreeAnalysis {
 public:
  DegreeAnalysis(Inst* loop, std::vector<RowLoad>& loads) : loop_(loop), loads_(loads) {}

  int solve() {
    do {
      demoted_ = false;
      terms_ = {};
      degree_ = 0;
      for (std::size_t k = 0; k < loads_.size(); ++k) {
        terms_[loads_[k].load].reads.set(k);
        if (loads_[k].role == Role::Polynomial)
          terms_[loads_[k].load] = {Columns().set(k), Columns().set(k), 1};
      }
      for (changed_ = true; std::exchange(changed_, false) && !demoted_;) {
        walk(loop_->body, [&](Inst* inst) {
          if (!demoted_) visit(inst);
        });
      }
    } while (demoted_);
    return degree_;
  }

 private:
  using Columns = std::bitset<kMaxLoads>;
  struct Term {
    Columns reads;
    Columns variables;  ///< The polynomial columns among them.
    int degree = 0;
    bool is_polynomial =
        true;  ///< False for an absolute value or a finiteness test, which only a check may use.

    bool operator==(const Term&) const = default;
    void join(const Term& other) {
      *this = {reads | other.reads, variables | other.variables, std::max(degree, other.degree),
               is_polynomial && other.is_polynomial};
    }
  };

  void demote(const Columns& columns, Role role = Role::Key) {
    for (std::size_t k = 0; k < loads_.size(); ++k) {
      if (!columns[k] || loads_[k].role <= role) continue;
      demoted_ |= loads_[k].role == Role::Polynomial;
      loads_[k].role = role;
    }
  }

  void update(Value value, const Term& term) {
    const Term old = terms_(value);
    terms_[value].join(term);
    changed_ |= value->is_buffer && terms_(value) != old;
  }

  void visit(Inst* inst) {
    if (inst->op == Op::Load && is_read_only(inst->operand(0)) && terms_(inst).reads.any()) return;
    Term all;
    for (Value operand : inst->operands) all.join(terms_(operand));
    const auto at = [&](std::size_t k) { return terms_(inst->operand(k)); };
    const bool is_part_of_test =
        inst->op == Op::Check || inst->op == Op::And || inst->op == Op::Not || is_finiteness_test(*inst);
    if (!all.is_polynomial && !is_part_of_test) demote(all.variables);
    switch (inst->op) {
      case Op::Add:
      case Op::Sub:
      case Op::Neg:
      case Op::Select:
      case Op::Load:
      case Op::Check: break;
      case Op::Scale:
        // Weights of one sign are all zero exactly when their mean is.
        if (inst->operand(0)->range.lo < 0) demote(at(0).variables);
        [[fallthrough]];
      case Op::Mul:
        all.degree = at(0).degree + at(1).degree;
        if (all.degree > 2) demote(at(at(0).degree < at(1).degree ? 0 : 1).variables);
        break;
      case Op::Div: demote(at(1).variables); break;
      case Op::Store:
      case Op::AddTo:
        if (inst->operand(0)->op != Op::Param) return update(inst->operand(0), all);
        degree_ = std::max(degree_, all.degree);
        return;
      case Op::If:
      case Op::For: return demote(all.reads, Role::Branch);
      default:
        if (inst->op != Op::Abs && !is_part_of_test) demote(all.variables);
        all.is_polynomial = all.variables.none();
    }
    update(inst, all);
  }

  Inst* loop_;
  std::vector<RowLoad>& loads_;
  InstMap<Term> terms_;
  int degree_ = 0;
  bool demoted_ = false;
  bool changed_ = false;
};

}  // namespace

std::optional<RowColumns> find_row_columns(Inst* loop) {
  RowColumns columns;
  InstSet from_index;
  from_index[loop] = true;
  const bool escapes = contains(loop->body, [&](Inst* inst) {
    if (std::ranges::none_of(inst->operands, [&](Value operand) { return from_index(operand); }))
      return false;
    if (inst->is_pure() && inst->type == Type::Int) return !(from_index[inst] = true);
    const auto load = match_row_load(inst, loop);
    if (load) columns.loads.push_back(*load);
    return !load;
  });
  if (escapes || columns.loads.size() > kMaxLoads) return std::nullopt;
  columns.degree = DegreeAnalysis(loop, columns.loads).solve();
  return columns;
}

}  // namespace ppc
