#include "compiler/passes/fuse_loops.h"

#include "compiler/ir/dependence.h"

namespace ppc {
namespace {

using namespace ir;

bool must_keep_order(const Effects& first, const Effects& second) {
  return (first.can_fail && second.observable) || may_conflict(first, second);
}

/// Fusing with a loop that has a call or a `while` would prevent vectorisation of the other loop.
bool is_vectorizable(const LoopInfo& info) {
  return is_parallel(info) &&
         !contains(info.loop->body, [](Inst* inst) { return inst->op == Op::Call || inst->op == Op::While; });
}

bool try_fuse(Inst* producer, Inst* consumer) {
  if (consumer->op != Op::For || consumer->operand(0) != producer->operand(0)) return false;
  const LoopInfo first(producer);
  const LoopInfo second(consumer);
  if (!is_vectorizable(first) || !is_vectorizable(second) || carries_dependence(first, second)) return false;
  InstMap<Value> index;
  index[producer] = consumer;
  substitute(producer->body, index);
  consumer->body.insert_range(consumer->body.begin(), producer->body);
  return true;
}

void fuse_in_block(Block& block) {
  if (std::ranges::count(block, Op::For, &Inst::op) > 1) {
    std::vector<Effects> effects(block.begin(), block.end());
    for (std::size_t k = 0; k < block.size(); ++k) {
      if (block[k]->op != Op::For || effects[k].observable) continue;
      std::size_t next = k + 1;
      while (next < block.size() && !must_keep_order(effects[k], effects[next])) ++next;
      if (next == block.size() || !try_fuse(block[k], block[next])) continue;
      block[k] = nullptr;
      effects[next] = Effects(block[next]);
    }
    std::erase(block, nullptr);
  }
  for (Inst* inst : block) {
    fuse_in_block(inst->body);
    fuse_in_block(inst->otherwise);
  }
}

}  // namespace

void fuse_loops(Function& function) { fuse_in_block(function.body); }

}  // namespace ppc
