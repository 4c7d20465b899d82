#include "compiler/factors/conditional.h"

#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <ranges>

#include "ppc/random.h"

namespace ppc::factors {
namespace {

using RangeTable = DecisionTree<std::vector<StateRange>>;

// The table has, for each variable, its index, the offset of the next variable, and then its tree. A node is
// its variable, its branch count, and each branch's end value and offset. A leaf is `kNoVariable`, its range
// count, and each range's first state, state count and slot.
struct EncodedBranch {
  std::int64_t end_value, offset;
};
struct EncodedRange {
  std::int64_t first_state, state_count, slot;
};

void encode_tree(const RangeTable& tree, Domains domains, const std::function<std::int64_t(Scalar)>& get_slot,
                 std::vector<std::int64_t>& table) {
  table.insert(table.end(),
               {tree.variable, tree.is_leaf() ? std::ssize(tree.leaf) : std::ssize(tree.branches)});
  for (const StateRange& range : tree.leaf)
    table.insert(table.end(),
                 {range.first_state, range.state_count, tree.leaf.size() > 1 ? get_slot(range.weight) : 0});
  std::size_t entry = table.size();
  table.resize(entry + 2 * tree.branches.size());
  for (const RangeTable& branch : tree.branches) {
    table[entry++] = domains.lower[tree.variable] + branch.end_state;
    table[entry++] = std::ssize(table);
    encode_tree(branch, domains, get_slot, table);
  }
}

/// Returns null if the weights are all zero or, in speculative code, may have underflowed.
const EncodedRange* draw_range(std::span<const EncodedRange> ranges, const double* weights, Rng& rng) {
  constexpr double kMinTotalWeight = 1e-150;
  if (ranges.size() == 1) return ranges.data();
  double total = 0;
  for (const EncodedRange& range : ranges) total += weights[range.slot];
  if (!(total >= kMinTotalWeight) || std::isinf(total)) return nullptr;
  double remainder = total * boost::random::uniform_01<double>()(rng);
  const EncodedRange* last_possible = nullptr;
  for (const EncodedRange& range : ranges) {
    if (!(weights[range.slot] > 0)) continue;
    last_possible = &range;
    remainder -= weights[range.slot];
    if (remainder < 0) break;
  }
  return last_possible;
}

abi::Status draw_states(abi::Context& context, abi::Slot* arguments) {
  std::int64_t* states = arguments[0].span->integers();
  const std::int64_t* table = arguments[1].span->integers();
  for (std::int64_t offset = 0; offset < arguments[1].span->size; offset = table[offset + 1]) {
    const std::int64_t* node = table + offset + 2;
    while (node[0] != kNoVariable) {
      const std::span branches(reinterpret_cast<const EncodedBranch*>(node + 2), node[1]);
      node =
          table + std::ranges::upper_bound(branches, states[node[0]], {}, &EncodedBranch::end_value)->offset;
    }
    const EncodedRange* range =
        draw_range({reinterpret_cast<const EncodedRange*>(node + 2), static_cast<std::size_t>(node[1])},
                   arguments[2].span->reals(), *context.rng);
    if (range == nullptr) {
      context.message = "every value of the integer parameters has probability zero at this point";
      return abi::Status::Rejected;
    }
    states[table[offset]] += range->first_state + boost::random::uniform_int_distribution<std::int64_t>(
                                                      0, range->state_count - 1)(*context.rng);
  }
  return abi::Status::Ok;
}

}  // namespace

const abi::Kernel kDrawStatesKernel{
    .name = "draw_states", .entry = draw_states, .has_effects = true, .can_fail = true};

std::vector<Scalar> collect_weights(std::span<const Conditional> conditionals) {
  std::vector<Scalar> weights;
  for (const Conditional& conditional : conditionals) {
    conditional.ranges.for_each_leaf([&](const std::vector<StateRange>& ranges) {
      if (ranges.size() > 1) weights.append_range(ranges | std::views::transform(&StateRange::weight));
    });
  }
  return weights;
}

std::vector<std::int64_t> encode_conditionals(std::span<const Conditional> conditionals, Domains domains,
                                              const std::function<std::int64_t(Scalar)>& get_slot) {
  std::vector<std::int64_t> table;
  for (const Conditional& conditional : std::views::reverse(conditionals)) {
    const std::size_t offset = table.size();
    table.insert(table.end(), {conditional.variable, 0});
    encode_tree(conditional.ranges, domains, get_slot, table);
    table[offset + 1] = std::ssize(table);
  }
  return table;
}

}  // namespace ppc::factors
