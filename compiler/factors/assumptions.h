// The conditions that speculative code checks, instead of handling the cases in which they fail.
#pragma once
#include "compiler/factors/circuit.h"

namespace ppc::factors {

class Assumptions {
 public:
  explicit Assumptions(Circuit& circuit) : circuit_(circuit) {}

  /// Records `condition`, which matters only if `subject` is computed. A constant `subject` always is.
  void add(Scalar condition, Scalar subject = {}) { entries_.emplace_back(condition, subject.node); }

  /// Returns conditions that together imply `condition`. That a linear combination is finite follows from
  /// bounds on its terms, which many rows share. Omits bounds that it has returned before.
  [[nodiscard]] Scalars strengthen(Scalar condition);

  /// Returns the conditions that matter to the subgraphs of `roots`.
  [[nodiscard]] std::vector<Scalar> select(std::span<const NodeId> roots) const;

 private:
  Circuit& circuit_;
  std::vector<std::pair<Scalar, NodeId>> entries_;
  boost::unordered_flat_set<NodeId> bounded_;
};

}  // namespace ppc::factors
