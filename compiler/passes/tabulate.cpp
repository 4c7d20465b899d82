#include "compiler/passes/tabulate.h"

#include "compiler/ir/cost.h"
#include "compiler/ir/dependence.h"
#include "compiler/ir/rewriter.h"

namespace ppc {
namespace {

using namespace ir;

/// Each entry must save at least this many evaluations.
constexpr double kMinReuse = 3;

class Tabulator {
 public:
  Tabulator(Function& function, Inst* loop, Block& before, const InstSet& resized)
      : b_(function, before), info_(loop), resized_(resized) {}

  void run() {
    analyze_block(info_.loop->body, estimate_trip_count(*info_.loop));
    if (groups_.empty()) return;
    InstMap<Value> entries;
    for (const auto& [key, values] : groups_) fill_tables(key, values, entries);
    rebuild_blocks(info_.loop->body, [&](Inst* inst, Block& block) {
      block.push_back(entries(inst) != nullptr ? entries(inst) : inst);
    });
    substitute(info_.loop->body, entries);
  }

 private:
  /// Returns the Int that determines `index`, without its constant offsets and strides.
  static Value get_index_key(Value index) {
    while ((index->op == Op::Add || index->op == Op::Mul) && index->operand(1)->is_constant())
      index = index->operand(0);
    return index;
  }

  void analyze_block(const Block& block, double run_count) {
    for (Inst* inst : block) {
      if (inst->op == Op::Load && inst->type == Type::Real) find_key_of_load(inst, run_count);
      if (inst->is_pure()) find_common_key(inst);
      if (key_(inst) == nullptr) {
        for (Value operand : inst->operands) request_table(operand);
      }
      const double inner = inst->is_loop() ? run_count * estimate_trip_count(*inst) : run_count;
      analyze_block(inst->body, inner);
      analyze_block(inst->otherwise, inner);
    }
  }

  void find_key_of_load(Inst* load, double run_count) {
    Value buffer = load->operand(0);
    if (info_.inside(buffer) || info_.effects.writes(buffer) || resized_(buffer) || !is_within_bounds(*load))
      return;
    Value key = get_index_key(load->operand(1));
    if (info_.inside(key) && key->range.lo >= 0 && (key->range.hi + 1) * kMinReuse <= run_count)
      key_[load] = key;
  }

  void find_common_key(Inst* inst) {
    Value key = nullptr;
    bool costly = inst->is_math_call();
    for (Value operand : inst->operands) {
      if (!info_.inside(operand)) continue;
      if (key_(operand) == nullptr || (key != nullptr && key != key_(operand))) return;
      key = key_(operand);
      costly |= costly_(operand);
    }
    key_[inst] = key;
    costly_[inst] = costly;
  }

  void request_table(Value value) {
    if (key_(value) == nullptr || !costly_(value) || std::exchange(is_requested_[value], true)) return;
    if (value->type != Type::Real) {
      for (Value operand : value->operands) request_table(operand);
      return;
    }
    auto group = std::ranges::find(groups_, key_(value), &Group::first);
    if (group == groups_.end()) group = groups_.insert(group, {key_(value), {}});
    group->second.push_back(value);
  }

  void copy_with_inputs(Value value, Value key, Rewriter& rewriter) {
    if (value == key || !info_.inside(value) || rewriter.mapped(value) != value) return;
    for (Value operand : value->operands) copy_with_inputs(operand, key, rewriter);
    rewriter.visit(*value);
  }

  void fill_tables(Value key, const std::vector<Value>& values, InstMap<Value>& entries) {
    Value first = b_.integer(static_cast<std::int64_t>(key->range.lo));
    Value end = b_.integer(static_cast<std::int64_t>(key->range.hi) + 1);
    for (Value value : values) {
      entries[value] = b_.function().create(Op::Load, Type::Real, {b_.alloc(Type::Real, end), key});
    }
    b_.loop(b_.sub(end, first), [&](Value i) {
      Rewriter rewriter(b_);
      rewriter.map(key, b_.add(i, first));
      for (Value value : values) {
        copy_with_inputs(value, key, rewriter);
        b_.store(entries(value)->operand(0), rewriter.mapped(key), rewriter.mapped(value));
      }
    });
  }

  using Group = std::pair<Value, std::vector<Value>>;

  Builder b_;
  LoopInfo info_;
  const InstSet& resized_;
  InstMap<Value> key_;
  InstSet costly_;
  InstSet is_requested_;
  std::vector<Group> groups_;
};

void tabulate_in_block(Function& function, Block& block, const InstSet& resized) {
  for (Inst* inst : std::exchange(block, {})) {
    if (inst->op == Op::For) Tabulator(function, inst, block, resized).run();
    tabulate_in_block(function, inst->body, resized);
    tabulate_in_block(function, inst->otherwise, resized);
    block.push_back(inst);
  }
}

}  // namespace

void tabulate(Function& function) {
  tabulate_in_block(function, function.body, find_resized_buffers(function));
}

}  // namespace ppc
