#include "compiler/autodiff/reverse.h"

#include <ranges>
#include <utility>

#include "compiler/autodiff/activity.h"
#include "compiler/autodiff/kernel_rules.h"
#include "compiler/autodiff/tape.h"
#include "compiler/autodiff/variants.h"
#include "compiler/ir/dependence.h"
#include "compiler/ir/rewriter.h"

namespace ppc {
namespace {

using namespace ir;

constexpr std::int64_t kMaxAdjointsInRegisters = 32;

int get_adjoint_function(Module& module, int function, const std::vector<int>& differentiated);

/// Appends the backward sweep to a function, in place.
class ReverseModeTransform {
 public:
  /// `adjoints` pairs buffer parameters with their adjoints. `output_sum`, if not null, is only added to, and
  /// has the adjoint 1.
  ReverseModeTransform(Module& module, Function& function, Sweeps sweeps,
                       const std::vector<std::pair<Value, Value>>& adjoints, Value output_sum)
      : module_(module),
        b_(function),
        sweeps_(sweeps),
        output_sum_(output_sum),
        resized_(find_resized_buffers(function)) {
    std::vector<Value> roots;
    if (output_sum != nullptr) roots.push_back(output_sum);
    for (const auto& [buffer, adjoint] : adjoints) {
      roots.push_back(buffer);
      buffers_[buffer] = adjoint;
    }
    active_ = find_active(function, roots);
    InstMap<const Block*> defining_block;
    find_captured_values(function.body, defining_block);
  }

  /// Appends the backward sweep of `block` to it.
  void differentiate(Block& block) {
    const Block original = std::exchange(block, {});
    std::vector<Effects> effects(original.begin(), original.end());
    const InstMap<std::size_t> writes_end = find_write_ends(effects);

    std::vector<Block> forward(original.size());
    std::vector<Block> declarations(original.size());
    Block backward;
    for (std::size_t k = 0; k < original.size(); ++k) {
      Inst* inst = original[k];
      const bool is_resized = inst->is_buffer && resized_(inst);
      b_.within(is_resized ? backward : declarations[k], [&] {
        declare_adjoint(inst, [&] { return is_resized ? b_.size(inst) : inst->operand(0); });
      });
    }
    for (std::size_t k = original.size(); k-- > 0;) {
      Inst* inst = original[k];
      forward[k] = {inst};
      const auto is_unmodified = [&](Value buffer) { return writes_end(buffer) <= k; };
      if (!has_backward_step(inst)) continue;
      if (can_interleave(inst, effects[k], is_unmodified)) {
        differentiate(inst->body);
        differentiate(inst->otherwise);
        continue;
      }
      Tape tape(b_, is_unmodified,
                [&](Inst* loop) { return sweeps_ == Sweeps::Separate || !is_parallel(LoopInfo(loop)); });
      b_.within(backward, [&] { emit_adjoint(inst, tape); });
      if (inst->is_region() || inst->op == Op::Call) forward[k] = tape.finish(inst);
    }
    for (std::size_t k = 0; k < original.size(); ++k) {
      block.append_range(forward[k]);
      block.append_range(declarations[k]);
    }
    block.append_range(backward);
  }

 private:
  /// Marks the values that a nested region uses: their adjoints need a cell.
  void find_captured_values(const Block& block, InstMap<const Block*>& defining_block) {
    for (Inst* inst : block) {
      defining_block[inst] = &block;
      for (Value operand : inst->operands) is_captured_[operand] |= defining_block(operand) != &block;
      find_captured_values(inst->body, defining_block);
      find_captured_values(inst->otherwise, defining_block);
    }
  }

  template <class SizeOf>
  void declare_adjoint(Inst* inst, SizeOf size_of) {
    if (!active_(inst)) return;
    if (inst->is_buffer) {
      buffers_[inst] = b_.alloc(Type::Real, size_of(), b_.real(0));
    } else if (is_captured_(inst)) {
      buffers_[inst] = b_.cell(b_.real(0));
    }
  }

