// Rolls a circuit back into loops. The nodes are partitioned into rows, and rows that differ only in their
// constants and in the addresses that they read share one loop, so the code does not grow with the data.
#pragma once
#include "compiler/factors/circuit.h"

namespace ppc::factors {

/// What a circuit must compute, besides the nodes in `stored`.
struct Roots {
  struct Check {
    Scalar condition;
    abi::Status failure = abi::Status::Fatal;
    std::int64_t site = abi::kNoSite;
  };

  double constant = 0;                           ///< Added to the log density.
  std::vector<std::pair<NodeId, double>> terms;  ///< Added to the log density, with their coefficients.
  std::vector<Check> checks;
  std::vector<NodeId> stored;  ///< Materialized nodes that code after the circuit reads.
};

/// One instruction of a row.
struct Step {
  enum class Kind : std::uint8_t {
    Constant,  ///< Takes a column of constants.
    Input,     ///< Takes a column of indices into `function.source`.
    Load,      ///< Takes a column of nodes that other rows store.
    Compute,   ///< A Polynomial takes a column for each ratio. A Call takes one for each argument, and then
               ///< one with its own node.
    Store,     ///< (value): takes a column of nodes.
    AddTerm,   ///< (value, coefficient)
    Check,     ///< (condition)
  };

  Kind kind = Kind::Compute;
  Operator function;
  SmallVector<std::int32_t, 3> operands;  ///< Indices of earlier steps.
  std::int32_t column_count = 0;
  abi::Status failure = abi::Status::Ok;
  std::int64_t site = abi::kNoSite;

  bool operator==(const Step&) const = default;
};

using Shape = std::vector<Step>;

struct Row {
  std::int32_t shape = 0;
  std::int32_t level = 0;  ///< Greater than that of each row whose node it loads.
  NodeId stored = kNoNode;
  std::size_t first_column = 0;
};

struct Schedule {
  /// A loop over rows. They have one shape and are independent, unless the loop is a recurrence.
  using Loop = std::vector<Row>;

  std::vector<Shape> shapes;
  std::vector<Loop> loops;      ///< In the order of execution.
  std::vector<Scalar> columns;  ///< For each row, the values that its steps take, in order.
  double estimated_time = std::numeric_limits<double>::infinity();  ///< To compile and to run it.
};

/// Larger rows need fewer loads but have more shapes. Returns the partition with the least estimated time to
/// compile the code and run it `call_count` times.
[[nodiscard]] Schedule schedule_circuit(const Circuit& circuit, const Roots& roots, double call_count);

}  // namespace ppc::factors
