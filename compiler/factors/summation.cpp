#include "compiler/factors/summation.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ppc::factors {
namespace {

using ir::Op;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// Between these bounds, a product that underflowed is negligible in any sum that it enters.
constexpr double kMinSum = 1e-150;
constexpr double kMaxSum = 1e100;
constexpr int kMaxTotalPower = 16;
/// Beyond this, one exponential of a sum is faster than the product.
constexpr std::size_t kMaxFactorCount = 8;
constexpr int kMaxDegreeUnscaled = 24;
/// Constants that differ by more than this stay in the exponents.
constexpr double kMaxConstantSpread = 30;

std::vector<LogWeight*> get_addresses(std::span<LogWeight> weights) {
  return weights | std::views::transform([](LogWeight& weight) { return &weight; }) |
         std::ranges::to<std::vector>();
}

Scalar raise_to_power(Circuit& circuit, Scalar base, int power) {
  if (power == 1) return base;
  const Scalar half = raise_to_power(circuit, base, power / 2);
  const Scalar square = circuit.apply(Op::Mul, {half, half});
  return power % 2 == 0 ? square : circuit.apply(Op::Mul, {square, base});
}

}  // namespace

LogSum sum_in_log_space(Circuit& circuit, std::span<LogWeight> weights) {
  std::vector<Scalar> values;
  for (const LogWeight& weight : weights) {
    const Scalar value = evaluate_weight(circuit, weight);
    values.push_back(
        circuit.apply(Op::Select, {circuit.apply(Op::Eq, {value, value}), value, make_real(-kInfinity)}));
  }
  // The shift is finite even if all weights are zero.
  const Scalar shift = circuit.create_maximum(
      {circuit.create_maximum(values), make_real(std::numeric_limits<double>::lowest())});
  for (Scalar& value : values) value = circuit.apply(Op::Exp, {circuit.apply(Op::Sub, {value, shift})});
  const Scalar sum = circuit.create_sum(0, std::vector(values.size(), 1.0), values);
  return {make_weight(circuit.apply(Op::Add, {shift, circuit.apply(Op::Log, {sum})})), std::move(values)};
}

LogWeight ProductSummation::take_logarithm(Scalar sum, int degree) {
  assumptions_.add(circuit_.apply(Op::And, {circuit_.apply(Op::Le, {make_real(kMinSum), sum}),
                                            circuit_.apply(Op::Le, {sum, make_real(kMaxSum)})}),
                   sum);
  degrees_[sum.node] = degree;
  return make_weight(circuit_.apply(Op::Log, {sum}));
}

/// Recognizes `log`, `log1p`, and the library's `log_or_log1m` and `log_inv_logit`.
std::optional<Scalar> ProductSummation::find_antilogarithm(NodeId node) {
  Circuit& c = circuit_;
  const Scalar term = c.get_value(node);
  if (c.is_operation(term, Op::Log)) return c.get_operand(term, 0);
  if (c.is_operation(term, Op::Log1p)) return c.apply(Op::Add, {c.get_operand(term, 0), make_real(1)});
  if (!c.is_operation(term, Op::Derived) || c.get_operands(node).size() != 3) return std::nullopt;

  const Scalar value = c.get_operand(term, 0);
  const Scalar x = c.get_operand(term, 1);
  const Scalar partial = c.get_operand(term, 2);
  const Scalar one = make_real(1);
  const Scalar zero = make_real(0);
  if (c.is_operation(partial, Op::Div)) {
    const Scalar complement = c.apply(Op::Sub, {one, x});
    const Scalar lost = c.apply(Op::Sub, {c.apply(Op::Sub, {one, complement}), x});
    if (value == c.apply(Op::Log, {x})) return x;
    const Scalar logarithm = c.apply(Op::Log, {complement});
    if (value == c.apply(Op::Add, {logarithm, lost}) || value == c.apply(Op::Add, {lost, logarithm}))
      return complement;
  }
  if (!c.is_operation(value, Op::Sub)) return std::nullopt;
  const Scalar decay = c.apply(Op::Exp, {c.apply(Op::Neg, {c.apply(Op::Abs, {x})})});
  const Scalar is_negative = c.apply(Op::Lt, {x, zero});
  if (value != c.apply(Op::Sub, {c.apply(Op::Select, {is_negative, x, zero}), c.apply(Op::Log1p, {decay})}))
    return std::nullopt;
  const Scalar larger = c.apply(Op::Div, {one, c.apply(Op::Add, {decay, one})});
  const Scalar smaller = c.apply(Op::Mul, {decay, larger});
  return c.apply(Op::Derived, {c.apply(Op::Select, {is_negative, smaller, larger}), x,
                               c.apply(Op::Mul, {smaller, larger})});
}

