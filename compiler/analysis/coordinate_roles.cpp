#include "compiler/analysis/coordinate_roles.h"

#include <boost/dynamic_bitset.hpp>
#include <ranges>

#include "compiler/ir/walk.h"

namespace ppc::analysis {
namespace {

using ir::Inst;
using ir::Op;

/// A set of intervals of the point. The intervals are those that the ranges of the loads cut it into.
using IntervalSet = boost::dynamic_bitset<>;

class RoleAnalysis {
 public:
  explicit RoleAnalysis(const ir::Function& density)
      : density_(density), point_(density.get_param(ir::ParamRole::Point)), bounds_{0, point_->integer} {
    ir::walk(density.body, [&](const Inst* inst) {
      if (is_point_load(inst)) bounds_.append_range(get_index_bounds(inst));
    });
    std::ranges::sort(bounds_);
    bounds_.erase(std::ranges::unique(bounds_).begin(), bounds_.end());
    multipliers_.resize(bounds_.size() - 1);
    facts_.resize(density.size(), {.support = multipliers_});
    facts_[point_->number].support.set();
  }

  std::vector<CoordinateRole> run() && {
    propagate_facts();
    IntervalSet multipliers = multipliers_;
    for_each_product([&](const Facts& a, const Facts& b) {
      if (is_multiplier(a, b)) multipliers |= a.support;
    });
    multipliers_ = multipliers;

    for (Facts& facts : facts_) facts.is_curved = false;
    propagate_facts();
    IntervalSet scales(multipliers_.size());
    for_each_product([&](const Facts& a, const Facts& b) {
      if (!has_latents(a) && has_latents(b) && !b.is_curved) scales |= a.support;
    });

    std::vector<CoordinateRole> roles;
    for (std::size_t k = 0; k < scales.size(); ++k) {
      using enum CoordinateRole;
      roles.resize(bounds_[k + 1], scales[k] ? Scale : multipliers_[k] ? Shape : Latent);
    }
    return roles;
  }

 private:
  /// What is known about a value, or about all elements of a buffer.
  struct Facts {
    IntervalSet support;           ///< The coordinates that it may depend on.
    bool is_polynomial = true;     ///< In all coordinates.
    bool is_curved = false;        ///< It has a nonlinear function of latents, other than a constraining one.
    const Inst* source = nullptr;  ///< The load from the point, if it depends on only one.

    bool operator==(const Facts&) const = default;
  };

  [[nodiscard]] bool is_point_load(const Inst* inst) const {
    return inst->op == Op::Load && inst->operand(0) == point_;
  }

  [[nodiscard]] std::array<std::int64_t, 2> get_index_bounds(const Inst* load) const {
    const auto clamp = [&](double index) {
      return static_cast<std::int64_t>(std::clamp(index, 0.0, static_cast<double>(point_->integer)));
    };
    return {clamp(load->operand(1)->range.lo), clamp(load->operand(1)->range.hi + 1)};
  }

  [[nodiscard]] bool has_latents(const Facts& facts) const {
    return !facts.support.is_subset_of(multipliers_);
  }

  [[nodiscard]] std::int64_t count_coordinates(const Facts& facts) const {
    std::int64_t count = 0;
    for (std::size_t k = 0; k < facts.support.size(); ++k)
      count += facts.support[k] ? bounds_[k + 1] - bounds_[k] : 0;
    return count;
  }

  [[nodiscard]] bool is_multiplier(const Facts& a, const Facts& b) const {
    constexpr std::int64_t kMaxSharedScaleCount = 32;
    const std::int64_t a_count = count_coordinates(a);
    const std::int64_t b_count = count_coordinates(b);
    if (2 * a_count <= b_count && a_count < kMaxSharedScaleCount) return true;
    const bool are_similar = 2 * a_count > b_count && 2 * b_count > a_count;
    return are_similar && !a.is_polynomial && b.is_polynomial && !a.support.intersects(b.support);
  }

  /// Calls `visit` on both orders of each pair of factors that depend on the point.
  void for_each_product(const auto& visit) const {
    ir::walk(density_.body, [&](const Inst* inst) {
      const bool is_call = is_matrix_product(inst);
      if (!is_call && inst->op != Op::Mul && inst->op != Op::Div && inst->op != Op::Scale) return;
      const Facts& a = facts_[inst->operand(is_call ? 3 : 0)->number];
      const Facts& b = facts_[inst->operand(is_call ? 6 : 1)->number];
      if (a.support.none() || b.support.none()) return;
      visit(a, b);
      visit(b, a);
    });
  }

  void propagate_facts() {
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      ir::walk(density_.body, [&](const Inst* inst) {
        if (inst->op == Op::Call && !is_matrix_product(inst)) return;  // Its results count as constants.
        const bool writes_buffer = inst->op == Op::Store || inst->op == Op::AddTo || inst->op == Op::Call;
        if (inst->operands.empty() || (!writes_buffer && inst->type != ir::Type::Real)) return;
        Facts& facts = facts_[(writes_buffer ? inst->operand(0) : inst)->number];
        Facts updated = compute_facts(inst, facts);
        if (writes_buffer) updated.source = nullptr;
        has_changed |= updated != facts;
        facts = std::move(updated);
      });
    }
  }

  /// Returns `facts` joined with those that `inst` takes from its operands.
  [[nodiscard]] Facts compute_facts(const Inst* inst, Facts facts) const {
    if (is_point_load(inst)) {
      const auto [begin, end] = get_index_bounds(inst);
      for (std::size_t k = 0; k < facts.support.size(); ++k)
        facts.support[k] = bounds_[k] >= begin && bounds_[k] < end;
      facts.source = inst;
      return facts;
    }
    bool is_first = true;
    for (const Inst* operand : inst->operands) {
      const Facts& other = facts_[operand->number];
      if (other.support.none()) continue;
      facts.support |= other.support;
      facts.is_polynomial &= other.is_polynomial;
      facts.is_curved |= other.is_curved;
      facts.source = std::exchange(is_first, false) || facts.source == other.source ? other.source : nullptr;
    }
    if (inst->is_math_call() || inst->op == Op::Sqrt) {
      facts.is_polynomial = facts.support.none();
      facts.is_curved |= has_latents(facts) && facts.source == nullptr;
    }
    return facts;
  }

  const ir::Function& density_;
  const Inst* point_;
  std::vector<std::int64_t> bounds_;  ///< Interval k runs from `bounds_[k]` to `bounds_[k + 1]`.
  IntervalSet multipliers_;
  std::vector<Facts> facts_;  ///< Indexed by `Inst::number`.
};

}  // namespace

std::vector<CoordinateRole> classify_coordinates(const ir::Function& density) {
  return RoleAnalysis(density).run();
}

}  // namespace ppc::analysis
