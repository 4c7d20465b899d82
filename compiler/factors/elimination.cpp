#include "compiler/factors/elimination.h"

#include <map>
#include <ranges>

#include "compiler/factors/elimination_order.h"
#include "compiler/factors/expand_squares.h"
#include "compiler/factors/summation.h"

namespace ppc::factors {
namespace {

using abi::Status;
using ir::Op;
using WeightTable = DecisionTree<LogWeight>;

struct TermOrCheck {
  Scalar value;
  double coefficient = 1;
  const Event* check = nullptr;
};

std::vector<LogWeight*> get_possible_leaves(WeightTable& table) {
  std::vector<LogWeight*> leaves;
  table.for_each_leaf([&](LogWeight& leaf) {
    if (!leaf.is_impossible()) leaves.push_back(&leaf);
  });
  return leaves;
}

/// Returns whether each leaf of `a` lies within one leaf of `b`, and conversely.
bool has_same_branches(const WeightTable& a, const WeightTable& b) {
  return a.variable == b.variable &&
         std::ranges::equal(a.branches, b.branches, [](const WeightTable& x, const WeightTable& y) {
           return x.end_state == y.end_state && has_same_branches(x, y);
         });
}

class Eliminator {
 public:
  Eliminator(std::span<const Event> events, Goal goal, Domains domains, Circuit& circuit,
             Tabulator& tabulator)
      : events_(events),
        goal_(goal),
        domains_(domains),
        circuit_(circuit),
        tabulator_(tabulator),
        assumptions_(circuit),
        products_(circuit, assumptions_),
        buckets_(domains.size()),
        positions_(domains.size()) {}

  Elimination run() && {
    const std::vector<Variable> order = distribute_factors();
    for (const Variable variable : order) eliminate(variable);
    Roots& roots = result_.roots;
    for (const Scalar weight : collect_weights(result_.conditionals))
      roots.stored.push_back(circuit_.materialize(weight).node);
    for (const auto& [node, coefficient] : total_terms_) {
      if (coefficient != 0 && !goal_.draws_states) roots.terms.emplace_back(node, coefficient);
    }
    std::ranges::sort(roots.terms);
    std::vector<NodeId> results = roots.stored;
    results.append_range(std::views::keys(roots.terms));
    for (const Scalar condition : assumptions_.select(results))
      require(condition, Status::Cancelled, abi::kNoSite);
    return std::move(result_);
  }

 private:
  /// What remains to be summed over one variable, which is the first of each scope to be eliminated.
  struct Bucket {
    std::vector<TermOrCheck> factors;
    std::vector<WeightTable> messages;
  };

  [[nodiscard]] std::vector<TermOrCheck> collect_checks() {
    std::vector<TermOrCheck> checks;
    boost::unordered_flat_set<std::pair<NodeId, Status>> conditions;
    for (const Event& event : events_) {
      if (event.failure == Status::Ok || event.value.equals(1)) continue;
      if (!conditions.emplace(event.value.node, event.failure).second) continue;
      if (tabulator_.get_scope(event.value).variables.size() == 1 || !tabulator_.is_always_true(event.value))
        checks.push_back({.value = event.value, .check = &event});
    }
    return checks;
  }

  [[nodiscard]] std::vector<Variable> choose_order(std::span<const WeightedTerm> terms,
                                                   std::span<const TermOrCheck> checks) {
    std::vector<Coupling> couplings;
    const auto add_coupling = [&](Scalar value, std::int64_t site) {
      tabulator_.require_narrow_scope(value, site);
      couplings.push_back({tabulator_.get_scope(value), site});
    };
    for (const WeightedTerm& term : terms) add_coupling(term.value, term.site);
    for (const TermOrCheck& check : checks) add_coupling(check.value, check.check->inst->site);
    return choose_elimination_order(couplings, domains_);
  }

  Bucket& get_first_bucket(const auto& variables) {
    return buckets_[std::ranges::min(variables, {}, [&](Variable variable) { return positions_[variable]; })];
  }

  void add_factor(const TermOrCheck& factor) {
    const Scope scope = tabulator_.get_scope(factor.value);
    if (scope.variables.empty()) return add_to_total(tabulate(factor).leaf, {.event = factor.check});
    get_first_bucket(scope.variables).factors.push_back(factor);
  }

  /// Assumes `condition` in all states.
  void assume(Scalar condition) {
    tabulator_.tabulate(condition).for_each_leaf([&](Scalar leaf) { assumptions_.add(leaf); });
  }

