#include "runtime/transform/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

namespace ppc::transform {
namespace {

using analysis::kNoVariable;
using analysis::kOne;
using analysis::Node;
using analysis::Term;
using analysis::Terms;
using analysis::Variable;
using Coupling = analysis::LatentGaussian::Coupling;

/// `coefficient` × `factor`, in the precision matrix. Rows and columns are coordinates. If `column` is
/// `kVectorColumn`, it is in the linear term, and a lower `column` selects a low-rank one.
struct Contribution {
  int row, column;
  Node factor;
  double coefficient;
};

constexpr int kVectorColumn = -1;
/// The multiply-adds of a factorization, with its derivative, that take a nanosecond.
constexpr double kUpdatesPerNanosecond = 0.4;

/// The variable of each of the sorted `terms` is the index of an entry. Short gaps are filled with zeros.
TransformPlan::Component pack_component(Node factor, const Terms& terms) {
  constexpr int kMaxGap = 6;
  TransformPlan::Component component{factor};
  auto& [_, runs, coefficients] = component;
  for (const Term& term : terms) {
    const auto entry = static_cast<int>(term.variable);
    if (runs.empty() || entry > runs.back().first + runs.back().count + kMaxGap) runs.push_back({entry, 0});
    const int count = entry + 1 - runs.back().first;
    coefficients.resize(coefficients.size() + count - std::exchange(runs.back().count, count));
    coefficients.back() = term.coefficient;
  }
  return component;
}

/// The contributions for one partition of the parameters, and their symbolic factorization.
struct SparseSystem {
  std::vector<Contribution> contributions;
  std::vector<int> coordinates;  ///< The variables of `pattern`.
  std::vector<int> indices;      ///< The index of each coordinate among `coordinates`, or −1.
  LdlPattern pattern;
};

class Planner {
 public:
  Planner(analysis::LatentGaussian gaussian, std::span<const std::vector<double>> points,
          std::span<const ParameterBlock> parameters, double gradient_ns)
      : gaussian_(std::move(gaussian)),
        points_(points),
        parameters_(parameters),
        dimension_(points.front().size()),
        gradient_ns_(gradient_ns),
        coordinates_(std::from_range, std::views::iota(0, static_cast<int>(dimension_))) {
    for (const auto& substitution : gaussian_.recurrences.get_substitutions())
      coordinates_.push_back(coordinates_[substitution.innovation]);
    for (std::size_t k = 0; k < parameters.size(); ++k)
      blocks_.insert(blocks_.end(), parameters[k].coordinate_count, static_cast<int>(k));
    for (const std::vector<double>& point : points) reference_values_.push_back(evaluate_variables(point));
  }

  std::shared_ptr<const TransformPlan> run() && {
    std::optional<SparseSystem> system = build_system(std::vector(parameters_.size(), 0));
    if (!system) system = build_system(partition_parameters());
    if (!system) return nullptr;
    auto plan = std::make_shared<TransformPlan>();
    plan->dimension = dimension_;
    plan->pattern = std::move(system->pattern);
    for (const int index : plan->pattern.order) plan->coordinates.push_back(system->coordinates[index]);
    add_components(*system, *plan);
    add_steps(*plan);
    for (std::size_t i = 0; i < dimension_; ++i) {
      if (parameters_[blocks_[i]].is_logit) plan->logit_coordinates.push_back(static_cast<int>(i));
    }
    extract_program(*plan);
    if (!regularize_pivots(*plan)) return nullptr;
    plan->relative_cost = estimate_relative_cost(*plan);
    plan->local_scale_groups = find_local_scale_groups(*plan);
    plan->description = describe_plan(*plan);
    return plan;
  }

 private:
  /// The values at one reference point.
  struct ReferenceValues {
    std::vector<double> nodes;
    std::vector<double> variables;
  };

