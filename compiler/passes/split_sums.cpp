#include "compiler/passes/split_sums.h"

#include <cmath>

#include "compiler/ir/builder.h"
#include "compiler/ir/effects.h"
#include "compiler/passes/infer_tolerances.h"

namespace ppc {
namespace {

using namespace ir;

class SumSplitter {
 public:
  explicit SumSplitter(Function& function)
      : function_(function),
        log_density_(function.get_param(ParamRole::LogDensity)),
        uses_(count_uses(function)) {
    analyze_block(function.body);
  }

  /// Visits in reverse order, so that a cell's reader precedes its writers.
  void split(Block& block) {
    std::vector<Block> replacements(block.size());
    for (std::size_t k = block.size(); k-- > 0;) {
      Inst* inst = block[k];
      Builder b(function_, replacements[k]);
      const bool writes = inst->op == Op::AddTo || inst->op == Op::Store;
      const auto weight =
          writes ? inst->operand(0) == log_density_ ? 1.0 : weights_(inst->operand(0)) : std::nullopt;
      if (weight) {
        add(b, inst->operand(2), *weight, block);
        continue;
      }
      split(inst->body);
      split(inst->otherwise);
      replacements[k].push_back(inst);
    }
    block.clear();
    for (const Block& part : replacements) block.append_range(part);
  }

 private:
  /// A cell that is set once in its own block, then only added to, and then read once in that block.
  struct Sum {
    const Block* defining_block = nullptr;
    Inst* reader = nullptr;
    bool written = false;
    bool is_bypassable = true;
  };

  void analyze_block(const Block& block) {
    for (Inst* inst : block) {
      if (inst->op == Op::Alloc && inst->operand(0)->is_int(1)) sums_[inst].defining_block = &block;
      for_each_access(inst, [&](const Access& access) {
        Sum& sum = sums_[access.buffer];
        sum.is_bypassable &= sum.reader == nullptr && inst->is_access();
        if (inst->op != Op::AddTo) sum.is_bypassable &= sum.defining_block == &block;
        if (inst->op == Op::Store) {
          sum.is_bypassable &= !sum.written;
          overwritten_[access.buffer] = true;
        }
        sum.written = true;
        if (inst->op == Op::Load) sum.reader = inst;
      });
      analyze_block(inst->body);
      analyze_block(inst->otherwise);
    }
  }

  void add(Builder& b, Value value, double weight, const Block& block) {
    const bool has_one_use = uses_(value) == 1;
    const auto add_operand = [&](std::size_t k, double factor) {
      add(b, value->operand(k), weight * factor, block);
    };
    if (has_one_use && (value->op == Op::Add || value->op == Op::Sub) && std::abs(weight) <= kMaxTermWeight) {
      add_operand(0, 1);
      return add_operand(1, value->op == Op::Add ? 1 : -1);
    }
    if (has_one_use && value->op == Op::Neg) return add_operand(0, -1);
    if (has_one_use && value->op == Op::Mul && value->operand(1)->is_constant() &&
        std::isnormal(weight * value->operand(1)->real)) {
      return add_operand(0, value->operand(1)->real);
    }
    if (has_one_use && value->op == Op::Load) {
      Value cell = value->operand(0);
      if (sums_(cell).is_bypassable && sums_(cell).defining_block == &block) {
        weights_[cell] = weight;
        value = overwritten_(cell) || get_fill_value(cell) == nullptr ? b.real(0) : get_fill_value(cell);
      }
    }
    b.add_to(log_density_, b.integer(0), b.mul(value, b.real(weight)));
  }

  Function& function_;
  Value log_density_;
  InstMap<int> uses_;
  InstMap<Sum> sums_;
  InstSet overwritten_;
  InstMap<std::optional<double>>
      weights_;  ///< The weight in the log density of each cell that is being bypassed.
};

}  // namespace

void split_sums(Function& density) {
  if (is_only_added_to(density, density.get_param(ParamRole::LogDensity)))
    SumSplitter(density).split(density.body);
}

}  // namespace ppc
