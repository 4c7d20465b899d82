#include "compiler/factors/partition.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace ppc::factors {
namespace {

class Partitioner {
 public:
  Partitioner(const Circuit& circuit, const Roots& roots, const PartitionOptions& options)
      : circuit_(circuit), options_(options), is_live_(circuit.size()), owners_(circuit.size(), kUnowned) {
    for (const auto& [node, coefficient] : roots.terms) root_nodes_.push_back(node);
    for (const Roots::Check& check : roots.checks) root_nodes_.push_back(check.condition.node);
    for (const NodeId node : roots.stored) {
      mark_subgraph(circuit, node, is_live_);
      owners_[node] = kShared;
    }
    anchor_roots(roots.terms.size());
  }

  Partition run() && {
    for (std::size_t root = root_nodes_.size(); root-- > 0;) {
      if (anchors_[root] == kNoNode) use_node(root_nodes_[root], add_cluster({.roots = {root}}));
    }
    for (NodeId node = circuit_.size(); node-- > 0;) {
      if (owners_[node] != kUnowned) assign_node(node);
    }
    std::vector<Partition::Cluster> unattached;  // An input that several clusters read belongs to none.
    for (std::size_t root = 0; root < root_nodes_.size(); ++root) {
      if (anchors_[root] == kNoNode) continue;
      const std::int32_t owner = owners_[anchors_[root]];
      if (owner == kShared) {
        unattached.push_back({.roots = {root}});
      } else {
        partition_.clusters[owner].roots.push_back(root);
      }
    }
    std::ranges::reverse(partition_.clusters);
    partition_.clusters.append_range(unattached);
    return std::move(partition_);
  }

 private:
  static constexpr std::int32_t kUnowned = -1;
  static constexpr std::int32_t kShared = -2;

  [[nodiscard]] NodeKind get_kind(NodeId node) const { return circuit_.get_operator(node).kind; }

  /// Returns the last live node that `root` reads, preferably not an input, if it has few other nodes, and
  /// else `kNoNode`.
  [[nodiscard]] NodeId find_anchor(NodeId root) const {
    constexpr int kMaxOwnNodeCount = 12;
    NodeId anchor = kNoNode;
    NodeId input = kNoNode;
    int own_count = 0;
    for (SmallVector<NodeId, 16> pending{root}; !pending.empty();) {
      const NodeId node = pending.back();
      pending.pop_back();
      if (node == kNoNode || get_kind(node) == NodeKind::Literal) continue;
      const bool is_loaded =
          get_kind(node) == NodeKind::Result || (get_kind(node) == NodeKind::Input && options_.stores_inputs);
      if (is_loaded ||
          (!is_live_[node] && (circuit_.is_materialized(node) || ++own_count > kMaxOwnNodeCount)))
        return kNoNode;
      if (!is_live_[node]) {
        for (const Scalar operand : circuit_.get_operands(node)) pending.push_back(operand.node);
      } else {
        NodeId& last = get_kind(node) == NodeKind::Input ? input : anchor;
        last = std::max(last, node);
      }
    }
    return anchor != kNoNode ? anchor : input;
  }

  void anchor_roots(std::size_t term_count) {
    constexpr int kMaxRootsPerAnchor = 6;
    anchors_.assign(root_nodes_.size(), kNoNode);
    if (!options_.merges_roots) return;
    // The last terms have the largest subgraphs.
    std::vector<std::size_t> order(root_nodes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::reverse(std::span(order).first(term_count));
    std::vector<int> root_counts(circuit_.size());
    for (const std::size_t root : order) {
      anchors_[root] = find_anchor(root_nodes_[root]);
      if (anchors_[root] == kNoNode)
        mark_subgraph(circuit_, root_nodes_[root], is_live_);
      else
        ++root_counts[anchors_[root]];
    }
    // A node that many roots read is shared by their rows, and is not part of them.
    for (NodeId& anchor : anchors_) {
      if (anchor != kNoNode && root_counts[anchor] > kMaxRootsPerAnchor) anchor = kNoNode;
    }
  }

  std::int32_t add_cluster(Partition::Cluster cluster) {
    partition_.clusters.push_back(std::move(cluster));
    sizes_.push_back(0);
    return static_cast<std::int32_t>(sizes_.size() - 1);
  }

  void use_node(NodeId node, std::int32_t cluster) {
    if (node != kNoNode)
      owners_[node] = owners_[node] == kUnowned || owners_[node] == cluster ? cluster : kShared;
  }

  void assign_node(NodeId node) {
    const NodeKind kind = get_kind(node);
    if (kind == NodeKind::Result)
      return use_node(circuit_.get_operand(circuit_.get_value(node), 0).node, kShared);
    if (kind == NodeKind::Literal) return;
    std::int32_t& owner = owners_[node];
    const bool is_stored = kind == NodeKind::Input ? options_.stores_inputs || is_argument_.contains(node)
                                                   : owner == kShared || circuit_.is_materialized(node) ||
                                                         sizes_[owner] >= options_.max_cluster_size;
    if (is_stored) owner = add_cluster({.stored = node});
    if (kind == NodeKind::Input) return;
    ++sizes_[owner];
    for (const Scalar operand : circuit_.get_operands(node)) {
      use_node(operand.node, kind == NodeKind::Call ? kShared : owner);
      if (kind == NodeKind::Call) is_argument_.insert(operand.node);
    }
  }

  const Circuit& circuit_;
  PartitionOptions options_;
  std::vector<NodeId> root_nodes_;
  std::vector<NodeId> anchors_;  ///< For each root that joins another cluster, a node of that cluster.
  std::vector<bool> is_live_;
  std::vector<std::int32_t> owners_;  ///< The cluster of each node, or at first of its users.
  std::vector<int> sizes_;
  boost::unordered_flat_set<NodeId> is_argument_;
  Partition partition_;
};

}  // namespace

Partition partition_circuit(const Circuit& circuit, const Roots& roots, const PartitionOptions& options) {
  return Partitioner(circuit, roots, options).run();
}

}  // namespace ppc::factors