  /// Returns the order of elimination, which speculation does not change.
  std::vector<Variable> distribute_factors() {
    std::vector<WeightedTerm> terms = split_terms(events_, circuit_, tabulator_);
    const std::vector<TermOrCheck> checks = collect_checks();
    std::vector<Variable> order = choose_order(terms, checks);
    for (std::size_t position = 0; position < order.size(); ++position)
      positions_[order[position]] = position;
    if (goal_.speculates) {
      for (const Scalar condition : expand_squares(terms, circuit_, tabulator_)) assume(condition);
    }
    for (const WeightedTerm& term : terms) add_factor({term.value, term.coefficient});
    for (const TermOrCheck& check : checks) {
      const bool is_assumed = goal_.speculates && check.check->failure != Status::Fatal;
      const Scalars conditions = is_assumed ? assumptions_.strengthen(check.value) : Scalars{check.value};
      if (conditions == Scalars{check.value}) {
        add_factor(check);
      } else {
        for (const Scalar condition : conditions) assume(condition);
      }
    }
    return order;
  }

  void require(Scalar condition, Status failure, std::int64_t site) {
    if (!condition.equals(1) && required_.emplace(condition.node, failure).second)
      result_.roots.checks.push_back({condition, failure, site});
  }

  void add_to_total(const LogWeight& weight, NoPossibleState if_impossible) {
    if (weight.is_impossible()) throw NoPossibleState(if_impossible);
    if (weight.failure != LogWeight::kNoFailure) throw FatalState{&events_[weight.failure]};
    result_.roots.constant += weight.constant;
    for (const LogWeight::Term& term : weight.terms) total_terms_[term.node] += term.coefficient;
  }

  LogWeight weigh_term(Scalar value, double coefficient) {
    // The library guards some terms against infinity.
    if (goal_.speculates && circuit_.is_operation(value, Op::Select)) {
      const Scalar condition = circuit_.get_operand(value, 0);
      const Scalar guarded = circuit_.get_operand(value, 1);
      if (condition == circuit_.apply(Op::Lt, {guarded, make_real(ir::Range{}.hi)})) {
        for (const Scalar bound : assumptions_.strengthen(condition)) assumptions_.add(bound);
        return weigh_term(guarded, coefficient);
      }
    }
    const LogWeight sum = expand_sum(circuit_, value, coefficient);
    LogWeight weight = sum;
    for (const auto& [node, scale] : sum.terms) {
      const Scalar term = circuit_.get_value(node);
      if (term != value && circuit_.is_operation(term, Op::Select))
        weight = add_weights(add_weights(weight, make_weight(term, -scale)), weigh_term(term, scale));
    }
    return weight;
  }

  LogWeight weigh_condition(Scalar condition, const Event& check) {
    if (condition.equals(1)) return {};
    if (condition.equals(0) && check.failure == Status::Rejected) return make_impossible_weight();
    if (condition.equals(0) && check.failure == Status::Fatal)
      return {.failure = static_cast<int>(&check - events_.data())};
    if (check.failure == Status::Rejected && !goal_.speculates)
      return make_weight(circuit_.apply(Op::Select, {condition, make_real(0), make_real(ir::Range{}.lo)}));
    if (check.failure == Status::Fatal) {
      require(condition, Status::Fatal, check.inst->site);
    } else {
      for (const Scalar bound : assumptions_.strengthen(condition)) assumptions_.add(bound);
    }
    return {};
  }

  WeightTable tabulate(const TermOrCheck& factor) {
    return transform_tree(tabulator_.tabulate(factor.value), [&](Scalar value) {
      return factor.check != nullptr ? weigh_condition(value, *factor.check)
                                     : weigh_term(value, factor.coefficient);
    });
  }

  /// Replaces the terms of `weight` by one node, except for up to `max_log_count` logarithms.
  void compress(LogWeight& weight, std::size_t max_log_count) {
    constexpr std::size_t kMaxUncompressedCount = 2;
    if (weight.terms.size() <= kMaxUncompressedCount) return;
    LogWeight logarithms{weight.constant, weight.failure};
    LogWeight rest;
    for (const LogWeight::Term& term : weight.terms) {
      const Op op = circuit_.get_operator(term.node).op;
      (op == Op::Log || op == Op::Log1p || op == Op::Derived ? logarithms : rest).terms.push_back(term);
    }
    if (logarithms.terms.size() > max_log_count) {
      rest.terms = weight.terms;
      logarithms.terms.clear();
    }
    if (rest.terms.size() > kMaxUncompressedCount)
      weight = add_weights(logarithms, make_weight(evaluate_weight(circuit_, rest)));
  }

