// Functions of the integer parameters. A run of states with one result takes one branch, so `t < s` has two
// leaves however many states `s` has.
#pragma once
#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "compiler/factors/small_vector.h"

namespace ppc::factors {

/// The index of an element of the integer parameters.
using Variable = std::int32_t;
/// Greater than any variable.
inline constexpr Variable kNoVariable = std::numeric_limits<Variable>::max();

/// The variables increase along each path. A state is a value minus the variable's lower bound.
template <class Leaf>
struct DecisionTree {
  Leaf leaf{};
  Variable variable = kNoVariable;
  std::int32_t end_state = 0;  ///< One past the last state of the parent's variable that takes this branch.
  std::vector<DecisionTree> branches;

  [[nodiscard]] bool is_leaf() const { return variable == kNoVariable; }

  [[nodiscard]] bool has_same_values(const DecisionTree& other) const {
    return variable == other.variable && leaf == other.leaf &&
           std::ranges::equal(branches, other.branches, [](const DecisionTree& a, const DecisionTree& b) {
             return a.end_state == b.end_state && a.has_same_values(b);
           });
  }

  /// Extends the last branch if it has the same values as `branch`.
  void append_branch(DecisionTree&& branch, std::int32_t end) {
    if (branches.empty() || !branches.back().has_same_values(branch)) branches.push_back(std::move(branch));
    branches.back().end_state = end;
  }

  /// Returns the only branch if there is just one, and otherwise this tree.
  [[nodiscard]] DecisionTree collapse() && {
    return branches.size() == 1 ? std::move(branches[0]) : std::move(*this);
  }

  template <class Self>
  void for_each_leaf(this Self& self, auto&& visit) {
    if (self.is_leaf()) visit(self.leaf);
    for (auto& branch : self.branches) branch.for_each_leaf(visit);
  }

  [[nodiscard]] std::int64_t count_leaves() const {
    std::int64_t count = 0;
    for_each_leaf([&](const Leaf&) { ++count; });
    return count;
  }
};

template <class Leaf>
using TreeList = SmallVector<const DecisionTree<Leaf>*, 8>;

/// Returns the tree whose value in each state is `compute(leaves)`, for the leaves of `trees` in that state.
template <class Leaf, class Compute>
[[nodiscard]] auto combine_trees(TreeList<Leaf> trees, Compute&& compute) {
  using Result = DecisionTree<std::invoke_result_t<Compute, const TreeList<Leaf>&>>;
  using Indices = SmallVector<std::size_t, 4>;
  struct Cursor {
    std::size_t index;
    const DecisionTree<Leaf>* parent;
  };

  // `open` lists the trees that may not be leaves, so that a long list of leaves is not scanned repeatedly.
  const auto descend = [&](this auto& self, const Indices& open) -> Result {
    Variable variable = kNoVariable;
    for (const std::size_t k : open) variable = std::min(variable, trees[k]->variable);
    if (variable == kNoVariable) return {.leaf = compute(std::as_const(trees))};

    Result result{.variable = variable};
    Indices still_open;
    SmallVector<Cursor, 4> cursors;
    for (const std::size_t k : open) {
      if (!trees[k]->is_leaf()) still_open.push_back(k);
      if (trees[k]->variable != variable) continue;
      cursors.push_back({k, trees[k]});
      trees[k] = trees[k]->branches.data();
    }
    result.branches.reserve(cursors[0].parent->branches.size());
    for (const std::int32_t state_count = cursors[0].parent->branches.back().end_state;;) {
      std::int32_t end = state_count;
      for (const Cursor& cursor : cursors) end = std::min(end, trees[cursor.index]->end_state);
      result.append_branch(self(still_open), end);
      if (end == state_count) break;
      for (const Cursor& cursor : cursors)
        trees[cursor.index] += trees[cursor.index]->end_state == end ? 1 : 0;
    }
    for (const Cursor& cursor : cursors) trees[cursor.index] = cursor.parent;
    if (result.branches.capacity() > 4 * result.branches.size()) result.branches.shrink_to_fit();
    return std::move(result).collapse();
  };
  Indices open;
  for (std::size_t k = 0; k < trees.size(); ++k) {
    if (!trees[k]->is_leaf()) open.push_back(k);
  }
  return descend(open);
}

template <class Leaf, class Compute>
[[nodiscard]] auto transform_tree(const DecisionTree<Leaf>& tree, Compute&& compute) {
  return combine_trees<Leaf>({&tree}, [&](const TreeList<Leaf>& leaves) { return compute(leaves[0]->leaf); });
}

}  // namespace ppc::factors
