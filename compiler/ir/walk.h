// Traversal of the IR, and side tables indexed by instruction.
#pragma once
#include <algorithm>
#include <utility>
#include <vector>

#include "compiler/ir/ir.h"

namespace ppc::ir {

/// Calls `visit` on every instruction of the block and of its regions, in program order.
template <class Visit>
void walk(const Block& block, Visit&& visit) {
  for (Inst* inst : block) {
    visit(inst);
    if (inst->is_region()) {
      walk(inst->body, visit);
      walk(inst->otherwise, visit);
    }
  }
}

/// Calls `visit` on the instruction and on everything inside it.
template <class Visit>
void walk(Inst* inst, Visit&& visit) {
  visit(inst);
  walk(inst->body, visit);
  walk(inst->otherwise, visit);
}

/// Calls `visit` on every block, inner ones first. It may change the block that it is given.
template <class Visit>
void walk_blocks(Block& block, Visit&& visit) {
  for (Inst* inst : block) {
    if (inst->is_region()) walk_blocks(inst->body, visit);
    if (inst->op == Op::If) walk_blocks(inst->otherwise, visit);
  }
  visit(block);
}

/// Empties every block, inner ones first, and calls `visit(inst, block)` on each former instruction to refill
/// it.
template <class Visit>
void rebuild_blocks(Block& root, Visit&& visit) {
  walk_blocks(root, [&](Block& block) {
    for (Inst* inst : std::exchange(block, {})) visit(inst, block);
  });
}

/// Whether the predicate holds for any instruction of the block or of its regions.
template <class Predicate>
bool contains(const Block& block, Predicate&& predicate) {
  return std::ranges::any_of(block, [&](Inst* inst) {
    return predicate(inst) || contains(inst->body, predicate) || contains(inst->otherwise, predicate);
  });
}

/// Whether the predicate holds for the instruction or for anything inside it.
template <class Predicate>
bool contains(Inst* inst, Predicate&& predicate) {
  return predicate(inst) || contains(inst->body, predicate) || contains(inst->otherwise, predicate);
}

/// A value for every instruction of one function, those made later included.
template <class T>
class InstMap {
 public:
  T& operator[](const Inst* inst) {
    if (inst->number >= std::ssize(entries_)) entries_.resize(2 * inst->number + 1);
    return entries_[inst->number].value;
  }
  const T& operator()(const Inst* inst) const {
    return inst->number < std::ssize(entries_) ? entries_[inst->number].value : absent_;
  }

 private:
  struct Entry {
    T value{};
  };
  std::vector<Entry> entries_;
  T absent_{};
};

using InstSet = InstMap<bool>;

/// Returns `region` and every instruction nested in it.
[[nodiscard]] inline InstSet collect_instructions(Inst* region) {
  InstSet inside;
  walk(region, [&](Inst* inst) { inside[inst] = true; });
  return inside;
}

/// Returns the number of uses of each instruction.
[[nodiscard]] inline InstMap<int> count_uses(const Function& function) {
  InstMap<int> uses;
  walk(function.body, [&](Inst* inst) {
    for (Value operand : inst->operands) ++uses[operand];
  });
  return uses;
}

/// Replaces each operand that has an entry in `replacements`.
inline void substitute(const Block& block, const InstMap<Value>& replacements) {
  walk(block, [&](Inst* inst) {
    for (Value& operand : inst->operands) {
      while (replacements(operand) != nullptr) operand = replacements(operand);
    }
  });
}

}  // namespace ppc::ir