  /// Whether the leaves of `a` and `b` have so few distinct nodes that a sum of leaves is no longer than a
  /// leaf.
  static bool has_few_nodes(const WeightTable& a, const WeightTable& b) {
    constexpr std::size_t kMaxNodeCount = 12;
    SmallVector<NodeId, kMaxNodeCount + 1> nodes;
    for (const WeightTable* table : {&a, &b}) {
      table->for_each_leaf([&](const LogWeight& leaf) {
        for (const LogWeight::Term& term : leaf.terms) {
          if (nodes.size() <= kMaxNodeCount && !std::ranges::contains(nodes, term.node))
            nodes.push_back(term.node);
        }
      });
    }
    return nodes.size() <= kMaxNodeCount;
  }

  WeightTable add_tables(WeightTable a, WeightTable b) {
    constexpr std::size_t kMaxLogCount = 8;
    // A leaf that enters several sums is computed once, so that their terms do not multiply.
    if (!a.is_leaf() && !b.is_leaf() && !has_same_branches(a, b) && !has_few_nodes(a, b)) {
      const auto number_leaf = [index = 0](const TreeList<LogWeight>&) mutable { return ++index; };
      const std::int64_t sum_count = combine_trees<LogWeight>({&a, &b}, auto(number_leaf)).count_leaves();
      for (WeightTable* table : {&a, &b}) {
        if (2 * sum_count >= 3 * table->count_leaves())
          table->for_each_leaf([&](LogWeight& leaf) { compress(leaf, kMaxLogCount); });
      }
    }
    return combine_trees<LogWeight>(
        {&a, &b}, [](const TreeList<LogWeight>& at) { return add_weights(at[0]->leaf, at[1]->leaf); });
  }

  /// Adds in pairs, so that the work for n tables with two leaves each is n log n.
  WeightTable add_tables(std::span<WeightTable> tables) {
    if (tables.size() <= 1) return tables.empty() ? WeightTable{} : std::move(tables[0]);
    WeightTable first = add_tables(tables.first(tables.size() / 2));
    return add_tables(std::move(first), add_tables(tables.subspan(tables.size() / 2)));
  }

  static void collect_variables(const WeightTable& table, SmallVector<Variable, 8>& variables) {
    if (!table.is_leaf() && !std::ranges::contains(variables, table.variable))
      variables.push_back(table.variable);
    for (const WeightTable& branch : table.branches) collect_variables(branch, variables);
  }

  WeightTable add_bucket(Bucket& bucket, NoPossibleState& if_impossible) {
    std::map<std::size_t, std::vector<WeightTable>> tables_by_width;
    const auto add_table = [&](WeightTable table) {
      SmallVector<Variable, 8> variables;
      collect_variables(table, variables);
      tables_by_width[variables.size()].push_back(std::move(table));
    };
    for (const TermOrCheck& factor : bucket.factors) {
      WeightTable table = tabulate(factor);
      if (table.is_leaf() && table.leaf == LogWeight{}) continue;
      if (factor.check != nullptr && std::ssize(get_possible_leaves(table)) < table.count_leaves())
        if_impossible.event = factor.check;
      add_table(std::move(table));
    }
    WeightTable evidence = add_tables(tables_by_width.try_emplace(1).first->second);
    tables_by_width.erase(1);
    for (WeightTable& message : bucket.messages) add_table(std::move(message));
    bucket = {};
    const auto is_positive = [](WeightTable& table) {
      return std::ssize(get_possible_leaves(table)) == table.count_leaves();
    };
    // Each sum must have a positive summand, or its check would always fail.
    if (goal_.speculates && !tables_by_width.empty() && !evidence.is_leaf() &&
        std::ranges::all_of(tables_by_width | std::views::values | std::views::join, is_positive)) {
      result_.could_keep_zeros |= !is_positive(evidence);
      std::vector<LogWeight*> leaves;
      evidence.for_each_leaf([&](LogWeight& leaf) { leaves.push_back(&leaf); });
      if (goal_.keeps_zeros) products_.collapse_products(leaves);
    }
    tables_by_width[1].push_back(std::move(evidence));
    WeightTable sum;
    for (auto& [width, tables] : tables_by_width) sum = add_tables(std::move(sum), add_tables(tables));
    return sum;
  }