std::vector<ProductSummation::Product> ProductSummation::factorize(std::span<LogWeight* const> weights) {
  std::vector<Product> products(weights.size());
  for (std::size_t k = 0; k < weights.size(); ++k) {
    Product& product = products[k];
    product.exponent.constant = weights[k]->constant;
    double total_power = 0;
    for (const LogWeight::Term& term : weights[k]->terms) {
      const bool is_power = term.coefficient > 0 && term.coefficient == std::floor(term.coefficient);
      const std::optional<Scalar> base = is_power ? find_antilogarithm(term.node) : std::nullopt;
      if (!base) {
        product.exponent.terms.push_back(term);
        continue;
      }
      total_power += term.coefficient;
      if (total_power > kMaxTotalPower || product.factors.size() == kMaxFactorCount) {
        for (std::size_t j = 0; j < weights.size(); ++j) products[j] = {.exponent = *weights[j]};
        return products;
      }
      const auto power = static_cast<int>(term.coefficient);
      const auto known = degrees_.find(base->node);
      product.degree += power * (known != degrees_.end() ? known->second : 1);
      product.factors.emplace_back(*base, power);
    }
  }
  return products;
}

Scalar ProductSummation::multiply(const Product& product, Scalar exponential) {
  // Earlier sums and the exponential come first, since other states of the next variable share their product.
  Scalar result = exponential;
  for (const bool takes_sums : {true, false}) {
    for (const auto& [base, power] : std::views::reverse(product.factors)) {
      if (degrees_.contains(base.node) != takes_sums) continue;
      if (!takes_sums && !circuit_.is_operation(base, Op::Derived))
        assumptions_.add(circuit_.apply(Op::Le, {make_real(0), base}), base);
      result = circuit_.apply(Op::Mul, {result, raise_to_power(circuit_, base, power)});
    }
  }
  return result;
}

/// Returns the exponential of each of `exponents` minus a shift that prevents overflow, and adds the shift to
/// `shift`.
std::vector<Scalar> ProductSummation::exponentiate(std::span<const LogWeight> exponents, LogWeight& shift) {
  Circuit& c = circuit_;
  const LogWeight& first = exponents[0];
  const auto second = std::ranges::find_if(exponents, [&](const LogWeight& other) { return other != first; });
  std::vector results(exponents.size(), make_real(1));
  if (std::ranges::all_of(exponents,
                          [&](const LogWeight& other) { return other == first || other == *second; })) {
    shift = add_weights(shift, first);
    if (second == exponents.end()) return results;
    // Two values need one exponential.
    const Scalar difference = evaluate_weight(c, add_weights(*second, first, -1));
    assumptions_.add(c.apply(Op::Lt, {c.apply(Op::Abs, {difference}), make_real(kInfinity)}), difference);
    const Scalar is_positive = c.apply(Op::Lt, {make_real(0), difference});
    const Scalar decay =
        c.apply(Op::Exp, {c.apply(Op::Select, {is_positive, c.apply(Op::Neg, {difference}), difference})});
    shift = add_weights(shift, make_weight(c.apply(Op::Select, {is_positive, difference, make_real(0)})));
    for (std::size_t k = 0; k < results.size(); ++k) {
      results[k] = exponents[k] == first ? c.apply(Op::Select, {is_positive, decay, results[k]})
                                         : c.apply(Op::Select, {is_positive, results[k], decay});
    }
    return results;
  }
  std::ranges::transform(exponents, results.begin(),
                         [&](const LogWeight& x) { return evaluate_weight(c, x); });
  const Scalar largest = c.create_maximum(results);
  shift = add_weights(shift, make_weight(largest));
  for (Scalar& result : results) result = c.apply(Op::Exp, {c.apply(Op::Sub, {result, largest})});
  return results;
}

