#include "compiler/analysis/recurrences.h"

#include <algorithm>

namespace ppc::analysis {

void RecurrenceTable::begin_trace() {
  variables_.assign(dimension_, {});
  ++trace_count_;
}

void RecurrenceTable::expand_term(const Term& term, int depth, ExpressionGraph& graph, Terms& output) const {
  constexpr int kMaxDepth = 6;
  if (term.variable == kNoVariable || variables_[term.variable].substitution < 0)
    return output.push_back(term);
  if (depth == kMaxDepth) throw AnalysisFailure();
  for (const Term& part : substitutions_[variables_[term.variable].substitution].terms) {
    expand_term(
        {part.variable, graph.add_product(term.factor, part.factor), term.coefficient * part.coefficient},
        depth + 1, graph, output);
  }
}

Terms RecurrenceTable::substitute_states(std::span<const Term> terms, ExpressionGraph& graph) const {
  Terms output;
  for (const Term& term : terms) expand_term(term, 0, graph, output);
  normalize_terms(output);
  return output;
}

const Term* RecurrenceTable::select_innovation(const Terms& terms, std::uint64_t writer) const {
  const Term* best = nullptr;
  for (const Term& term : terms) {
    if (term.variable == kNoVariable || (variables_[term.variable].writers & writer) != 0) continue;
    if (std::ranges::count(terms, term.variable, &Term::variable) > 1) continue;
    // The terms are sorted, so this prefers the last coordinate, and then the last state.
    if (best == nullptr || term.variable < dimension_ || best->variable >= dimension_) best = &term;
  }
  return best;
}

void RecurrenceTable::record_write(TaylorModel& value, std::uint64_t writer, bool is_recurrent,
                                   TaylorAlgebra& algebra, ExpressionGraph& graph) {
  constexpr std::size_t kMaxTermCount = 400;
  const auto mark_variables = [&](const Terms& terms) {
    for (const Term& term : terms) {
      if (term.variable != kNoVariable) variables_[term.variable].writers |= writer;
    }
  };
  FormPointer form = algebra.create_form(value);
  form->lineage |= writer;
  value = {.value = value.value, .base = form};
  if (!is_recurrent || form->terms.size() > kMaxTermCount) return mark_variables(form->terms);

  const Terms terms = substitute_states(form->terms, graph);
  const Term* innovation = select_innovation(terms, writer);
  mark_variables(terms);
  if (innovation == nullptr) return;

  const auto state = static_cast<Variable>(variables_.size());
  const std::size_t index = state - dimension_;
  if (trace_count_ == 1) {
    const Node inverse = graph.add_reciprocal(innovation->factor);
    Terms solution{{state, inverse, 1 / innovation->coefficient}};
    for (const Term& term : terms) {
      if (&term == innovation) continue;
      const Node factor = term.factor == innovation->factor ? kOne : graph.add_product(term.factor, inverse);
      solution.push_back({term.variable, factor, -term.coefficient / innovation->coefficient});
    }
    substitutions_.push_back({innovation->variable, std::move(solution)});
  } else if (index >= substitutions_.size() || substitutions_[index].innovation != innovation->variable) {
    throw AnalysisFailure();
  }
  variables_[innovation->variable].substitution = static_cast<int>(index);
  variables_.push_back({.writers = writer});
  form->terms = {{state, kOne, 1}};
}

}  // namespace ppc::analysis
