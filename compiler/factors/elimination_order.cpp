#include "compiler/factors/elimination_order.h"

#include <numeric>
#include <queue>

namespace ppc::factors {
namespace {

/// A table over a variable with more neighbours than this is past the limit.
constexpr std::size_t kMaxDegree = std::bit_width(static_cast<std::uint64_t>(kMaxTableSize)) - 2;

/// The graph that joins variables with a common factor, and the cost of the eliminations so far.
class InteractionGraph {
 public:
  InteractionGraph(std::span<const Coupling> couplings, Domains domains)
      : neighbours(domains.size()), domains_(domains) {
    for (const Coupling& coupling : couplings) connect(coupling.scope.variables);
  }

  [[nodiscard]] double compute_table_size(Variable variable) const {
    if (neighbours[variable].size() > kMaxDegree) return 2 * kMaxTableSize;
    double size = domains_.count_states(variable);
    for (const Variable neighbour : neighbours[variable]) size *= domains_.count_states(neighbour);
    return size;
  }

  /// Returns the number of edges that eliminating `variable` would add.
  [[nodiscard]] int count_fill(Variable variable) const {
    int count = 0;
    for (const Variable a : neighbours[variable]) {
      for (const Variable b : neighbours[variable]) count += a < b && !neighbours[a].contains(b) ? 1 : 0;
    }
    return count;
  }

  /// Returns false, and sets `widest`, if the table would be past the limit.
  bool eliminate(Variable variable) {
    const double size = compute_table_size(variable);
    if (size > kMaxTableSize) {
      widest.assign(neighbours[variable].begin(), neighbours[variable].end());
      widest.push_back(variable);
      std::ranges::sort(widest);
      total_size = std::numeric_limits<double>::infinity();
      return false;
    }
    total_size += size;
    order.push_back(variable);
    const auto clique = std::exchange(neighbours[variable], {});
    for (const Variable neighbour : clique) neighbours[neighbour].erase(variable);
    has_fill |= connect(clique);
    return true;
  }

  std::vector<boost::unordered_flat_set<Variable>> neighbours;
  std::vector<Variable> order;
  std::vector<Variable> widest;
  double total_size = 0;
  bool has_fill = false;

 private:
  bool connect(const auto& clique) {
    bool has_new_edge = false;
    for (const Variable a : clique) {
      for (const Variable b : clique) has_new_edge |= a != b && neighbours[a].insert(b).second;
    }
    return has_new_edge;
  }

  Domains domains_;
};

void eliminate_by_minimum_fill(InteractionGraph& graph) {
  // Ties go to the last variable. In a model that is written in causal order, its states sum to one or nearly
  // so.
  using Priority = std::tuple<int, double, Variable>;
  const auto compute_priority = [&](Variable variable) {
    const double size = graph.compute_table_size(variable);
    return Priority{size > kMaxTableSize ? std::numeric_limits<int>::max() : graph.count_fill(variable), size,
                    -variable};
  };
  std::priority_queue<Priority, std::vector<Priority>, std::greater<>> queue;
  std::vector<bool> is_eliminated(graph.neighbours.size());
  for (Variable variable = 0; variable < std::ssize(is_eliminated); ++variable)
    queue.push(compute_priority(variable));
  while (!queue.empty()) {
    const Priority recorded = queue.top();
    queue.pop();
    const Variable variable = -std::get<2>(recorded);
    if (is_eliminated[variable]) continue;
    if (const Priority current = compute_priority(variable); current > recorded) {
      queue.push(current);
      continue;
    }
    const std::vector<Variable> affected(graph.neighbours[variable].begin(),
                                         graph.neighbours[variable].end());
    if (!graph.eliminate(variable)) return;
    is_eliminated[variable] = true;
    for (const Variable neighbour : affected) queue.push(compute_priority(neighbour));
  }
}

/// Eliminates each component from one end to the other. Variables of high degree, such as a global switch,
/// come last.
void eliminate_by_sweep(InteractionGraph& graph) {
  const auto count = static_cast<Variable>(graph.neighbours.size());
  std::vector<int> visit_counts(count);
  std::vector<Variable> hubs;
  for (Variable variable = 0; variable < count; ++variable) {
    if (graph.neighbours[variable].size() > kMaxDegree) hubs.push_back(variable);
  }
  for (const Variable hub : hubs) visit_counts[hub] = 2;
  const auto search_breadth_first = [&](Variable start) {
    const int pass = ++visit_counts[start];
    std::vector<Variable> queue{start};
    for (std::size_t k = 0; k < queue.size(); ++k) {
      const std::ptrdiff_t first_new = std::ssize(queue);
      for (const Variable next : graph.neighbours[queue[k]]) {
        if (std::exchange(visit_counts[next], std::max(visit_counts[next], pass)) < pass)
          queue.push_back(next);
      }
      std::sort(queue.begin() + first_new, queue.end());
    }
    return queue;
  };
  std::vector<Variable> order;
  for (Variable variable = 0; variable < count; ++variable) {
    if (visit_counts[variable] == 0)
      order.append_range(search_breadth_first(search_breadth_first(variable).back()));
  }
  order.append_range(hubs);
  for (const Variable variable : order) {
    if (!graph.eliminate(variable)) return;
  }
}

}  // namespace

std::vector<Variable> choose_elimination_order(std::span<const Coupling> couplings, Domains domains) {
  InteractionGraph greedy(couplings, domains);
  eliminate_by_minimum_fill(greedy);
  if (!greedy.has_fill && greedy.widest.empty()) return std::move(greedy.order);
  InteractionGraph sweep(couplings, domains);
  eliminate_by_sweep(sweep);
  InteractionGraph& best = sweep.total_size < greedy.total_size ? sweep : greedy;
  if (best.widest.empty()) return std::move(best.order);

  const auto rank_coupling = [&](const Coupling& coupling) {
    const auto is_involved = [&](Variable variable) {
      return std::ranges::binary_search(best.widest, variable);
    };
    const auto involved_count = std::ranges::count_if(coupling.scope.variables, is_involved);
    return involved_count == 0 ? 0 : involved_count + std::ssize(coupling.scope.variables);
  };
  const auto strongest = std::ranges::max_element(couplings, {}, rank_coupling);
  throw TraceFailure{TraceFailure::Cause::TableTooLarge,
                     strongest == couplings.end() ? abi::kNoSite : strongest->site, std::move(best.widest)};
}

}  // namespace ppc::factors