std::optional<LogWeight> ProductSummation::sum_power_series(std::span<const LogWeight> weights) {
  constexpr std::size_t kMinLength = 6;
  constexpr std::size_t kPaddingMultiple = 16;
  constexpr double kRelativeTolerance = 1e-14;
  constexpr double kMaxLogRatio = 100;
  if (weights.size() < kMinLength) return std::nullopt;
  LogWeight step = add_weights(weights[1], weights[0], -1);
  step.constant = 0;
  Scalars operands(1);
  for (std::size_t k = 1; k < weights.size(); ++k) {
    const LogWeight error = add_weights(add_weights(weights[k], weights[k - 1], -1), step, -1);
    const auto is_rounding_error = [&](const LogWeight::Term& term) {
      const double scale =
          std::abs(weights[k].get_coefficient(term.node)) + std::abs(weights[0].get_coefficient(term.node));
      return std::abs(term.coefficient) <= kRelativeTolerance * scale;
    };
    if (std::abs(error.constant) > kMaxLogRatio || !std::ranges::all_of(error.terms, is_rounding_error))
      return std::nullopt;
    operands.push_back(make_real(std::exp(error.constant)));
  }
  while (operands.size() % kPaddingMultiple != 1) operands.push_back(make_real(0));
  operands[0] = circuit_.apply(Op::Exp, {evaluate_weight(circuit_, step)});
  const Scalar sum = circuit_.create({.kind = NodeKind::Polynomial}, {operands.data(), operands.size()});
  return add_weights(weights[0], take_logarithm(sum, kMaxDegreeUnscaled));
}

LogSum ProductSummation::sum(std::span<LogWeight> weights) {
  const std::vector<Product> products = factorize(get_addresses(weights));
  const bool has_exponentials =
      std::ranges::any_of(products, [](const Product& product) { return !product.exponent.terms.empty(); });
  const bool keeps_constants =
      has_exponentials && std::ranges::min(weights, {}, &LogWeight::constant).constant < -kMaxConstantSpread;
  std::vector<LogWeight> exponents;
  std::vector<double> coefficients;
  for (const Product& product : products) {
    exponents.push_back(product.exponent);
    coefficients.push_back(keeps_constants ? 1 : std::exp(std::exchange(exponents.back().constant, 0)));
  }
  LogWeight shift;
  std::vector<Scalar> summands = exponentiate(exponents, shift);
  for (std::size_t k = 0; k < summands.size(); ++k) summands[k] = multiply(products[k], summands[k]);
  const int degree = 1 + std::ranges::max(products, {}, &Product::degree).degree;
  const LogWeight total = take_logarithm(circuit_.create_sum(0, coefficients, summands), degree);
  for (std::size_t k = 0; k < summands.size(); ++k)
    summands[k] = circuit_.apply(Op::Mul, {summands[k], make_real(coefficients[k])});
  return {add_weights(shift, total), std::move(summands)};
}

void ProductSummation::rescale(std::span<LogWeight* const> weights) {
  const std::vector<Product> products = factorize(weights);
  if (std::ranges::max(products, {}, &Product::degree).degree <= kMaxDegreeUnscaled) return;
  std::vector<Scalar> values;
  values.reserve(products.size());
  for (const Product& product : products) values.push_back(multiply(product, make_real(1)));
  const Scalar largest = circuit_.create_maximum(values);
  const Scalar inverse = circuit_.apply(Op::Div, {make_real(1), largest});
  const LogWeight scale = take_logarithm(largest, kMaxDegreeUnscaled);
  for (std::size_t k = 0; k < weights.size(); ++k) {
    assumptions_.add(circuit_.apply(Op::Le, {make_real(kMinSum), values[k]}), values[k]);
    const LogWeight scaled = take_logarithm(circuit_.apply(Op::Mul, {values[k], inverse}), 1);
    *weights[k] = add_weights(add_weights(products[k].exponent, scale), scaled);
  }
}

void ProductSummation::collapse_products(std::span<LogWeight* const> weights) {
  const std::vector<Product> products = factorize(weights);
  for (std::size_t k = 0; k < weights.size(); ++k) {
    LogWeight rest = products[k].exponent;
    const bool is_zero = rest.is_impossible();
    if (weights[k]->failure != LogWeight::kNoFailure) continue;
    if (is_zero) rest = {};
    const Scalar factor =
        products[k].factors.empty()
            ? circuit_.create({.kind = NodeKind::Literal, .index = make_real(is_zero ? 0 : 1).bits})
            : circuit_.materialize(multiply(products[k], make_real(1)));
    degrees_[factor.node] = std::max(products[k].degree, 1);
    *weights[k] = add_weights(rest, make_weight(circuit_.apply(Op::Log, {factor})));
  }
}

}  // namespace ppc::factors
