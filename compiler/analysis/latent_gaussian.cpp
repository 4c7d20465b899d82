#include "compiler/analysis/latent_gaussian.h"

#include <algorithm>
#include <cmath>

#include "compiler/analysis/taylor_interpreter.h"

namespace ppc::analysis {
namespace {

using Coupling = LatentGaussian::Coupling;

/// Sums the terms of a log density into a linear and a quadratic form.
class GaussianAccumulator {
 public:
  explicit GaussianAccumulator(ExpressionGraph& graph) : graph_(graph) {}

  void add(const TaylorModel& model) {
    for (const Term& term : model.base->terms)
      add_linear(term.variable, term.factor, model.slope * term.coefficient);
    for (const Square& square : model.base->squares)
      add_square(*square.base, square.factor, -model.slope * square.weight);
    add_square(*model.base, kOne, -model.curvature);
  }

  void finish(double weight, LatentGaussian& gaussian) {
    if (long_squares_.size() > kMaxLongSquareCount) long_squares_.clear();
    for (auto& [terms, factor, precision, weighted_value] : long_squares_) {
      add_square_center(terms, factor, precision, weighted_value / precision);
      std::erase_if(terms, [](const Term& term) { return term.variable == kNoVariable; });
      const Node root =
          factor == kOne ? kOne : graph_.add({ir::Op::Sqrt, {graph_.add({ir::Op::Abs, {factor}})}});
      for (Term& term : terms)
        term = {term.variable, graph_.add_product(root, term.factor),
                std::sqrt(weight * std::abs(precision)) * term.coefficient};
      gaussian.low_rank_columns.push_back(std::move(terms));
    }
    for (const auto& [key, sum] : linear_) {
      if (std::abs(sum.value) > 1e-11 * sum.magnitude)
        gaussian.linear.push_back({key.first, key.second, weight * sum.value});
    }
    for (const auto& [coupling, sum] : couplings_) gaussian.couplings.emplace_back(coupling, weight * sum);
  }

 private:
  struct Sum {
    double value = 0;
    double magnitude = 0;  ///< The sum of the absolute values, which bounds the rounding error.
  };

  /// The sum of the squares of one long form, over the points of expansion.
  struct LongSquare {
    Terms terms;
    Node factor;
    double precision = 0;
    double weighted_value = 0;  ///< The sum of the products of precision and value.
  };

  static constexpr std::size_t kMaxLongSquareCount = 8;

  struct CouplingHash {
    std::size_t operator()(const Coupling& c) const {
      std::size_t hash = 0;
      for (const std::uint32_t field : {c.row, c.column, c.row_factor, c.column_factor, c.weight})
        hash = hash * 1'000'003 + field;
      return hash;
    }
  };

  void add_linear(Variable variable, Node factor, double coefficient) {
    if (variable == kNoVariable || !std::isnormal(coefficient)) return;
    Sum& sum = linear_[{variable, factor}];
    sum.value += coefficient;
    sum.magnitude += std::abs(coefficient);
  }

  /// Adds −`precision` × `factor` × (`base` − its value)² / 2. A convex square is omitted, so that the
  /// quadratic form is positive semidefinite.
  void add_square(Form& base, Node factor, double precision) {
    constexpr std::size_t kMaxTermCount = 100;
    if (!std::isnormal(precision) || !(precision * graph_.get_value(factor) > 0)) return;
    Terms& terms = base.terms;
    normalize_terms(terms);
    if (terms.size() > kMaxTermCount) return add_long_square(base, factor, precision);
    add_square_center(terms, factor, precision, base.value);
    const auto end = find_constant_terms(terms);
    for (auto row = terms.cbegin(); row != end; ++row) {
      for (const Term& column : std::ranges::subrange(row, end)) {
        couplings_[{row->variable, column.variable, row->factor, column.factor, factor}] +=
            precision * row->coefficient * column.coefficient;
      }
    }
  }

  /// Adds the part of −`precision` × `factor` × (`terms` − `value`)² / 2 that is linear in the latents.
  void add_square_center(const Terms& terms, Node factor, double precision, double value) {
    const auto constants = find_constant_terms(terms);
    for (const Term& row : std::ranges::subrange(terms.begin(), constants)) {
      const double row_weight = precision * row.coefficient;
      const Node row_factor = graph_.add_product(factor, row.factor);
      add_linear(row.variable, row_factor, row_weight * value);
      for (const Term& constant : std::ranges::subrange(constants, terms.end()))
        add_linear(row.variable, graph_.add_product(row_factor, constant.factor),
                   -row_weight * constant.coefficient);
    }
  }

  /// `terms` must be sorted.
  static Terms::const_iterator find_constant_terms(const Terms& terms) {
    return std::ranges::lower_bound(terms, kNoVariable, {}, &Term::variable);
  }

  /// If there are too many, all are omitted.
  void add_long_square(const Form& base, Node factor, double precision) {
    if (long_squares_.size() > kMaxLongSquareCount) return;
    auto square = std::ranges::find_if(long_squares_, [&](const LongSquare& other) {
      return other.factor == factor && other.precision * precision > 0 && other.terms == base.terms;
    });
    if (square == long_squares_.end()) square = long_squares_.insert(square, {base.terms, factor});
    square->precision += precision;
    square->weighted_value += precision * base.value;
  }

  ExpressionGraph& graph_;
  std::vector<LongSquare> long_squares_;
  boost::unordered_flat_map<std::pair<Variable, Node>, Sum> linear_;
  boost::unordered_flat_map<Coupling, double, CouplingHash> couplings_;
};

TaylorModel create_coordinate(std::size_t index, double value, CoordinateRole role, ExpressionGraph& graph) {
  if (role == CoordinateRole::Shape) return {.value = value};
  if (role == CoordinateRole::Scale) {
    const Node node = graph.add({.op = ir::Op::Param, .immediate = static_cast<double>(index)});
    return TaylorAlgebra::create_term({kNoVariable, node, 1}, value);
  }
  TaylorModel variable = TaylorAlgebra::create_term({static_cast<Variable>(index), kOne, 1}, value);
  if (role == CoordinateRole::Latent) return variable;
  const double slope = 1 / (value * (1 - value));
  return compose_function(variable, std::log(value / (1 - value)), {slope, (2 * value - 1) * slope * slope});
}

}  // namespace

LatentGaussian approximate_latents(const ir::Function& density, const NativeEnvironment& environment,
                                   std::span<const CoordinateRole> roles,
                                   std::span<const std::vector<double>> points,
                                   const std::atomic<bool>* cancel) {
  LatentGaussian gaussian{.graph = {}, .recurrences = RecurrenceTable(roles.size())};
  GaussianAccumulator accumulator(gaussian.graph);
  TaylorInterpreter interpreter(density, environment, gaussian.graph, gaussian.recurrences, cancel);
  double trace_count = 0;
  for (const std::vector<double>& point : points) {
    gaussian.graph.set_point(point);
    std::vector<TaylorModel> coordinates;
    coordinates.reserve(roles.size());
    for (std::size_t i = 0; i < roles.size(); ++i)
      coordinates.push_back(create_coordinate(i, point[i], roles[i], gaussian.graph));
    interpreter.run(std::move(coordinates), [&](const TaylorModel& term) { accumulator.add(term); });
    ++trace_count;
    if (interpreter.is_exact()) break;
  }
  accumulator.finish(1 / trace_count, gaussian);
  gaussian.matrix_product_work = interpreter.matrix_product_work;
  return gaussian;
}

}  // namespace ppc::analysis
