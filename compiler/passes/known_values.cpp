#include "compiler/passes/known_values.h"

#include "compiler/ir/dependence.h"

namespace ppc {
namespace {

/// Bounds the cost of recording a store in a long basic block.
constexpr std::size_t kMaxElements = 48;

}  // namespace

using namespace ir;

std::size_t KnownValues::Hash::operator()(const Inst* inst) const {
  auto hash = static_cast<std::size_t>(inst->op);
  for (Value operand : inst->operands) hash = hash * 1000003 + operand->number;
  return hash;
}

bool KnownValues::Equal::operator()(const Inst* a, const Inst* b) const {
  return a->op == b->op && a->operands == b->operands && a->primitive == b->primitive;
}

void KnownValues::enter_block() { scopes_.push_back({.id = ++scope_count_}); }

void KnownValues::leave_block() {
  Scope& scope = scopes_.back();
  for (Inst* inst : scope.computed) computed_.erase(inst);
  for (Value condition : scope.conditions) truths_[condition].reset();
  for (auto& [buffer, contents] : scope.contents) contents_[buffer] = std::move(contents);
  scopes_.pop_back();
}

Value KnownValues::intern(Inst* inst) {
  const auto [existing, is_new] = computed_.insert(inst);
  if (is_new) scopes_.back().computed.push_back(inst);
  (*existing)->tolerance = std::min((*existing)->tolerance, inst->tolerance);
  return *existing;
}

void KnownValues::assume(Value condition, bool holds) {
  if (condition->is_constant() || truths_(condition)) return;
  truths_[condition] = holds;
  scopes_.back().conditions.push_back(condition);
  if (condition->op == Op::Not) assume(condition->operand(0), !holds);
  if (condition->op != (holds ? Op::And : Op::Or)) return;
  for (Value part : condition->operands) assume(part, holds);
}

Value KnownValues::get_element(Value buffer, Value index) const {
  const Contents& contents = contents_(buffer);
  for (const auto& [listed, value] : contents.elements) {
    if (listed == index) return value;
  }
  const auto may_be_listed = [&](const auto& entry) { return may_be_equal(entry.first, index); };
  return contents.default_value == nullptr || std::ranges::any_of(contents.elements, may_be_listed)
             ? nullptr
             : contents.default_value;
}

KnownValues::Contents& KnownValues::get_mutable_contents(Value buffer) {
  Contents& contents = contents_[buffer];
  Scope& scope = scopes_.back();
  if (contents.saved_in_scope != scope.id) scope.contents.emplace_back(buffer, contents);
  contents.saved_in_scope = scope.id;
  return contents;
}

void KnownValues::record_fill(Value buffer, Value value) {
  get_mutable_contents(buffer).default_value = value;
}

void KnownValues::record_load(Value buffer, Value index, Value value) {
  Contents& contents = get_mutable_contents(buffer);
  std::erase_if(contents.elements, [&](const auto& entry) { return entry.first == index; });
  if (contents.elements.size() == kMaxElements) {
    contents.elements.erase(contents.elements.begin());
    contents.default_value = nullptr;
  }
  contents.elements.emplace_back(index, value);
}

void KnownValues::record_store(Value buffer, Value index, Value value) {
  for (auto& [listed, known] : get_mutable_contents(buffer).elements) {
    if (known != nullptr && may_be_equal(listed, index)) known = nullptr;
  }
  record_load(buffer, index, value);
}

void KnownValues::invalidate(Value buffer) {
  Contents& contents = get_mutable_contents(buffer);
  contents.elements.clear();
  contents.default_value = nullptr;
}

}  // namespace ppc
