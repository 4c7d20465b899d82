#pragma once
#include "compiler/analysis/taylor_model.h"

namespace ppc::analysis {

/// Changes of variable that replace the innovations of linear recurrences by their states. For
/// `h[t] = phi * h[t - 1] + sigma * z[t]`, the density is dense in `z` and sparse in `h`.
class RecurrenceTable {
 public:
  /// `innovation` equals the sum of `terms`. The first of them has the state, and none has an earlier
  /// innovation.
  struct Substitution {
    Variable innovation;
    Terms terms;
  };

  explicit RecurrenceTable(std::size_t dimension) : dimension_(dimension) {}

  /// Starts a trace. Every trace must find the same recurrences.
  void begin_trace();
  /// Records that the instruction with the lineage bit `writer` stores `value`. If `is_recurrent`, and
  /// `value` has a variable that is new to that instruction, replaces `value` by a state.
  void record_write(TaylorModel& value, std::uint64_t writer, bool is_recurrent, TaylorAlgebra& algebra,
                    ExpressionGraph& graph);

  /// Returns `terms` with every innovation so far replaced by states.
  [[nodiscard]] Terms substitute_states(std::span<const Term> terms, ExpressionGraph& graph) const;
  /// The state of the substitution k is the variable `dimension` + k.
  [[nodiscard]] std::span<const Substitution> get_substitutions() const { return substitutions_; }

 private:
  struct VariableInfo {
    std::uint64_t writers = 0;  ///< The instructions that have stored a value with this variable.
    int substitution = -1;      ///< The index of the one that replaces it.
  };

  void expand_term(const Term& term, int depth, ExpressionGraph& graph, Terms& output) const;
  /// Returns null if no term can be solved for its variable.
  [[nodiscard]] const Term* select_innovation(const Terms& terms, std::uint64_t writer) const;

  std::size_t dimension_;
  std::vector<VariableInfo> variables_;
  std::vector<Substitution> substitutions_;
  int trace_count_ = 0;
};

}  // namespace ppc::analysis
