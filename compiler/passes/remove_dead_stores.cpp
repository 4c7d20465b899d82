#include "compiler/passes/remove_dead_stores.h"

#include <map>
#include <ranges>
#include <span>

#include "compiler/ir/affine.h"
#include "compiler/ir/dependence.h"

namespace ppc {
namespace {

using namespace ir;

/// `dead` holds the buffers that nothing reads after the block.
void remove_in_block(Block& block, std::vector<Value> dead) {
  std::ranges::copy_if(block, std::back_inserter(dead), &Inst::is_buffer);
  std::vector<Access> overwritten;
  const auto is_dead = [&](Value buffer) { return std::ranges::contains(dead, buffer); };
  for (Inst*& inst : std::views::reverse(block)) {
    if (inst->op == Op::Store || inst->op == Op::AddTo) {
      const auto is_same = [&](const Access& a) {
        return a.buffer == inst->operand(0) && a.index == inst->operand(1);
      };
      if (is_dead(inst->operand(0)) || std::ranges::any_of(overwritten, is_same)) {
        inst = nullptr;
      } else if (inst->op == Op::Store) {
        overwritten.push_back({Access::Kind::Write, inst->operand(0), inst->operand(1)});
      }
      continue;
    }
    if (inst->is_pure()) continue;

    std::vector<Value> dead_inside = inst->is_region() ? dead : std::vector<Value>();
    std::vector<Value> read;
    for (const Access& access : Effects(inst).accesses) {
      if (access.kind != Access::Kind::Read) continue;
      if (std::erase(dead, access.buffer) > 0) read.push_back(access.buffer);
      std::erase_if(overwritten, [&](const Access& later) { return may_conflict(access, later); });
    }
    if (inst->is_loop() && !read.empty()) {
      // A store is live across iterations only if another iteration may read it.
      const LoopInfo info(inst);
      for (Value buffer : read) {
        if (inst->op == Op::While || carries_dependence(info, info, buffer)) std::erase(dead_inside, buffer);
      }
    }
    if (inst->is_region()) {
      remove_in_block(inst->body, dead_inside);
      remove_in_block(inst->otherwise, dead_inside);
    }
  }
  std::erase(block, nullptr);
}

/// Tracks which elements of each buffer are definitely written before any read, and drops the fill if all
/// are.
class FillRemover {
 public:
  explicit FillRemover(const Function& function) : resized_(find_resized_buffers(function)) {}

  void scan(const Block& block) {
    for (Inst* inst : block) {
      if (inst->op == Op::Alloc) coverage_[inst].depth = regions_.size();
      // The stores of a loop complete only when it ends, so every read inside precedes them.
      if (inst->is_loop()) record_reads(inst);
      if (inst->op == Op::Store) record_store(inst->operand(0), inst->operand(1));
      if (!inst->is_region()) {
        record_reads(inst);
        continue;
      }
      regions_.push_back(inst);
      scan(inst->body);
      scan(inst->otherwise);
      regions_.pop_back();
    }
  }

 private:
  struct Coverage {
    std::map<std::int64_t, std::int64_t>
        intervals;          ///< Maps the first index of each written interval to one past its last.
    std::size_t depth = 0;  ///< The nesting depth of the allocation.
    bool read = false;
  };

  void record_reads(Inst* inst) {
    if (inst->is_pure()) return;
    for (const Access& access : Effects(inst).accesses)
      coverage_[access.buffer].read |= access.kind != Access::Kind::Write;
  }

  void record_store(Value buffer, Value index) {
    const auto size = get_constant_size(buffer);
    if (get_fill_value(buffer) == nullptr || !size || resized_(buffer) || coverage_(buffer).read) return;
    Coverage& coverage = coverage_[buffer];
    const auto nest = std::span(regions_).subspan(coverage.depth);
    if (!std::ranges::all_of(nest, [](Inst* r) { return r->op == Op::For && r->operand(0)->is_constant(); }))
      return;

    Affine affine(index);
    std::ranges::sort(affine.terms, {}, &Affine::Term::factor);
    std::int64_t length = 1;
    for (const auto& [value, factor] : affine.terms) {
      if (factor != length || !std::ranges::contains(nest, value)) return;
      length *= value->operand(0)->integer;
    }
    coverage.intervals[affine.constant] =
        std::max(coverage.intervals[affine.constant], affine.constant + length);
    std::int64_t covered = 0;
    for (const auto& [first, end] : coverage.intervals) {
      if (first <= covered) covered = std::max(covered, end);
    }
    if (covered >= *size) buffer->operands.pop_back();
  }

  InstSet resized_;
  InstMap<Coverage> coverage_;
  std::vector<Inst*> regions_;
};

}  // namespace

void remove_dead_stores(Function& function) {
  remove_in_block(function.body, {});
  FillRemover(function).scan(function.body);
}

}  // namespace ppc