  [[nodiscard]] ReferenceValues evaluate_variables(const std::vector<double>& point) const {
    ReferenceValues values{std::vector<double>(gaussian_.graph.size()), point};
    gaussian_.graph.evaluate(point, values.nodes);
    for (const auto& [innovation, terms] : gaussian_.recurrences.get_substitutions()) {
      double state = values.variables[innovation];
      for (const Term& term : terms | std::views::drop(1)) {
        state -= term.coefficient * values.nodes[term.factor] *
                 (term.variable == kNoVariable ? 1 : values.variables[term.variable]);
      }
      values.variables.push_back(state / (terms[0].coefficient * values.nodes[terms[0].factor]));
    }
    return values;
  }

  /// Returns the mean of `factor` × `variable` over the reference points.
  [[nodiscard]] double compute_mean(Variable variable, Node factor) const {
    double sum = 0;
    for (const ReferenceValues& values : reference_values_)
      sum += values.nodes[factor] * values.variables[variable];
    return sum / static_cast<double>(reference_values_.size());
  }

  /// Adds each parameter, from the largest, to the first part in which the factorization stays cheap.
  std::vector<int> partition_parameters() {
    constexpr int kMaxAttemptCount = 40;
    std::vector<int> parts(std::from_range, std::views::iota(0, static_cast<int>(parameters_.size())));
    std::vector<int> order = parts;
    std::ranges::stable_sort(order, std::greater(), [&](int k) { return parameters_[k].coordinate_count; });
    std::set<std::pair<int, int>> coupled_blocks;
    for (const auto& [coupling, coefficient] : gaussian_.couplings)
      coupled_blocks.insert(std::minmax({get_block(coupling.row), get_block(coupling.column)}));
    int attempt_count = 0;
    for (auto block = order.begin(); block != order.end(); ++block) {
      std::set<int> tried_parts;
      for (const int other : std::ranges::subrange(order.begin(), block)) {
        if (!coupled_blocks.contains(std::minmax(*block, other)) || !tried_parts.insert(parts[other]).second)
          continue;
        if (++attempt_count > kMaxAttemptCount) return parts;
        parts[*block] = parts[other];
        if (build_system(parts)) break;
        parts[*block] = *block;
      }
    }
    return parts;
  }

  [[nodiscard]] int get_block(Variable variable) const { return blocks_[coordinates_[variable]]; }

  Terms substitute_states(const Term& term) {
    return gaussian_.recurrences.substitute_states({&term, 1}, gaussian_.graph);
  }

  void add_linear_term(const Term& term, std::vector<Contribution>& contributions,
                       int column = kVectorColumn) {
    for (const Term& part : substitute_states(term)) {
      if (part.variable != kNoVariable)
        contributions.push_back({coordinates_[part.variable], column, part.factor, part.coefficient});
    }
  }

  /// Adds the term −`coefficient` × the product in `coupling`, halved if it is on the diagonal.
  void add_coupling(const Coupling& coupling, double coefficient, std::vector<Contribution>& contributions) {
    analysis::ExpressionGraph& graph = gaussian_.graph;
    if (coupling.row == coupling.column && coupling.row_factor == coupling.column_factor) coefficient /= 2;
    const Terms columns = substitute_states({coupling.column, coupling.column_factor, 1});
    for (const Term& row : substitute_states({coupling.row, coupling.row_factor, coefficient})) {
      for (const Term& column : columns) {
        const auto [first, second] = std::minmax(row.variable, column.variable);
        if (first == kNoVariable) continue;
        const double multiplicity = second == kNoVariable ? -1 : first == second ? 2 : 1;
        contributions.push_back(
            {coordinates_[first], second == kNoVariable ? kVectorColumn : coordinates_[second],
             graph.add_product(coupling.weight, graph.add_product(row.factor, column.factor)),
             multiplicity * row.coefficient * column.coefficient});
      }
    }
  }