  bool has_backward_step(Inst* inst) const {
    bool found = active_(inst);
    for_each_access(inst, [&](const Access& access) {
      found |= access.kind != Access::Kind::Read && active_(access.buffer) &&
               (inst->op != Op::AddTo || active_(inst->operand(2)));
    });
    const auto inner = [&](Inst* next) { return has_backward_step(next); };
    return found || std::ranges::any_of(inst->body, inner) || std::ranges::any_of(inst->otherwise, inner);
  }

  /// Adjoints may be added early only to buffers that no later store will clear.
  template <class IsUnmodified>
  bool can_interleave(Inst* inst, const Effects& effects, IsUnmodified is_unmodified) const {
    if (sweeps_ == Sweeps::Separate || !inst->is_region()) return false;
    return std::ranges::all_of(effects.accesses, [&](const Access& access) {
      if (access.buffer == output_sum_ || !active_(access.buffer)) return true;
      return is_unmodified(access.buffer) && !resized_(access.buffer);
    });
  }

  void accumulate(Value value, Value contribution) {
    if (is_captured_(value)) {
      b_.add_to(buffers_(value), b_.integer(0), contribution);
    } else {
      adjoint_sums_[value] =
          adjoint_sums_(value) == nullptr ? contribution : b_.add(adjoint_sums_(value), contribution);
    }
  }

  Value get_adjoint(Value value) {
    if (is_captured_(value)) return b_.get(buffers_(value));
    return adjoint_sums_(value) != nullptr ? adjoint_sums_(value) : b_.real(0);
  }

  void emit_block_adjoint(Block& block, Tape& tape) {
    for (Inst* inst : block) {
      declare_adjoint(
          inst, [&] { return resized_(inst) ? tape.get_final_size(inst) : tape.primal(inst->operand(0)); });
    }
    for (Inst* inst : std::views::reverse(block)) {
      if (has_backward_step(inst)) emit_adjoint(inst, tape);
    }
  }

  void emit_adjoint(Inst* inst, Tape& tape) {
    const PrimalLookup primal = [&](Value value) { return tape.primal(value); };
    if (inst->is_region()) {
      tape.reverse_region(inst, [&](Block& block) { emit_block_adjoint(block, tape); });
    } else if (inst->op == Op::Call) {
      emit_call_adjoint(inst, tape);
    } else if (inst->op == Op::Load) {
      b_.add_to(buffers_(inst->operand(0)), primal(inst->operand(1)), get_adjoint(inst));
    } else if (inst->is_access()) {
      emit_write_adjoint(*inst, primal);
    } else if (inst->is_pure()) {
      emit_operation_adjoint(*inst, primal);
    }
  }

  void emit_operation_adjoint(Inst& inst, const PrimalLookup& primal) {
    Value seed = get_adjoint(&inst);
    if (inst.op == Op::Mul && inst.operand(0) == inst.operand(1)) {
      return accumulate(inst.operand(0), multiply_by_partial(b_, inst, 0, b_.mul(seed, b_.real(2)), primal));
    }
    for (std::size_t k = 0; k < inst.operands.size(); ++k) {
      if (has_partial(inst, k) && active_(inst.operand(k))) {
        accumulate(inst.operand(k), multiply_by_partial(b_, inst, k, seed, primal));
      }
    }
  }

  void emit_write_adjoint(const Inst& write, const PrimalLookup& primal) {
    Value value = write.operand(2);
    if (write.operand(0) == output_sum_) return accumulate(value, b_.real(1));
    Value adjoint = buffers_(write.operand(0));
    Value index = primal(write.operand(1));
    if (active_(value)) accumulate(value, b_.load(adjoint, index));
    if (write.op == Op::Store) b_.store(adjoint, index, b_.real(0));
  }

