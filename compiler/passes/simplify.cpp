#include "compiler/passes/simplify.h"

#include "compiler/ir/affine.h"
#include "compiler/ir/cost.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/rewriter.h"
#include "compiler/passes/known_values.h"

namespace ppc {
namespace {

using namespace ir;

/// Reuses equal computations instead of appending them.
class ValueNumberingBuilder : public Builder {
 public:
  ValueNumberingBuilder(Function& function, KnownValues& known) : Builder(function), known_(known) {}

 protected:
  Value append(Inst* inst) override {
    if (inst->is_pure() || (inst->op == Op::Load && is_read_only(inst->operand(0)))) {
      if (Value earlier = known_.intern(inst); earlier != inst) return earlier;
    }
    return Builder::append(inst);
  }

 private:
  KnownValues& known_;
};

/// Outside any loop, more iterations than this are faster as one vector.
constexpr double kMaxUnrolledOutsideLoop = 3;
constexpr double kMaxUnrolledInLoop = 10;
/// Copies of a long loop are profitable only if they fuse with each other.
constexpr double kMaxUnrolledAroundLoop = 5;
constexpr double kMaxUnrolledSize = 400;
/// The limit for the whole function, since compile time grows with its size.
constexpr double kUnrollingBudget = 4000;

/// Returns the size of `block` once its short loops are unrolled. A loop that remains counts double.
double estimate_unrolled_size(const Block& block) {
  double size = 0;
  for (const Inst* inst : block) {
    size += 1;
    if (!inst->is_region()) continue;
    const double count = inst->op == Op::For ? inst->operand(0)->range.hi : 1;
    size += (count <= kMaxUnrolledInLoop ? count : 2) * estimate_unrolled_size(inst->body) +
            estimate_unrolled_size(inst->otherwise);
  }
  return size;
}

class Simplifier : public Rewriter {
 public:
  Simplifier(Builder& builder, KnownValues& known, const Function& source, Unrolling unrolling)
      : Rewriter(builder),
        b_(builder),
        known_(known),
        unrolling_(unrolling),
        resized_(find_resized_buffers(source)) {}

  void visit(Inst& inst) override {
    if (inst.is_region()) return visit_region(inst);
    std::vector<Value> operands = mapped_operands(inst);
    for (Value& operand : operands) operand = fold_known_condition(operand);
    if (inst.op == Op::Check) return check(operands[0], inst.failure);
    if (inst.op == Op::Store || inst.op == Op::AddTo)
      return write(inst.op, operands[0], operands[1], operands[2]);
    map(&inst, inst.is_pure() ? compute(inst, std::move(operands)) : access(inst, std::move(operands)));
  }

 private:
  Value fold_known_condition(Value value) {
    const auto get_truth = value->type == Type::Bool ? known_.get_truth(value) : std::nullopt;
    return get_truth ? b_.boolean(*get_truth) : value;
  }

  Value compute(const Inst& inst, std::vector<Value> x) {
    if (inst.op == Op::Log && inst.tolerance >= Tolerance::Relative && x[0]->op == Op::Exp)
      return x[0]->operand(0);
    if (inst.op == Op::Primitive && inst.primitive->name == "pow" && x[1]->is_real(2))
      return b_.mul(x[0], x[0]);
    Value result = b_.copy(inst, std::move(x));
    return result->type == Type::Int && (result->op == Op::Add || result->op == Op::Sub)
               ? Affine(result).build(b_)
               : result;
  }

  Value access(Inst& inst, std::vector<Value> x) {
    if (inst.op == Op::Size && !resized_(inst.operand(0))) {
      if (x[0]->op == Op::Alloc) return x[0]->operand(0);
      if (const auto size = get_constant_size(x[0])) return b_.integer(*size);
    }
    const bool tracked_load = inst.op == Op::Load && !is_read_only(x[0]);
    if (Value known = tracked_load ? known_.get_element(x[0], x[1]) : nullptr) return known;
    Value result = b_.copy(inst, x);
    if (tracked_load) known_.record_load(x[0], x[1], result);
    if (inst.op == Op::Alloc) {
      defining_block_[result] = &b_.block();
      if (x.size() > 1) known_.record_fill(result, x[1]);
    }
    invalidate_written_buffers(inst);
    return result;
  }

