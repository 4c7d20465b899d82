#include "compiler/factors/slice.h"

#include "compiler/ir/effects.h"

namespace ppc::factors {
namespace {

/// Returns whether a buffer was added to `dependents`.
bool propagate_dependence(const ir::Block& block, bool is_controlled, ir::Value log_density,
                          ir::InstSet& dependents) {
  bool has_changed = false;
  for (ir::Inst* inst : block) {
    if (is_controlled || std::ranges::any_of(inst->operands, [&](ir::Value x) { return dependents(x); })) {
      dependents[inst] = true;
      ir::for_each_access(inst, [&](const ir::Access& access) {
        if (access.kind != ir::Access::Kind::Read && access.buffer != log_density)
          has_changed |= !std::exchange(dependents[access.buffer], true);
      });
    }
    for (const ir::Block* inner : {&inst->body, &inst->otherwise})
      has_changed |= propagate_dependence(*inner, dependents(inst), log_density, dependents);
  }
  return has_changed;
}

}  // namespace

ir::InstSet find_dependents(const ir::Function& density, ir::Value seed) {
  ir::InstSet dependents;
  dependents[seed] = true;
  while (
      propagate_dependence(density.body, false, density.get_param(ir::ParamRole::LogDensity), dependents)) {
  }
  return dependents;
}

Slice::Slice(const ir::Function& density, const std::function<bool(const ir::Inst*)>& is_root,
             ir::InstSet inputs)
    : inputs_(std::move(inputs)) {
  index_block(density.body, nullptr);
  writers_[density.get_param(ir::ParamRole::LogDensity)].clear();
  std::vector<ir::Inst*> pending;
  ir::walk(density.body, [&](ir::Inst* inst) {
    if (is_root(inst)) pending.push_back(inst);
  });
  ir::InstSet has_writers;
  while (!pending.empty()) {
    ir::Inst* inst = pending.back();
    pending.pop_back();
    if (inst == nullptr || std::exchange(members_[inst], true)) continue;
    pending.push_back(regions_(inst));
    for (ir::Value operand : inst->operands) {
      pending.push_back(operand);  // The allocation of an input gives its size.
      if (!is_input(inst, operand) && !std::exchange(has_writers[operand], true))
        pending.append_range(writers_(operand));
    }
  }
}

void Slice::index_block(const ir::Block& block, ir::Inst* region) {
  for (ir::Inst* inst : block) {
    regions_[inst] = region;
    statements_[inst] = region != nullptr ? statements_(region) : ++statement_count_;
    ir::for_each_access(inst, [&](const ir::Access& access) {
      if (access.kind != ir::Access::Kind::Read) writers_[access.buffer].push_back(inst);
    });
    index_block(inst->body, inst);
    index_block(inst->otherwise, inst);
  }
}

bool Slice::is_input(const ir::Inst* reader, ir::Value buffer) const {
  return buffer->is_buffer && inputs_(buffer) && regions_(buffer) == nullptr &&
         (writers_(buffer).empty() || statements_(writers_(buffer).back()) < statements_(reader));
}

}  // namespace ppc::factors