  /// Returns the log of the sum over `branches`, which are leaves for the states before each of `end_states`.
  LogWeight sum_states(const TreeList<LogWeight>& branches, std::span<const std::int32_t> end_states,
                       std::vector<StateRange>& ranges) {
    std::vector<LogWeight> weights;
    weights.reserve(branches.size());
    std::vector<LogWeight*> addresses;
    for (std::size_t k = 0; k < branches.size(); ++k) {
      const LogWeight& leaf = branches[k]->leaf;
      if (leaf.failure != LogWeight::kNoFailure) return {.failure = leaf.failure};
      if (leaf.is_impossible()) continue;
      const std::int32_t first_state = k == 0 ? 0 : end_states[k - 1];
      ranges.push_back({first_state, end_states[k] - first_state, make_real(1)});
      addresses.push_back(&weights.emplace_back(leaf));
      weights.back().constant += std::log(ranges.back().state_count);
    }
    if (weights.size() <= 1) return weights.empty() ? make_impossible_weight() : weights[0];
    const LogWeight common = extract_common_weight(addresses);
    if (goal_.speculates && !goal_.draws_states) {
      if (const std::optional<LogWeight> total = products_.sum_power_series(weights))
        return add_weights(common, *total);
    }
    const LogSum sum = goal_.speculates ? products_.sum(weights) : sum_in_log_space(circuit_, weights);
    for (std::size_t k = 0; goal_.draws_states && k < ranges.size(); ++k) ranges[k].weight = sum.summands[k];
    return add_weights(common, sum.total);
  }

  /// A leaf of the message to the remaining variables, and the distribution that it sums.
  struct Outcome {
    LogWeight total;
    std::vector<StateRange> ranges;

    bool operator==(const Outcome&) const = default;
  };

  DecisionTree<Outcome> sum_out(const WeightTable& table, Variable variable) {
    if (table.variable < variable) {
      DecisionTree<Outcome> result{.variable = table.variable};
      for (const WeightTable& branch : table.branches)
        result.append_branch(sum_out(branch, variable), branch.end_state);
      return std::move(result).collapse();
    }
    TreeList<LogWeight> branches;
    std::vector<std::int32_t> end_states;
    for (const WeightTable& branch :
         table.variable == variable ? std::span(table.branches) : std::span(&table, 1)) {
      branches.push_back(&branch);
      end_states.push_back(branch.end_state);
    }
    end_states.back() = static_cast<std::int32_t>(domains_.count_states(variable));
    return combine_trees(std::move(branches), [&](const TreeList<LogWeight>& leaves) {
      Outcome outcome;
      outcome.total = sum_states(leaves, end_states, outcome.ranges);
      return outcome;
    });
  }

  void eliminate(Variable variable) {
    constexpr std::size_t kMaxMessageTermCount = 24;
    if (domains_.count_states(variable) == 1) return;
    NoPossibleState if_impossible{variable};
    const DecisionTree<Outcome> outcomes = sum_out(add_bucket(buckets_[variable], if_impossible), variable);
    if (goal_.draws_states) {
      result_.conditionals.push_back(
          {variable, transform_tree(outcomes, [](const Outcome& outcome) { return outcome.ranges; })});
    }
    WeightTable message = transform_tree(outcomes, [](const Outcome& outcome) { return outcome.total; });
    const std::vector<LogWeight*> leaves = get_possible_leaves(message);
    if (message.is_leaf() || leaves.empty())
      return add_to_total(leaves.empty() ? make_impossible_weight() : message.leaf, if_impossible);

    add_to_total(extract_common_weight(leaves), {});
    if (goal_.speculates) {
      products_.rescale(leaves);
      add_to_total(extract_common_weight(leaves), {});
    }
    for (LogWeight* leaf : leaves) {
      if (leaf->terms.size() > kMaxMessageTermCount) compress(*leaf, 0);
    }
    SmallVector<Variable, 8> variables;
    collect_variables(message, variables);
    get_first_bucket(variables).messages.push_back(std::move(message));
  }

  std::span<const Event> events_;
  Goal goal_;
  Domains domains_;
  Circuit& circuit_;
  Tabulator& tabulator_;
  Assumptions assumptions_;
  ProductSummation products_;
  std::vector<Bucket> buckets_;
  std::vector<std::size_t> positions_;  ///< Of each variable in the order of elimination.
  boost::unordered_flat_map<NodeId, double> total_terms_;
  boost::unordered_flat_set<std::pair<NodeId, Status>> required_;
  Elimination result_;
};

}  // namespace

Elimination eliminate_variables(std::span<const Event> events, Goal goal, Domains domains, Circuit& circuit,
                                Tabulator& tabulator) {
  return Eliminator(events, goal, domains, circuit, tabulator).run();
}

}  // namespace ppc::factors