  void emit_call_adjoint(Inst* call, Tape& tape) {
    const PrimalLookup primal = [&](Value value) {
      return value->is_buffer ? tape.get_buffer_before(call, value, false) : tape.primal(value);
    };
    if (active_(call) && call->kernel != nullptr) {
      return emit_kernel_adjoint(b_, *call, primal, [&](Value buffer) { return buffers_(buffer); });
    }
    const std::vector<int> operand_indices = find_active_operands(*call, active_);
    std::vector<Value> adjoints;
    for (const int k : operand_indices) {
      Value adjoint = adjoints.emplace_back(buffers_(call->operand(k)));
      if (active_(call) || !call->writes(k)) continue;
      b_.loop(b_.size(adjoint), [&](Value i) { b_.store(adjoint, i, b_.real(0)); });
    }
    if (!active_(call)) return;
    std::vector<Value> arguments = call->operands;
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      arguments[k] =
          call->writes(k) ? tape.get_buffer_before(call, arguments[k], true) : primal(arguments[k]);
    }
    call_derivative(b_, *call, get_adjoint_function(module_, call->id, operand_indices), std::move(arguments),
                    adjoints);
  }

  Module& module_;
  Builder b_;
  Sweeps sweeps_;
  Value output_sum_;
  InstSet resized_;
  InstSet active_;
  InstSet is_captured_;
  InstMap<Value> buffers_;  ///< The adjoints of buffers, and the adjoint cells of captured values.
  InstMap<Value> adjoint_sums_;
};

/// Returns a copy without print calls, for recomputation in the backward sweep.
Function clone_without_prints(Module& module, int function) {
  Function copy = clone(module.functions[function]);
  walk_blocks(copy.body, [&](Block& block) {
    std::erase_if(block, [](Inst* inst) {
      return inst->kernel != nullptr && inst->kernel->has_effects && inst->type == Type::Void;
    });
    for (Inst* inst : block) {
      if (inst->op != Op::Call || inst->kernel != nullptr) continue;
      const int callee = inst->id;
      inst->id = get_or_create_variant(module, callee, "silent", {},
                                       [&] { return clone_without_prints(module, callee); });
    }
  });
  return copy;
}

/// Returns the index of a function that recomputes `function` and then runs its backward sweep. It takes an
/// adjoint for each of `differentiated`.
int get_adjoint_function(Module& module, int function, const std::vector<int>& differentiated) {
  if (!module.functions[function].name.starts_with("silent")) {
    function = get_or_create_variant(module, function, "silent", {},
                                     [&] { return clone_without_prints(module, function); });
  }
  return get_or_create_variant(module, function, "adjoint", differentiated, [&] {
    Function result = clone(module.functions[function]);
    std::vector<std::pair<Value, Value>> adjoints;
    for (const int k : differentiated) {
      Value param = result.params[k];
      adjoints.emplace_back(param, result.add_buffer_param(Type::Real));
    }
    ReverseModeTransform(module, result, Sweeps::Separate, adjoints, nullptr).differentiate(result.body);
    return result;
  });
}

}  // namespace

void differentiate_reverse(Module& module, Sweeps sweeps) {
  Function& function = module.entry();
  Value point = function.get_param(ParamRole::Point);
  Value lp = function.get_param(ParamRole::LogDensity);
  Value gradient = function.add_buffer_param(Type::Real);
  gradient->integer = point->integer;

  Block prologue;
  Builder b(function, prologue);
  Value adjoint = b.alloc(Type::Real, b.integer(point->integer), b.real(0));
  std::vector<std::pair<Value, Value>> adjoints{{point, adjoint}};
  const bool reads_lp = !is_only_added_to(function, lp);
  if (reads_lp) adjoints.emplace_back(lp, b.cell(b.real(1)));

  ReverseModeTransform(module, function, sweeps, adjoints, reads_lp ? nullptr : lp)
      .differentiate(function.body);
  function.body.insert_range(function.body.begin(), prologue);

  // If the adjoint has only constant indices, an unrolled copy lets it stay in registers.
  const bool is_indexed = contains(function.body, [&](Inst* inst) {
    return inst->is_access() && inst->operand(0) == adjoint && !inst->operand(1)->is_constant();
  });
  Builder end(function);
  const auto copy = [&](Value i) { end.store(gradient, i, end.load(adjoint, i)); };
  if (is_indexed || point->integer > kMaxAdjointsInRegisters)
    return end.loop(end.integer(point->integer), copy);
  for (std::int64_t i = 0; i < point->integer; ++i) copy(end.integer(i));
}

}  // namespace ppc