  /// Keeps the couplings within each of `parts`. In the others, each side sees the mean of the other.
  std::vector<Contribution> collect_contributions(std::span<const int> parts) {
    std::vector<Contribution> contributions;
    for (const Term& term : gaussian_.linear) add_linear_term(term, contributions);
    for (const auto& [k, terms] : std::views::enumerate(gaussian_.low_rank_columns)) {
      for (const Term& term : terms)
        add_linear_term(term, contributions, kVectorColumn - 1 - static_cast<int>(k));
    }
    boost::unordered_flat_map<std::pair<Variable, Node>, double> mean_fields;
    for (const auto& [c, coefficient] : gaussian_.couplings) {
      if (parts[get_block(c.row)] == parts[get_block(c.column)]) {
        add_coupling(c, coefficient, contributions);
        continue;
      }
      mean_fields[{c.row, gaussian_.graph.add_product(c.weight, c.row_factor)}] -=
          coefficient * compute_mean(c.column, c.column_factor);
      mean_fields[{c.column, gaussian_.graph.add_product(c.weight, c.column_factor)}] -=
          coefficient * compute_mean(c.row, c.row_factor);
    }
    for (const auto& [key, coefficient] : mean_fields)
      add_linear_term({key.first, key.second, coefficient}, contributions);
    return contributions;
  }

  /// Removes a moderate number of variables that are coupled to many others, such as regression coefficients,
  /// and conditions the rest on them. Their cost is then linear in their number, and the metric whitens them.
  void condition_on_dense_variables(std::vector<Contribution>& contributions) {
    constexpr std::size_t kMinDenseCount = 4;
    constexpr std::size_t kMaxDenseCount = 40;
    std::vector<LdlPattern::Edge> edges;
    for (const Contribution& c : contributions) {
      if (c.column >= 0) edges.emplace_back(std::minmax(c.row, c.column));
    }
    std::ranges::sort(edges);
    edges.erase(std::ranges::unique(edges).begin(), edges.end());
    std::vector<std::size_t> degrees(dimension_);
    for (const auto& [row, column] : edges) {
      ++degrees[row];
      ++degrees[column];
    }
    for (const auto& substitution : gaussian_.recurrences.get_substitutions())
      degrees[coordinates_[substitution.innovation]] = 0;
    const auto is_dense = [&](std::size_t degree) { return degree > 2 * kMaxDenseCount + dimension_ / 20; };
    const std::size_t dense_count = std::ranges::count_if(degrees, is_dense);
    const auto update_count = static_cast<double>(dimension_ * dense_count * dense_count) / 2;
    if (dense_count < kMinDenseCount || dense_count > kMaxDenseCount ||
        update_count < kUpdatesPerNanosecond * gradient_ns_)
      return;
    for (Contribution& c : contributions) {
      if (c.column < 0) continue;
      if (is_dense(degrees[c.row])) std::swap(c.row, c.column);
      if (!is_dense(degrees[c.column])) continue;
      const Node value =
          gaussian_.graph.add({.op = ir::Op::Param, .immediate = static_cast<double>(c.column)});
      c = {c.row, kVectorColumn, gaussian_.graph.add_product(c.factor, value), -c.coefficient};
    }
  }

  /// Returns nothing if the factorization is too expensive.
  std::optional<SparseSystem> build_system(std::span<const int> parts) {
    constexpr double kMaxUpdatesPerVariable = 400;
    SparseSystem system{.contributions = collect_contributions(parts),
                        .indices = std::vector(dimension_, -1)};
    condition_on_dense_variables(system.contributions);
    std::vector<bool> has_diagonal(dimension_);
    std::vector<bool> is_dependent(dimension_);  // Otherwise a constant metric whitens it as well.
    for (const Contribution& c : system.contributions) {
      const bool is_edge = c.column >= 0 && c.column != c.row;
      if (c.row == c.column) has_diagonal[c.row] = true;
      if (is_edge || c.factor != kOne) is_dependent[c.row] = true;
      if (is_edge) is_dependent[c.column] = true;
    }
    for (std::size_t i = 0; i < dimension_; ++i) {
      if (!has_diagonal[i] || !is_dependent[i]) continue;
      system.indices[i] = static_cast<int>(system.coordinates.size());
      system.coordinates.push_back(static_cast<int>(i));
    }
    if (system.coordinates.empty()) return std::nullopt;
    std::erase_if(system.contributions, [&](const Contribution& c) {
      return system.indices[c.row] < 0 || (c.column >= 0 && system.indices[c.column] < 0);
    });
    std::vector<LdlPattern::Edge> edges;
    for (const Contribution& c : system.contributions) {
      if (c.column >= 0 && c.column != c.row)
        edges.emplace_back(system.indices[c.row], system.indices[c.column]);
    }
    const int size = static_cast<int>(system.coordinates.size());
    std::optional<LdlPattern> pattern = LdlPattern::analyze(
        size, edges, std::max(kMaxUpdatesPerVariable * size, kUpdatesPerNanosecond * gradient_ns_));
    if (!pattern) return std::nullopt;
    system.pattern = std::move(*pattern);
    system.pattern.low_rank_count = static_cast<int>(gaussian_.low_rank_columns.size());
    return system;
  }

