#pragma once
#include <boost/unordered/unordered_flat_map.hpp>

#include "compiler/factors/circuit.h"
#include "compiler/factors/decision_tree.h"

namespace ppc::factors {

/// The most joint states that one table may have.
inline constexpr double kMaxTableSize = 1 << 20;

/// The inclusive bounds of each element of the integer parameters.
struct Domains {
  std::span<const std::int64_t> lower;
  std::span<const std::int64_t> upper;

  [[nodiscard]] Variable size() const { return static_cast<Variable>(lower.size()); }
  [[nodiscard]] double count_states(Variable variable) const {
    return static_cast<double>(upper[variable]) - static_cast<double>(lower[variable]) + 1;
  }
};

/// The variables that a value depends on.
struct Scope {
  SmallVector<Variable, 4> variables;  ///< Increasing. Empty if the scope is too wide.
  double state_count = 1;

  [[nodiscard]] bool is_too_wide() const { return state_count > kMaxTableSize; }
};

/// Specializes the nodes of a circuit to each state of their scopes.
class Tabulator {
 public:
  using Table = DecisionTree<Scalar>;

  Tabulator(Circuit& circuit, Domains domains) : circuit_(circuit), domains_(domains) {}

  [[nodiscard]] Scope get_scope(Scalar value);
  /// Throws `TraceFailure` with `site` if the scope of `value` is too wide.
  void require_narrow_scope(Scalar value, std::int64_t site);
  /// The scope must not be too wide. The leaves depend on no state. The table is valid until the next call.
  [[nodiscard]] const Table& tabulate(Scalar value);
  /// Returns whether `condition` holds in all states, as far as interval arithmetic shows.
  [[nodiscard]] bool is_always_true(Scalar condition);

 private:
  [[nodiscard]] Table compute_table(NodeId node);
  [[nodiscard]] Table compare_variable(const Operator& comparison, std::span<const Scalar> operands);
  [[nodiscard]] ir::Range get_range(Scalar value) const;

  Circuit& circuit_;
  Domains domains_;
  boost::unordered_flat_map<NodeId, Scope> scopes_;
  boost::unordered_flat_map<NodeId, Table> tables_;
  boost::unordered_flat_map<NodeId, ir::Range> ranges_;
  Table constant_table_;
  std::int64_t cached_leaf_count_ = 0;
  std::int64_t max_cached_leaf_count_ = 1 << 16;
};

}  // namespace ppc::factors
