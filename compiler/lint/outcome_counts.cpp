#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "compiler/factors/factor_graph.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/lint/linter.h"

namespace ppc::lint {
namespace {

using namespace ast;
using namespace tree;

/// Checks one variable of the data, given the densities that have a part of it as their variate. The syntax
/// settles the usual cases, which spares them the cost of the factor graph.
class OutcomeCounter {
 public:
  OutcomeCounter(Linter& linter, const Variable& outcome, std::span<const Density* const> densities)
      : linter_(linter), outcome_(outcome), densities_(densities) {}

  void check() {
    if (std::ranges::any_of(densities_, std::bind_front(&OutcomeCounter::check_invariant_loops, this)))
      return;
    if (densities_.size() == 1 && covers_outcome(*densities_.front())) return;
    bool has_data_indices = false;
    bool has_conditions = false;
    for (const Density* density : densities_) {
      std::vector<Input> selectors = get_control_inputs(density->controls);
      has_conditions |= !std::ranges::all_of(density->controls, is_plain_loop);
      selectors.push_back({&density->get_variate(), Use::Value});
      for (const Input selector : selectors) {
        // The factor graph has both sides of a branch on parameters.
        if (linter_.dataflow.depends_on_parameters(*selector.expr)) return;
        selectors_.merge(linter_.find_sources(*selector.expr));
      }
      has_data_indices |= has_container_index(density->get_variate());
    }
    const auto is_other_container = [&](const Variable* v) {
      return v != &outcome_ && v->origin == Origin::Data && !v->type.is_scalar();
    };
    const bool should_be_whole =
        !has_conditions && !has_data_indices && !is_read_by_element() &&
        (outcome_.origin != Origin::Data || std::ranges::none_of(selectors_, is_other_container));
    if (densities_.size() > 1 || has_data_indices || should_be_whole) count_elements(should_be_whole);
  }

 private:
  /// Returns whether `control` is a `for` loop that runs all its iterations in full.
  static bool is_plain_loop(const Stmt* control) {
    return frontend::is<For>(*control) && get_control_inputs(Controls{control}).size() == 2;
  }

  [[nodiscard]] bool has_container_index(const Expr& expr, Use root_use = Use::Value) const {
    bool found = false;
    linter_.dataflow.trace({&expr, root_use}, [&](const Expr& part, Use use, const Definition*) {
      found |= use == Use::Selector && get_variable(part) != nullptr && !part.type.is_scalar();
      return get_variable(part) != &outcome_;
    });
    return found;
  }

  /// Warns, and returns true, if a loop around `density` repeats it with the same variate.
  bool check_invariant_loops(const Density* density) {
    const Expr& variate = density->get_variate();
    const VariableSet sources = linter_.find_sources(variate);
    for (const Stmt* control :
         density->controls | std::views::reverse | std::views::take_while(is_plain_loop)) {
      const auto& loop = std::get<For>(control->node);
      const std::optional<double> first = linter_.evaluate_constant(*loop.first);
      const std::optional<double> last = linter_.evaluate_constant(*loop.last);
      const auto is_assigned_in_loop = [&](const Variable* source) {
        return std::ranges::any_of(linter_.dataflow.get_definitions(*source),
                                   [&](const Definition& definition) {
                                     return std::holds_alternative<Assignment>(definition.statement->node) &&
                                            std::ranges::contains(definition.controls, control);
                                   });
      };
      // A count from the data, as in `1:weight[n]`, repeats an observation on purpose.
      if (sources.contains(loop.variable.get()) || std::ranges::any_of(sources, is_assigned_in_loop) ||
          has_container_index(*loop.last, Use::Selector) || (first && last && *last <= *first)) {
        continue;
      }
      const std::string& index = loop.variable->name;
      linter_.warn(
          variate.span,
          fmt::format("`{}` is counted {}, since it is the same in every iteration of the loop over `{}`",
                      variate.span.text(),
                      first && last ? fmt::format("{} times", *last - *first + 1) : "many times", index),
          fmt::format("move the statement out of the loop, or index `{}` by `{}`", outcome_.name, index));
      return true;
    }
    return false;
  }