  static void add_components(const SparseSystem& system, TransformPlan& plan) {
    std::map<Node, Terms> terms_by_factor;  // The variable of each term is the index of an entry.
    for (const Contribution& c : system.contributions) {
      const int row = system.indices[c.row];
      const int entry =
          c.column < 0
              ? plan.pattern.get_vector_start(plan.pattern.low_rank_count + c.column - kVectorColumn) +
                    plan.pattern.ranks[row]
              : plan.pattern.find_matrix_entry(row, system.indices[c.column]);
      terms_by_factor[c.factor].push_back({static_cast<Variable>(entry), kOne, c.coefficient});
    }
    plan.constant_entries.resize(plan.pattern.get_entry_count());
    for (auto& [factor, terms] : terms_by_factor) {
      analysis::normalize_terms(terms);
      if (factor == kOne) {
        for (const Term& term : terms) plan.constant_entries[term.variable] = term.coefficient;
      } else if (!terms.empty()) {
        plan.components.push_back(pack_component(factor, terms));
      }
    }
  }

  void add_steps(TransformPlan& plan) {
    analysis::ExpressionGraph& graph = gaussian_.graph;
    std::map<Node, int> state_factor_counts;
    for (const auto& [innovation, terms] : gaussian_.recurrences.get_substitutions()) {
      for (const Term& term : terms) {
        const int index =
            term.variable == kNoVariable ? static_cast<int>(dimension_) : coordinates_[term.variable];
        plan.step_terms.push_back({index, term.factor, term.coefficient});
      }
      plan.step_starts.push_back(static_cast<int>(plan.step_terms.size()));
      ++state_factor_counts[terms.front().factor];
    }
    plan.step_log_jacobian = graph.add_constant(0);
    for (const auto [factor, count] : state_factor_counts) {
      const Node logarithm = graph.add({ir::Op::Log, {graph.add({ir::Op::Abs, {factor}})}});
      plan.step_log_jacobian = graph.add(
          {ir::Op::Add, {plan.step_log_jacobian, graph.add_product(graph.add_constant(count), logarithm)}});
    }
  }

  void extract_program(TransformPlan& plan) const {
    std::vector<Node*> roots{&plan.step_log_jacobian};
    for (TransformPlan::Component& component : plan.components) roots.push_back(&component.factor);
    for (TransformPlan::StepTerm& term : plan.step_terms) roots.push_back(&term.factor);
    plan.program = gaussian_.graph.extract(roots);
    plan.fallback_values.resize(plan.program.size());
    plan.program.evaluate(points_.back(), plan.fallback_values);
  }

  /// Adds a weak normal term for each direction that the approximation leaves flat. Returns whether the
  /// factorization at the reference point is finite.
  bool regularize_pivots(TransformPlan& plan) const {
    constexpr double kMinRelativePivot = 1e-11;
    constexpr double kRelativeRidge = 1e-4;
    GaussianMap map(plan.pattern);
    assemble_entries(plan, plan.fallback_values, map);
    const std::vector<double> entries = map.entries;
    if (!std::isfinite(map.factor() + plan.fallback_values[plan.step_log_jacobian])) return false;
    std::vector<Variable> last_variables(dimension_);
    for (Variable v = 0; v < coordinates_.size(); ++v) last_variables[coordinates_[v]] = v;
    for (int k = 0; k < plan.pattern.size(); ++k) {
      if (map.get_relative_pivot(k) >= kMinRelativePivot) continue;
      const double ridge = kRelativeRidge * entries[k];
      plan.constant_entries[k] += ridge;
      plan.constant_entries[plan.pattern.size() + k] +=
          ridge * compute_mean(last_variables[plan.coordinates[k]], kOne);
    }
    return std::ranges::all_of(entries, [](double entry) { return std::isfinite(entry); });
  }

