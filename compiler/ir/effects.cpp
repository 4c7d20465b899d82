#include "compiler/ir/effects.h"

#include "compiler/ir/builder.h"

namespace ppc::ir {

Effects::Effects(Inst* inst) {
  std::vector<Value> local_buffers;
  walk(inst, [&](Inst* inner) {
    if (inner->op == Op::Alloc) local_buffers.push_back(inner);
    observable |= is_observable(*inner);
    can_fail |= ir::can_fail(*inner);
    for_each_access(inner, [&](const Access& access) {
      if (!is_read_only(access.buffer) &&
          std::find(local_buffers.rbegin(), local_buffers.rend(), access.buffer) == local_buffers.rend()) {
        accesses.push_back(access);
      }
    });
  });
}

bool Effects::writes(Value buffer) const {
  return std::ranges::any_of(accesses, [&](const Access& access) {
    return access.buffer == buffer && access.kind != Access::Kind::Read;
  });
}

bool only_adds_to(const Effects& effects, Value sum) {
  return !effects.observable && std::ranges::all_of(effects.accesses, [&](const Access& access) {
    return access.kind == (access.buffer == sum ? Access::Kind::Add : Access::Kind::Read);
  });
}

InstMap<std::size_t> find_write_ends(const std::vector<Effects>& statements) {
  InstMap<std::size_t> ends;
  for (std::size_t k = 0; k < statements.size(); ++k) {
    for (const Access& access : statements[k].accesses) {
      if (access.kind != Access::Kind::Read) ends[access.buffer] = k + 1;
    }
  }
  return ends;
}

bool is_observable(const Inst& inst) {
  return inst.op == Op::Call && (inst.kernel == nullptr || inst.kernel->has_effects);
}

bool can_fail(const Inst& inst) {
  return inst.op == Op::Check || (inst.op == Op::Call && (inst.kernel == nullptr || inst.kernel->can_fail));
}

bool is_read_only(Value buffer) {
  return buffer->array != nullptr && buffer->array->state() != Array::State::Writable;
}

InstSet find_resized_buffers(const Function& function) {
  InstSet resized;
  walk(function.body, [&](Inst* inst) {
    if (inst->op == Op::Resize) resized[inst->operand(0)] = true;
    if (inst->op != Op::Call || inst->kernel != nullptr) return;
    for (std::size_t k = 0; k < inst->operands.size(); ++k) {
      if (inst->writes(k)) resized[inst->operand(k)] = true;
    }
  });
  return resized;
}

std::optional<std::int64_t> get_constant_size(Value buffer) {
  if (buffer->op == Op::Alloc) return get_constant_int(buffer->operand(0));
  if (buffer->op == Op::Param && buffer->integer > 0) return buffer->integer;
  if (buffer->array != nullptr && buffer->array->state() == Array::State::Bound) return buffer->array->size;
  return std::nullopt;
}

bool is_within_bounds(const Inst& access) {
  const auto size = get_constant_size(access.operand(0));
  return size && access.operand(1)->range.within(0, static_cast<double>(*size - 1));
}

bool is_only_added_to(const Function& function, Value buffer) {
  return !contains(function.body, [&](Inst* inst) {
    return inst->op != Op::AddTo && std::ranges::contains(inst->operands, buffer);
  });
}

}  // namespace ppc::ir
