#include "compiler/tree/dataflow.h"

#include <set>

#include "compiler/frontend/syntax_tree.h"

namespace ppc::tree {

using namespace ast;

std::vector<Input> get_control_inputs(std::span<const Stmt* const> controls) {
  std::vector<Input> inputs;
  for (const Stmt* control : controls) {
    for (const Input input : get_inputs(*control))
      inputs.push_back({input.expr, frontend::is<ForEach>(*control) ? Use::Shape : Use::Selector});
    if (!is_loop(*control)) continue;
    for_each_statement(*get_substatements(*control).front(), [&](const Stmt& inner, const Controls& guards) {
      const bool is_jump = frontend::is<Break>(inner) || frontend::is<Continue>(inner);
      if (is_jump && !share_loop(guards, guards)) inputs.append_range(get_control_inputs(guards));
    });
  }
  return inputs;
}

const Expr* find_read(Input input, const VariableSet& variables) {
  const Expr* found = nullptr;
  for_each_use(input, [&](const Expr& expr, Use use) {
    if (found == nullptr && use != Use::Shape && variables.contains(get_variable(expr))) found = &expr;
    return found == nullptr;
  });
  return found;
}

Dataflow::Dataflow(std::initializer_list<const Block*> blocks) {
  VariableSet parameters;
  std::unordered_map<const Variable*, std::size_t> declaration_depths;
  std::unordered_map<const Stmt*, std::vector<Input>> control_inputs;
  const auto add_statement = [&](const Stmt& statement, const Controls& controls) {
    const auto define = [&](const Variable& variable, std::vector<Input> inputs) {
      for (const Input input : inputs) {
        for_each_use(input, [&](const Expr& expr, Use use) {
          if (use != Use::Shape && get_variable(expr) != nullptr)
            readers_[get_variable(expr)].insert(&variable);
          if (match_builtin_call(expr, {"target"}) != nullptr) parameters.insert(&variable);
          return true;
        });
      }
      definitions_[&variable].push_back({&variable, &statement, controls, std::move(inputs)});
    };
    if (frontend::is<If>(statement) || is_loop(statement))
      control_inputs[&statement] = get_control_inputs(Controls{&statement});
    if (const auto* loop = std::get_if<For>(&statement.node)) define(*loop->variable, get_inputs(statement));
    if (const auto* loop = std::get_if<ForEach>(&statement.node))
      define(*loop->variable, get_inputs(statement));
    if (const auto* declaration = std::get_if<Declaration>(&statement.node)) {
      const Variable& variable = *declaration->variable;
      declaration_depths[&variable] = controls.size();
      if (variable.origin == Origin::Parameter || variable.origin == Origin::TransformedParameter)
        parameters.insert(&variable);
      if (declaration->initial) define(variable, {{declaration->initial.get(), Use::Value}});
    }
    for (const Variable* variable : get_assigned_variables(statement)) {
      std::vector<Input> inputs = get_inputs(statement);
      for (const Stmt* control : std::span(controls).subspan(declaration_depths[variable]))
        inputs.append_range(control_inputs[control]);
      define(*variable, std::move(inputs));
    }
  };
  for (const Block* block : blocks) for_each_statement(*block, add_statement);
  parameter_dependents_ = find_dependents(std::move(parameters));
}

bool Dataflow::depends_on_parameters(const Expr& expr) const {
  const auto reads_target = [](const Expr& part) { return match_builtin_call(part, {"target"}) != nullptr; };
  return find_read({&expr, Use::Value}, parameter_dependents_) != nullptr ||
         find_expression(expr, reads_target) != nullptr;
}

VariableSet Dataflow::find_dependents(VariableSet variables) const {
  std::vector<const Variable*> pending(variables.begin(), variables.end());
  while (!pending.empty()) {
    const auto found = readers_.find(pending.back());
    pending.pop_back();
    if (found == readers_.end()) continue;
    for (const Variable* reader : found->second) {
      if (variables.insert(reader).second) pending.push_back(reader);
    }
  }
  return variables;
}

std::span<const Definition> Dataflow::get_definitions(const Variable& variable) const {
  const auto found = definitions_.find(&variable);
  return found == definitions_.end() ? std::span<const Definition>() : found->second;
}

void Dataflow::trace(Input input, const Visitor& visit) const {
  std::set<std::pair<const Variable*, Use>> visited;
  std::vector<std::pair<Input, const Definition*>> queue{{input, nullptr}};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const auto [current, owner] = queue[next];
    for_each_use(current, [&](const Expr& expr, Use use) {
      if (!visit(expr, use, owner)) return false;
      const Variable* variable = get_variable(expr);
      if (variable == nullptr || use == Use::Shape || !visited.emplace(variable, use).second) return true;
      for (const Definition& definition : get_definitions(*variable)) {
        for (const Input inner : definition.inputs)
          queue.emplace_back(Input{inner.expr, inner.use == Use::Value ? use : inner.use}, &definition);
      }
      return true;
    });
  }
}

}  // namespace ppc::tree