  [[nodiscard]] double estimate_relative_cost(const TransformPlan& plan) const {
    std::size_t weight_count = plan.step_terms.size();
    for (const TransformPlan::Component& component : plan.components)
      weight_count += component.runs.size() + component.coefficients.size() / 4;
    // In nanoseconds.
    const auto transform_time = static_cast<double>(
        60 + 15 * plan.coordinates.size() + (8 + 4 * plan.pattern.low_rank_count) * plan.pattern.rows.size() +
        2 * plan.pattern.update_targets.size() + 2 * weight_count + 12 * plan.program.size());
    return 1 + transform_time / (gradient_ns_ + 100 + 4 * static_cast<double>(dimension_));
  }

  /// Returns the indices of the parameters that have any of `coordinates`.
  [[nodiscard]] std::set<int> find_blocks(const auto& coordinates) const {
    return {std::from_range, std::views::transform(coordinates, [&](std::size_t i) { return blocks_[i]; })};
  }

  /// Pairs the elements of the first latent parameter that has scale parameters of its own size with theirs.
  [[nodiscard]] std::vector<std::vector<int>> find_local_scale_groups(const TransformPlan& plan) const {
    constexpr std::size_t kMinGroupCount = 16;
    const std::set<int> scale_blocks = find_blocks(plan.program.get_coordinates());
    for (const int latent : find_blocks(plan.coordinates)) {
      const std::size_t count = parameters_[latent].coordinate_count;
      std::vector<int> blocks{latent};
      std::ranges::copy_if(scale_blocks, std::back_inserter(blocks), [&](int k) {
        return k != latent && parameters_[k].is_logarithm && parameters_[k].coordinate_count == count;
      });
      if (count < kMinGroupCount || blocks.size() == 1) continue;
      std::vector<std::vector<int>> groups(count);
      for (const int block : blocks) {
        auto coordinate = static_cast<int>(std::ranges::find(blocks_, block) - blocks_.begin());
        for (std::vector<int>& group : groups) group.push_back(coordinate++);
      }
      return groups;
    }
    return {};
  }

  [[nodiscard]] std::string describe_plan(const TransformPlan& plan) const {
    const auto list_parameters = [&](const auto& coordinates) {
      const std::vector names(std::from_range, std::views::transform(find_blocks(coordinates), [&](int k) {
                                return parameters_[k].name;
                              }));
      return fmt::format("`{}`", fmt::join(names, "`, `"));
    };
    const std::vector<std::size_t> scales = plan.program.get_coordinates();
    return list_parameters(plan.coordinates) + (scales.empty() ? "" : " given " + list_parameters(scales));
  }

  analysis::LatentGaussian gaussian_;
  std::span<const std::vector<double>> points_;
  std::span<const ParameterBlock> parameters_;
  std::size_t dimension_;
  double gradient_ns_;
  std::vector<int>
      coordinates_;          ///< The coordinate that holds each variable. A state takes its innovation's.
  std::vector<int> blocks_;  ///< The index of each coordinate's parameter.
  std::vector<ReferenceValues> reference_values_;
};

}  // namespace

std::shared_ptr<const TransformPlan> plan_transform(analysis::LatentGaussian gaussian,
                                                    std::span<const std::vector<double>> points,
                                                    std::span<const ParameterBlock> parameters,
                                                    double gradient_ns) {
  return Planner(std::move(gaussian), points, parameters, gradient_ns).run();
}

}  // namespace ppc::transform
