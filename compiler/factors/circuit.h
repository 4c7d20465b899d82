// The straight-line computation that a density performs for its data, as a graph in which equal
// subexpressions are one node.
#pragma once
#include <atomic>
#include <bit>
#include <boost/unordered/unordered_flat_set.hpp>
#include <span>
#include <vector>

#include "compiler/factors/small_vector.h"
#include "compiler/ir/ir.h"

namespace ppc::factors {

/// An index into a circuit. The operands of a node have lower indices than the node.
using NodeId = std::int32_t;
inline constexpr NodeId kNoNode = -1;

/// A constant or a node.
struct Scalar {
  std::int64_t bits = 0;  ///< The value of a constant.
  NodeId node = kNoNode;
  ir::Type type = ir::Type::Real;

  bool operator==(const Scalar&) const = default;
  [[nodiscard]] bool is_constant() const { return node == kNoNode; }
  [[nodiscard]] double get_real() const { return std::bit_cast<double>(bits); }
  /// Whether this is a constant equal to `value`. A Bool is 0 or 1.
  [[nodiscard]] bool equals(int value) const {
    return is_constant() && (type == ir::Type::Real ? get_real() == value : bits == value);
  }
};

using Scalars = SmallVector<Scalar, 8>;

[[nodiscard]] inline Scalar make_real(double value) { return {.bits = std::bit_cast<std::int64_t>(value)}; }
[[nodiscard]] inline Scalar make_int(std::int64_t value) { return {.bits = value, .type = ir::Type::Int}; }
[[nodiscard]] inline Scalar make_bool(bool value) { return {.bits = value ? 1 : 0, .type = ir::Type::Bool}; }

enum class NodeKind : std::uint8_t {
  Operation,   ///< The pure instruction `op`.
  Input,       ///< Element `index` of the buffer `source`, or its size if `index` is negative.
  State,       ///< The value of element `index` of the integer parameters.
  Switch,      ///< (selector, key, value, key, value, ...): the keys are increasing constants.
  Sum,         ///< (constant, coefficient, value, coefficient, value, ...)
  Maximum,     ///< (values...): it has no derivative.
  Polynomial,  ///< (x, a, b, ...): 1 + a x (1 + b x (...)), for constant ratios a, b, ...
  Call,        ///< (condition, arguments...): runs subroutine `index` if the condition holds.
  Result,      ///< (call): its result `index`, or zero if it did not run.
  Literal,     ///< The real with the bits `index`, as a constant that is never folded.
  Copy,        ///< (value)
};

/// What a node computes from its operands.
struct Operator {
  NodeKind kind = NodeKind::Operation;
  ir::Op op = ir::Op::Constant;
  ir::Type type = ir::Type::Real;
  std::int64_t index = 0;
  const abi::Primitive* primitive = nullptr;
  ir::Value source = nullptr;

  bool operator==(const Operator&) const = default;
};

/// An instruction of the density that cannot be unrolled, such as a solver or a loop whose length depends on
/// a real parameter. Its arguments are `scalars`, and then the size and the elements of each of `buffers`.
struct Subroutine {
  struct Buffer {
    ir::Value value = nullptr;
    std::int64_t capacity = 0;
    bool is_written = false;

    bool operator==(const Buffer&) const = default;
  };

  /// The results are whether a check rejected the arguments, the instruction's value, and then the elements
  /// of the written buffers.
  enum ResultIndex : std::int64_t { kIsRejected, kValue, kFirstElement };

  ir::Inst* inst = nullptr;
  std::vector<ir::Value> scalars;
  std::vector<Buffer> buffers;

  bool operator==(const Subroutine&) const = default;
  [[nodiscard]] std::int64_t count_results() const;
};

/// Thrown for a density that cannot be represented as a circuit.
struct TraceFailure {
  enum class Cause {
    CircuitTooLarge,
    TableTooLarge,
    UnknownSize,  ///< The size of a container is known only once a subroutine has run.
  };

  Cause cause = Cause::CircuitTooLarge;
  std::int64_t site = abi::kNoSite;
  std::vector<std::int32_t> variables;  ///< Those of the table, which the statement at `site` couples.
};

/// Folds constants as nodes are made. Unlike the IR, it takes a product with a constant zero to be zero.
class Circuit {
 public:
  static constexpr std::size_t kMaxOperandCount = 50'000'000;