  /// Returns whether the variate is the whole outcome, or is indexed only by loops over its declared sizes.
  [[nodiscard]] bool covers_outcome(const Density& density) const {
    const Expr* view = &density.get_variate();
    while (frontend::children(*view).size() == 1) view = frontend::children(*view).front();
    if (get_variable(*view) != nullptr) return true;
    const auto* indexed = std::get_if<Indexed>(&view->node);
    if (indexed == nullptr || get_variable(*indexed->base) == nullptr) return false;
    const SizedType& type = *find_declaration(linter_.program, outcome_)->type;
    for (const auto& [axis, index] : std::views::enumerate(indexed->indices)) {
      const auto inner_axis = std::min(axis - std::ssize(type.array_sizes), std::ssize(type.sizes) - 1);
      const Expr& size =
          axis < std::ssize(type.array_sizes) ? *type.array_sizes[axis] : *type.sizes[inner_axis];
      const auto spans_axis = [&](const Stmt* control) {
        const auto* loop = std::get_if<For>(&control->node);
        return loop != nullptr && index.kind == Index::Kind::Single &&
               get_variable(*index.first) == loop->variable.get() &&
               linter_.evaluate_constant(*loop->first) == 1.0 && are_equal(*loop->last, size);
      };
      if ((index.first || index.last) && std::ranges::none_of(density.controls, spans_axis)) return false;
    }
    return true;
  }

  /// Returns whether elements may serve another purpose, as initial values or as a test set.
  [[nodiscard]] bool is_read_by_element() const {
    std::unordered_set<const Expr*> variates;
    for (const Density* density : densities_) variates.insert(&density->get_variate());
    bool found = false;
    const auto search = [&](const Stmt& statement, const Controls&) {
      for (const Input input : get_inputs(statement)) {
        for_each_use(input, [&](const Expr& expr, Use use) {
          if (use == Use::Shape || variates.contains(&expr)) return false;
          found |= get_variable(expr) == &outcome_;
          return match_builtin_call(expr, {"mean", "sd", "variance", "min", "max"}) == nullptr;
        });
      }
    };
    linter_.for_each_model_statement(search);
    const auto is_setting = [&](const Variable* selector) {
      const auto is_sized_by_selector = [&](const Stmt& declaration) {
        return find_expression(declaration,
                               [&](const Expr& expr) { return get_variable(expr) == selector; }) != nullptr;
      };
      return selector != &outcome_ && selector->origin == Origin::Data &&
             std::ranges::none_of(linter_.program.data.statements, is_sized_by_selector) &&
             std::ranges::none_of(linter_.program.parameters.statements, is_sized_by_selector);
    };
    if (outcome_.origin == Origin::Data) for_each_statement(linter_.program.transformed_data, search);
    if (std::ranges::any_of(selectors_, is_setting))
      for_each_statement(linter_.program.generated_quantities, search);
    return found;
  }

  void count_elements(bool should_be_whole) {
    const std::optional<std::int64_t> size = linter_.count_elements(outcome_);
    const factors::FactorGraph* graph = size > 0 ? linter_.data.get_factor_graph() : nullptr;
    if (graph == nullptr) return;
    const auto counts = graph->count_variates(outcome_.name);
    if (counts.empty()) return;
    const SourceSpan& span = densities_.back()->get_variate().span;
    const auto& [indices, max_count] =
        *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    if (max_count > 1) {
      const auto subscripts = indices | std::views::transform([](std::int64_t index) { return index + 1; });
      linter_.warn(
          span,
          fmt::format("`{}{}` is counted {} times as an observation", outcome_.name,
                      indices.empty() ? "" : fmt::format("[{}]", fmt::join(subscripts, ", ")), max_count),
          "check the indices left of `~`, and that only one statement scores each element");
    } else if (should_be_whole && std::ssize(counts) < size) {
      linter_.warn(
          span,
          fmt::format("only {} of the {} elements of `{}` are scored", counts.size(), *size, outcome_.name),
          "check the bounds of the loop or the range");
    }
  }

  Linter& linter_;
  const Variable& outcome_;
  std::span<const Density* const> densities_;
  VariableSet selectors_;  ///< What decides which elements are scored.
};

}  // namespace

void check_outcome_counts(Linter& linter) {
  std::map<const Variable*, std::vector<const Density*>> outcomes;
  for (const Density& density : linter.densities)
    outcomes[get_viewed_variable(density.get_variate())].push_back(&density);
  // A formula may score other elements, as a censoring term does.
  for (const Block* block : {&linter.program.data, &linter.program.transformed_data}) {
    for (const Declaration* declaration : lower::declarations(*block)) {
      const Variable& outcome = *declaration->variable;
      if (outcomes.contains(&outcome) && !linter.formula_sources.contains(&outcome) &&
          outcome.type.base != Base::Tuple)
        OutcomeCounter(linter, outcome, outcomes.at(&outcome)).check();
    }
  }
}

}  // namespace ppc::lint
