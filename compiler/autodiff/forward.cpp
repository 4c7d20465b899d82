#include "compiler/autodiff/forward.h"

#include "compiler/autodiff/activity.h"
#include "compiler/autodiff/kernel_rules.h"
#include "compiler/autodiff/variants.h"
#include "compiler/ir/rewriter.h"

#include <ranges>

namespace ppc {
namespace {

using namespace ir;

/// Copies a function, following each active instruction with its tangent.
class ForwardModeTransform : public Rewriter {
 public:
  ForwardModeTransform(Builder& builder, Module& module, const Function& source,
                       const std::vector<int>& differentiated)
      : Rewriter(builder), module_(module) {
    copy_params(source);
    std::vector<Value> roots;
    for (const int k : differentiated) {
      roots.push_back(source.params[k]);
      tangents_[roots.back()] = builder.function().add_buffer_param(Type::Real);
    }
    active_ = find_active(source, roots);
    // A derivative may pass through a parameter that the caller gives no tangent for, such as the log
    // density.
    for (Value param : source.params) {
      if (!active_(param) || tangents_(param) != nullptr) continue;
      tangents_[param] = builder.alloc(Type::Real, builder.size(mapped(param)), builder.real(0));
    }
  }

  void visit(Inst& inst) override {
    if (inst.op == Op::Call && inst.kernel == nullptr && active_(&inst)) return call_linearized(inst);
    Rewriter::visit(inst);
    Builder& b = builder();
    if (active_(&inst)) {
      tangents_[&inst] = linearize(inst);
    } else if (inst.op == Op::Resize && active_(inst.operand(0))) {
      b.resize(get_tangent(inst.operand(0)), mapped(inst.operand(1)));
    } else if ((inst.op == Op::Store || inst.op == Op::AddTo) && active_(inst.operand(0))) {
      b.copy(inst, {get_tangent(inst.operand(0)), mapped(inst.operand(1)), get_tangent(inst.operand(2))});
    } else if (inst.op == Op::Call) {
      clear_outputs(inst);
    }
  }

 private:
  Value get_tangent(Value value) { return active_(value) ? tangents_(value) : builder().real(0); }

  Value linearize(Inst& inst) {
    Builder& b = builder();
    const PrimalLookup primal = [&](Value value) { return mapped(value); };
    if (inst.op == Op::Alloc) return b.alloc(Type::Real, primal(inst.operand(0)), b.real(0));
    if (inst.op == Op::Load) return b.load(get_tangent(inst.operand(0)), primal(inst.operand(1)));
    if (inst.op == Op::Call) {
      emit_kernel_tangent(b, inst, primal, [&](Value buffer) { return tangents_(buffer); });
      return nullptr;
    }
    Value sum = b.real(0);
    for (std::size_t k = 0; k < inst.operands.size(); ++k) {
      if (!has_partial(inst, k) || !active_(inst.operand(k))) continue;
      Value term = multiply_by_partial(b, inst, k, get_tangent(inst.operand(k)), primal);
      if (inst.op == Op::Derived || inst.op == Op::Exp || inst.op == Op::Div) {
        // These operations have a zero derivative at an infinite argument, where the tangent may be infinite
        // too. The partial in a denominator can also underflow, so the quotient is tested instead.
        Value factor =
            inst.op == Op::Div && k == 1 ? primal(&inst) : multiply_by_partial(b, inst, k, b.real(1), primal);
        term = b.select(b.eq(factor, b.real(0)), b.real(0), term);
      }
      sum = b.add(sum, term);
    }
    return sum;
  }

  /// Zeroes the tangents of the buffers that an inactive call writes.
  void clear_outputs(const Inst& call) {
    Builder& b = builder();
    for (const int k : find_active_operands(call, active_)) {
      if (!call.writes(k)) continue;
      Value size = b.size(mapped(call.operand(k)));
      if (call.kernel == nullptr) b.resize(get_tangent(call.operand(k)), size);
      b.loop(size, [&](Value i) { b.store(get_tangent(call.operand(k)), i, b.real(0)); });
    }
  }

  void call_linearized(const Inst& call) {
    const std::vector<int> operand_indices = find_active_operands(call, active_);
    std::vector<Value> tangents(std::from_range, std::views::transform(operand_indices, [&](int k) {
                                  return get_tangent(call.operand(k));
                                }));
    call_derivative(builder(), call, differentiate_forward(module_, call.id, operand_indices),
                    mapped_operands(call), tangents);
  }

  Module& module_;
  InstSet active_;
  InstMap<Value> tangents_;
};

}  // namespace

int differentiate_forward(Module& module, int function, const std::vector<int>& differentiated) {
  return get_or_create_variant(module, function, "tangent", differentiated, [&] {
    const Function& source = module.functions[function];
    Function result;
    Builder builder(result);
    ForwardModeTransform(builder, module, source, differentiated).rewrite(source.body);
    return result;
  });
}

}  // namespace ppc