  /// Making a node throws `Cancelled` once `cancel` is set, and `TraceFailure` beyond `kMaxOperandCount`.
  explicit Circuit(const std::atomic<bool>* cancel) : cancel_(cancel) {}
  Circuit(const Circuit&) = delete;
  Circuit& operator=(const Circuit&) = delete;

  Scalar create(const Operator& function, std::span<const Scalar> operands = {});
  Scalar apply(ir::Op op, std::initializer_list<Scalar> operands);
  /// Returns `constant` plus the dot product of `coefficients` and `values`.
  Scalar create_sum(double constant, std::vector<double> coefficients, std::vector<Scalar> values);
  Scalar create_maximum(std::vector<Scalar> values);
  /// Returns a node with that value, which generated code will store in memory.
  Scalar materialize(Scalar value);
  std::int64_t intern_subroutine(Subroutine subroutine);

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  [[nodiscard]] Scalar get_value(NodeId node) const { return {0, node, nodes_[node].function.type}; }
  [[nodiscard]] const Operator& get_operator(NodeId node) const { return nodes_[node].function; }
  /// The span is valid until the next node is made.
  [[nodiscard]] std::span<const Scalar> get_operands(NodeId node) const {
    return {operands_.data() + nodes_[node].first_operand, nodes_[node].operand_count};
  }
  [[nodiscard]] Scalar get_operand(Scalar value, std::size_t k) const { return get_operands(value.node)[k]; }
  [[nodiscard]] bool is_operation(Scalar value, ir::Op op) const {
    return !value.is_constant() && get_operator(value.node).op == op;
  }
  [[nodiscard]] bool depends_on_state(Scalar value) const {
    return !value.is_constant() && nodes_[value.node].depends_on_state;
  }
  [[nodiscard]] bool is_materialized(NodeId node) const { return nodes_[node].is_materialized; }
  [[nodiscard]] const Subroutine& get_subroutine(NodeId call) const {
    return subroutines_[get_operator(call).index];
  }

  void throw_if_cancelled() const;

 private:
  struct Node {
    Operator function;
    std::size_t hash = 0;
    std::uint32_t first_operand = 0;
    std::uint32_t operand_count = 0;
    bool depends_on_state = false;
    bool is_materialized = false;
  };
  struct NodeHash {
    const Circuit* circuit;
    std::size_t operator()(NodeId node) const { return circuit->nodes_[node].hash; }
  };
  struct NodeEqual {
    const Circuit* circuit;
    bool operator()(NodeId a, NodeId b) const;
  };

  Scalar intern(const Operator& function, std::span<const Scalar> operands);
  Scalar create_operation(const Operator& function, std::span<const Scalar> operands);
  Scalar create_derived(const Operator& function, std::span<const Scalar> operands);
  std::optional<Scalar> apply_identity(ir::Op op, std::span<const Scalar> operands);

  const std::atomic<bool>* cancel_;
  std::vector<Node> nodes_;
  std::vector<Scalar> operands_;
  std::vector<Subroutine> subroutines_;
  boost::unordered_flat_set<NodeId, NodeHash, NodeEqual> unique_nodes_{0, NodeHash{this}, NodeEqual{this}};
};

/// Calls `visit` once on each node of `root`'s subgraph for which `is_done` is false, operands first. `visit`
/// must make `is_done` true. It does not recurse, since a recurrence makes a deep graph.
void visit_operands_first(const Circuit& circuit, NodeId root, auto&& is_done, auto&& visit) {
  SmallVector<NodeId, 32> pending{root};
  while (!pending.empty()) {
    const NodeId node = pending.back();
    const std::size_t depth = pending.size();
    if (!is_done(node)) {
      for (const Scalar& operand : circuit.get_operands(node)) {
        if (!operand.is_constant() && !is_done(operand.node)) pending.push_back(operand.node);
      }
      if (pending.size() > depth) continue;
      visit(node);
    }
    pending.pop_back();
  }
}

/// Sets `is_marked` for each node of the subgraph of `root`, which may be `kNoNode`.
void mark_subgraph(const Circuit& circuit, NodeId root, std::vector<bool>& is_marked);

}  // namespace ppc::factors
