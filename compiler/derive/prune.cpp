#include "compiler/derive/prune.h"

#include <algorithm>

#include "compiler/frontend/syntax_tree.h"
#include "compiler/tree/dataflow.h"

namespace ppc::derive {
namespace {

using namespace ast;
using namespace tree;
using frontend::is;

void remove_statement_if(Stmt& statement, const std::function<bool(Stmt&)>& predicate) {
  if (predicate(statement)) statement.node = Block{};
  for (const Stmt* inner : get_substatements(statement))
    remove_statement_if(const_cast<Stmt&>(*inner), predicate);
}

/// The statements of a block that its effects need, and the variables whose values they read.
class Liveness {
 public:
  Liveness(const Block& block, TargetCalls target_calls) {
    for_each_statement(block, [&](const Stmt& statement, const Controls& controls) {
      controls_[&statement] = controls;
      const auto* declaration = std::get_if<Declaration>(&statement.node);
      if (declaration != nullptr) declarations_[declaration->variable.get()] = &statement;
      if (is<Break>(statement) || is<Continue>(statement))
        jumps_[*std::find_if(controls.rbegin(), controls.rend(), [](auto* c) { return is_loop(*c); })]
            .push_back(&statement);
      const auto calls_lp = [](const Expr& expr) { return match_suffix(expr, {"_lp"}) != nullptr; };
      bool has_effect = target_calls == TargetCalls::Keep && find_expression(statement, calls_lp) != nullptr;
      if (has_effect && declaration != nullptr) read_variables_.insert(declaration->variable.get());
      for (const Variable* variable : get_assigned_variables(statement)) {
        assignments_[variable].push_back(&statement);
        has_effect |= !declarations_.contains(variable);
      }
      if (has_effect || is<Tilde>(statement) || is<Increment>(statement) || is<Message>(statement) ||
          is<CallStatement>(statement)) {
        pending_.push_back(&statement);
      }
    });
    for (const Variable* variable : read_variables_) pending_.append_range(assignments_[variable]);
    while (!pending_.empty()) {
      const Stmt& statement = *pending_.back();
      pending_.pop_back();
      if (live_statements_.insert(&statement).second) mark_inputs(statement);
    }
  }

  [[nodiscard]] bool is_live(const Stmt& statement) const { return live_statements_.contains(&statement); }
  [[nodiscard]] bool is_read(const Variable& variable) const { return read_variables_.contains(&variable); }

 private:
  void mark_inputs(const Stmt& statement) {
    pending_.append_range(controls_[&statement]);
    pending_.append_range(jumps_[&statement]);
    const auto* declaration = std::get_if<Declaration>(&statement.node);
    const Expr* unread_value =
        declaration != nullptr && !is_read(*declaration->variable) ? declaration->initial.get() : nullptr;
    for (const Input input : get_inputs(statement)) {
      if (input.expr == unread_value) continue;
      for_each_use(input, [&](const Expr& expr, Use use) {
        const auto found = declarations_.find(get_variable(expr));
        if (found == declarations_.end()) return true;
        if (use != Use::Shape && read_variables_.insert(found->first).second) {
          live_statements_.erase(found->second);  // Its initial value is now needed too.
          pending_.append_range(assignments_[found->first]);
        }
        pending_.push_back(found->second);
        return true;
      });
    }
  }

  std::unordered_map<const Stmt*, Controls> controls_;
  std::unordered_map<const Stmt*, std::vector<const Stmt*>> jumps_;
  std::unordered_map<const Variable*, const Stmt*> declarations_;
  std::unordered_map<const Variable*, std::vector<const Stmt*>> assignments_;
  std::vector<const Stmt*> pending_;
  std::unordered_set<const Stmt*> live_statements_;
  VariableSet read_variables_;
};

}  // namespace

void remove_statements_if(Block& block, const std::function<bool(Stmt&)>& predicate) {
  for (Stmt& statement : block.statements) remove_statement_if(statement, predicate);
}

void remove_unused_statements(Block& block, TargetCalls target_calls) {
  const Liveness liveness(block, target_calls);
  remove_statements_if(block, [&](Stmt& statement) {
    auto* declaration = std::get_if<Declaration>(&statement.node);
    if (declaration != nullptr && !liveness.is_read(*declaration->variable)) declaration->initial.reset();
    return !is<Block>(statement) && !liveness.is_live(statement);
  });
}

}  // namespace ppc::derive
