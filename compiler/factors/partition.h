#pragma once
#include "compiler/factors/schedule.h"

namespace ppc::factors {

struct PartitionOptions {
  int max_cluster_size = 1;
  /// A root that needs little besides one cluster's nodes joins that cluster, so that they stay in registers.
  bool merges_roots = false;
  bool stores_inputs = false;  ///< Inputs are copied, so that a shape does not depend on where they are.
};

struct Partition {
  /// Nodes that only one another use, apart from `stored`.
  struct Cluster {
    NodeId stored = kNoNode;
    /// Indices into the terms of `Roots`, which its checks follow.
    SmallVector<std::size_t, 2> roots;
  };

  std::vector<Cluster> clusters;  ///< Each comes after those whose nodes it loads.
};

/// Partitions the nodes that `roots` need. A node joins its users if they are all in one cluster.
[[nodiscard]] Partition partition_circuit(const Circuit& circuit, const Roots& roots,
                                          const PartitionOptions& options);

}  // namespace ppc::factors
