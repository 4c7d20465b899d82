#include "compiler/passes/multiply_logs.h"

#include <cmath>

#include "compiler/ir/builder.h"
#include "compiler/ir/cost.h"
#include "compiler/ir/walk.h"

namespace ppc {
namespace {

using namespace ir;

constexpr double kMaxProduct = 0x1p1000;
/// The minimum number of vector iterations, so that the final logarithm costs less than those removed.
constexpr double kMinVectorIterations = 6;

/// Marks the instructions that it emits as varying between lanes.
class LaneBuilder : public Builder {
 public:
  using Builder::Builder;

 protected:
  Value append(Inst* inst) override {
    inst->lanes = inst->op == Op::For ? Lanes::Consecutive : Lanes::Varying;
    return Builder::append(inst);
  }
};

class LogSumRewriter {
 public:
  LogSumRewriter(Function& function, Inst* loop, const InstMap<int>& uses)
      : function_(function), loop_(loop), inside_(collect_instructions(loop)), uses_(uses) {}

  void run(Block& block) {
    Block after;
    before_ = &block;
    after_ = &after;
    rewrite(loop_->body, std::ceil(loop_->operand(0)->range.hi / loop_->width));
    block.push_back(loop_);
    block.append_range(after);
  }

 private:
  /// Each lane runs the block at most `max_run_count` times.
  void rewrite(Block& block, double max_run_count) {
    for (Inst* inst : std::exchange(block, {})) {
      rewrite(inst->body, inst->op == Op::For ? max_run_count * inst->operand(0)->range.hi : max_run_count);
      rewrite(inst->otherwise, max_run_count);
      const bool is_lane_sum = inst->op == Op::AddTo && !inside_(inst->operand(0)) &&
                               inst->operand(0)->lanes == Lanes::Varying && inst->operand(1)->is_constant();
      if (is_lane_sum) extract_logs(inst->operands[2], 1, *inst, block, max_run_count);
      block.push_back(inst);
    }
  }

  /// Replaces the logarithms among the summands of `value` by zero.
  void extract_logs(Value& value, double factor, const Inst& addition, Block& block, double max_run_count) {
    if (uses_(value) != 1 || value->lanes != Lanes::Varying || value->type != Type::Real) return;
    const auto descend = [&](std::size_t k, double weight) {
      extract_logs(value->operands[k], factor * weight, addition, block, max_run_count);
    };
    if (value->op == Op::Add || value->op == Op::Sub) {
      descend(0, 1);
      descend(1, value->op == Op::Add ? 1 : -1);
    } else if (value->op == Op::Neg) {
      descend(0, -1);
    } else if (value->op == Op::Mul && std::isnormal(value->operand(1)->real)) {
      descend(0, value->operand(1)->real);
    } else if ((value->op == Op::Log || value->op == Op::Log1p) && value->tolerance == Tolerance::Absolute) {
      multiply(*value, factor, addition, block, max_run_count);
      value = Builder(function_).real(0);
    }
  }

  void multiply(const Inst& log, double factor, const Inst& addition, Block& block, double max_run_count) {
    LaneBuilder b(function_, block);
    const auto add_log_of = [&](Value x) {
      b.add_to(addition.operand(0), addition.operand(1),
               b.mul(b.apply(Op::Log, {x}, Tolerance::Absolute), b.real(factor)));
    };
    Value product = LaneBuilder(function_, *before_).cell(b.real(1));
    product->width = loop_->width;
    Value x = log.op == Op::Log ? log.operand(0) : b.add(log.operand(0), b.real(1));
    Value old = b.get(product);
    Value next = b.mul(old, x);
    if (x->range.lo <= 0 || std::pow(std::max(x->range.hi, 1 / x->range.lo), max_run_count) > kMaxProduct) {
      // The old product is negative only if it is one factor, whose logarithm must still be taken.
      Value is_safe =
          b.create_and(b.create_and(b.lt(b.real(1 / kMaxProduct), next), b.lt(next, b.real(kMaxProduct))),
                       b.lt(b.real(0), old));
      b.branch(b.create_not(is_safe), [&] { add_log_of(old); });

      next = b.select(is_safe, next, x);
    }
    b.set(product, next);

    b.within(*after_, [&] { b.loop(b.integer(loop_->width), [&](Value) { add_log_of(b.get(product)); }); });
    after_->back()->width = loop_->width;
  }

  Function& function_;
  Inst* loop_;
  InstSet inside_;
  const InstMap<int>& uses_;
  Block* before_ = nullptr;
  Block* after_ = nullptr;
};

}  // namespace

void multiply_logs(Function& function) {
  const InstMap<int> uses = count_uses(function);
  rebuild_blocks(function.body, [&](Inst* inst, Block& block) {
    if (inst->op != Op::For || inst->width == 1 ||
        estimate_trip_count(*inst) < kMinVectorIterations * inst->width)
      return block.push_back(inst);
    LogSumRewriter(function, inst, uses).run(block);
  });
}

}  // namespace ppc