  void write(Op op, Value buffer, Value index, Value value) {
    Value old = known_.get_element(buffer, index);
    if (op == Op::AddTo) {
      // Additions to a buffer from another block stay additions, which later passes may reorder.
      if (old == nullptr || (defining_block_(buffer) != &b_.block() && index->is_constant())) {
        b_.add_to(buffer, index, value);
        return known_.record_store(buffer, index, nullptr);
      }
      value = b_.add(old, value);
    }
    if (value == old) return;
    b_.store(buffer, index, value);
    known_.record_store(buffer, index, value);
  }

  /// Checks each part of a conjunction alone, since each may be dropped or hoisted alone.
  void check(Value condition, abi::Status failure) {
    condition = fold_known_condition(condition);
    if (condition->op == Op::And) {
      for (Value part : condition->operands) check(part, failure);
    } else if (condition->op == Op::Not && condition->operand(0)->op == Op::Or) {
      for (Value part : condition->operand(0)->operands) check(b_.create_not(part), failure);
    } else {
      b_.check(condition, failure, abi::kNoSite);
      known_.assume(condition, true);
    }
  }

  void invalidate_written_buffers(Inst& inst) {
    walk(&inst, [&](Inst* inner) {
      if (inner->op == Op::Alloc && inner != &inst) map(inner, nullptr);
      for_each_access(inner, [&](const Access& access) {
        if (access.kind == Access::Kind::Read) return;
        // A buffer that maps to itself is allocated inside, and has no counterpart yet.
        if (Value buffer = mapped(access.buffer); buffer != access.buffer) known_.invalidate(buffer);
      });
    });
  }

  bool should_unroll(const Inst& loop, Value count) {
    if (count->is_int(1)) return true;
    if (unrolling_ == Unrolling::None || !count->is_constant()) return false;
    const bool has_loops = contains(loop.body, [](Inst* inst) { return inst->is_loop(); });
    const bool has_long_loops = contains(loop.body, [](Inst* inst) {
      return inst->is_loop() && estimate_trip_count(*inst) > kMaxUnrolledInLoop;
    });
    const double limit = has_long_loops                 ? kMaxUnrolledAroundLoop
                         : loop_depth_ > 0 || has_loops ? kMaxUnrolledInLoop
                                                        : kMaxUnrolledOutsideLoop;
    if (count->real > limit || count->real * estimate_unrolled_size(loop.body) > kMaxUnrolledSize)
      return false;
    unrolled_size_ += (count->real - 1) * static_cast<double>(loop.body.size());
    return unrolled_size_ <= kUnrollingBudget;
  }

  void rewrite_nested(const Block& block, Value condition = nullptr, bool holds = true) {
    known_.enter_block();
    if (condition != nullptr) known_.assume(condition, holds);
    rewrite(block);
    known_.leave_block();
  }

  void visit_region(Inst& region) {
    Value control = fold_known_condition(mapped(region.operand(0)));
    if (region.op == Op::If) {
      if (control->is_constant()) return rewrite(control->integer != 0 ? region.body : region.otherwise);
      b_.branch(
          control, [&] { rewrite_nested(region.body, control, true); },
          [&] { rewrite_nested(region.otherwise, control, false); });
      return invalidate_written_buffers(region);
    }
    if (region.op == Op::For && should_unroll(region, control)) {
      for (std::int64_t i = 0; i < control->integer; ++i) {
        map(&region, b_.integer(i));
        rewrite(region.body);
      }
      return;
    }
    invalidate_written_buffers(region);
    ++loop_depth_;
    if (region.op == Op::While) {
      b_.loop_while(control, [&] { rewrite_nested(region.body); });
    } else {
      b_.loop(control, [&](Value index) {
        map(&region, index);
        rewrite_nested(region.body);
      });
    }
    --loop_depth_;
  }

  Builder& b_;
  KnownValues& known_;
  Unrolling unrolling_;
  InstSet resized_;
  InstMap<const Block*> defining_block_;
  int loop_depth_ = 0;
  double unrolled_size_ = 0;
};

}  // namespace

void simplify(Function& function, Unrolling unrolling) {
  Function result(function.name);
  KnownValues known;
  ValueNumberingBuilder builder(result, known);
  Simplifier simplifier(builder, known, function, unrolling);
  simplifier.copy_params(function);
  simplifier.rewrite(function.body);
  function = std::move(result);
}

}  // namespace ppc
