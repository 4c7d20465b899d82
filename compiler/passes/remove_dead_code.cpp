#include "compiler/passes/remove_dead_code.h"

#include <utility>

#include "compiler/ir/effects.h"

namespace ppc {
namespace {

using namespace ir;

class Liveness {
 public:
  explicit Liveness(const Function& function) {
    collect(function.body, nullptr);
    while (!worklist_.empty()) {
      Inst* inst = worklist_.back();
      worklist_.pop_back();
      if (Inst* region = parent_(inst)) mark_live(region);
      for (Value operand : inst->operands) mark_live(operand);
      for_each_access(inst, [&](const Access& access) {
        if (access.kind != Access::Kind::Read) return;
        for (Inst* writer : std::exchange(writers_[access.buffer], {})) mark_live(writer);
      });
    }
  }

  [[nodiscard]] bool is_live(const Inst* inst) const { return live_(inst); }

 private:
  void collect(const Block& block, Inst* region) {
    for (Inst* inst : block) {
      parent_[inst] = region;
      if (can_fail(*inst) || is_observable(*inst) || inst->op == Op::While) mark_live(inst);
      for_each_access(inst, [&](const Access& access) {
        if (access.kind == Access::Kind::Read) return;
        if (access.buffer->is_leaf()) {
          mark_live(inst);
        } else {
          writers_[access.buffer].push_back(inst);
        }
      });
      collect(inst->body, inst);
      collect(inst->otherwise, inst);
    }
  }

  void mark_live(Inst* inst) {
    if (!std::exchange(live_[inst], true)) worklist_.push_back(inst);
  }

  InstSet live_;
  InstMap<Inst*> parent_;
  InstMap<std::vector<Inst*>> writers_;
  std::vector<Inst*> worklist_;
};

}  // namespace

void remove_dead_code(Function& function) {
  const Liveness liveness(function);
  walk_blocks(function.body, [&](Block& block) {
    std::erase_if(block, [&](Inst* inst) { return !liveness.is_live(inst); });
  });
}

}  // namespace ppc
