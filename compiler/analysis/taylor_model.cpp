#include "compiler/analysis/taylor_model.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/evaluate.h"

namespace ppc::analysis {
namespace {

/// Longer sums of squares are dropped inside a nonlinear function, so that a nonlinear recursion does not
/// accumulate them.
constexpr std::size_t kMaxNestedSquareCount = 16;

TaylorModel wrap_form(FormPointer form, double value) {
  form->value = value;
  return {.value = value, .base = std::move(form)};
}

/// Returns the function of `base` with the given value and derivatives.
TaylorModel create_expansion(FormPointer base, double value, double slope, double curvature) {
  return {value, value - slope * base->value, slope, curvature, false, std::move(base)};
}

FormPointer drop_squares(const FormPointer& form, std::size_t max_count = 0) {
  if (form->squares.size() <= max_count) return form;
  FormPointer copy(new Form);
  copy->terms = form->terms;
  copy->value = form->value;
  copy->has_latents = true;
  copy->is_affine = false;
  return copy;
}

}  // namespace

TaylorModel compose_function(const TaylorModel& a, double value, UnaryDerivatives derivatives) {
  const auto [first, second] = derivatives;
  return create_expansion(drop_squares(a.base, kMaxNestedSquareCount), value, first * a.slope,
                          first * a.curvature + second * a.slope * a.slope);
}

void normalize_terms(Terms& terms) {
  const auto get_key = [](const Term& term) { return std::pair(term.variable, term.factor); };
  std::ranges::sort(terms, {}, get_key);
  auto output = terms.begin();
  for (auto input = terms.begin(); input != terms.end();) {
    Term sum = *input;
    double magnitude = std::abs(sum.coefficient);
    for (++input; input != terms.end() && get_key(*input) == get_key(sum); ++input) {
      sum.coefficient += input->coefficient;
      magnitude += std::abs(input->coefficient);
    }
    if (std::abs(sum.coefficient) > 1e-12 * magnitude) *output++ = sum;
  }
  terms.erase(output, terms.end());
}

TaylorModel TaylorAlgebra::create_term(const Term& term, double value) {
  FormPointer form(new Form);
  form->terms.push_back(term);
  form->has_latents = term.variable != kNoVariable;
  return wrap_form(std::move(form), value);
}

void TaylorAlgebra::append(Form& form, const TaylorModel& a, double coefficient, Node factor) {
  const double shift = a.base ? a.shift : a.value;
  if (shift != 0) form.terms.push_back({kNoVariable, factor, coefficient * shift});
  if (!a.base) return;
  const Form& base = *a.base;
  form.has_latents |= base.has_latents;
  form.is_affine &= a.is_affine && base.is_affine;
  form.lineage |= base.lineage;
  if (a.curvature != 0) form.squares.push_back({a.base, factor, coefficient * a.curvature});
  const double slope = coefficient * a.slope;
  if (slope == 0) return;
  work += std::ssize(base.terms) + std::ssize(base.squares);
  for (const Term& term : base.terms)
    form.terms.push_back({term.variable, graph_.add_product(factor, term.factor), slope * term.coefficient});
  for (const Square& square : base.squares)
    form.squares.push_back({square.base, graph_.add_product(factor, square.factor), slope * square.weight});
}

FormPointer TaylorAlgebra::create_form(const TaylorModel& a) {
  FormPointer form(new Form);
  form->terms.reserve((a.base ? a.base->terms.size() : 0) + 4);
  append(*form, a);
  form->value = a.value;
  return form;
}

Term TaylorAlgebra::reduce_to_term(const TaylorModel& a) {
  if (!a.base) return {.coefficient = a.value};
  if (a.shift == 0 && a.base->terms.size() == 1)
    return {.factor = a.base->terms[0].factor, .coefficient = a.slope * a.base->terms[0].coefficient};
  const FormPointer form = create_form(a);
  normalize_terms(form->terms);
  std::optional<Node> sum;
  for (const Term& term : form->terms) {
    const Node node = graph_.add_product(graph_.add_constant(term.coefficient), term.factor);
    sum = sum ? graph_.add({ir::Op::Add, {*sum, node}}) : node;
  }
  return {.factor = sum.value_or(kOne), .coefficient = sum ? 1.0 : 0.0};
}

Node TaylorAlgebra::reduce_to_node(const TaylorModel& a) {
  const Term term = reduce_to_term(a);
  return graph_.add_product(graph_.add_constant(term.coefficient), term.factor);
}

TaylorModel TaylorAlgebra::scale(TaylorModel a, double factor) {
  for (double* field : {&a.value, &a.shift, &a.slope, &a.curvature}) *field *= factor;
  if (factor == 0) a.base = nullptr;
  return a;
}

TaylorModel TaylorAlgebra::add(TaylorModel a, const TaylorModel& b) {
  constexpr std::size_t kMaxUnmergedTermCount = 16;
  if (!a.base && b.base) return add(b, a);
  const double value = a.value + b.value;
  if (!b.base || a.base == b.base) {
    a.value = value;
    a.shift += b.base ? b.shift : b.value;
    if (!b.base) return a;
    a.slope += b.slope;
    a.curvature += b.curvature;
    a.is_affine &= b.is_affine;
    return a;
  }
  // A sum that nothing else refers to grows in place, so a reduction takes linear time.
  const bool is_reusable = a.base->use_count() == 1 && a.is_affine && a.slope == 1;
  FormPointer form = is_reusable ? std::move(a.base) : create_form(a);
  if (is_reusable && a.shift != 0) form->terms.push_back({.coefficient = a.shift});
  append(*form, b);
  if (!is_reusable && form->terms.size() > kMaxUnmergedTermCount) normalize_terms(form->terms);
  return wrap_form(std::move(form), value);
}

TaylorModel TaylorAlgebra::multiply(const TaylorModel& a, const TaylorModel& b) {
  if (!a.base || !b.base) return a.base ? scale(a, b.value) : scale(b, a.value);
  if (a.has_latents()) return b.has_latents() ? multiply_latents(a, b) : multiply(b, a);
  const Term multiplier = reduce_to_term(a);
  if (!b.has_latents()) {
    const Term other = reduce_to_term(b);
    return create_term({.factor = graph_.add_product(multiplier.factor, other.factor),
                        .coefficient = multiplier.coefficient * other.coefficient},
                       a.value * b.value);
  }
  FormPointer form(new Form);
  append(*form, b, multiplier.coefficient, multiplier.factor);
  return wrap_form(std::move(form), a.value * b.value);
}

TaylorModel TaylorAlgebra::multiply_latents(const TaylorModel& a, const TaylorModel& b) {
  const double value = a.value * b.value;
  is_exact &= a.base == b.base && a.is_affine && b.is_affine && a.base->is_affine;
  if (a.base == b.base) {
    return create_expansion(drop_squares(a.base), value, a.value * b.slope + b.value * a.slope,
                            a.value * b.curvature + b.value * a.curvature + 2 * a.slope * b.slope);
  }
  FormPointer form = create_form({.value = -value});
  append(*form, a, b.value);
  append(*form, b, a.value);
  normalize_terms(form->terms);
  form->squares.clear();
  form->is_affine = false;
  return wrap_form(std::move(form), value);
}

TaylorModel TaylorAlgebra::divide(const TaylorModel& a, const TaylorModel& b) {
  const double inverse = 1 / b.value;
  if (!b.base) return scale(a, inverse);
  is_exact &= !b.has_latents();
  if (b.has_latents())
    return multiply(a, compose_function(b, inverse, {-inverse * inverse, 2 * inverse * inverse * inverse}));
  const Term term = reduce_to_term(b);
  return multiply(
      a, create_term({.factor = graph_.add_reciprocal(term.factor), .coefficient = 1 / term.coefficient},
                     inverse));
}

TaylorModel TaylorAlgebra::apply_unary(ir::Op op, const TaylorModel& a) {
  if (op == ir::Op::Neg) return scale(a, -1);
  const double value = *ir::evaluate_real(op, a.value, 0);
  is_exact &= !a.has_latents();
  if (a.has_latents()) return compose_function(a, value, differentiate_unary(op, a.value, value));
  return apply_opaque({op}, std::array{&a}, value);
}

TaylorModel TaylorAlgebra::apply_opaque(Expression expression, std::span<const TaylorModel* const> operands,
                                        double value) {
  if (operands.size() > expression.operands.size() ||
      std::ranges::any_of(operands, &TaylorModel::has_latents) ||
      std::ranges::none_of(operands, [](const TaylorModel* operand) { return operand->base != nullptr; }))
    return {.value = value};
  for (std::size_t k = 0; k < operands.size(); ++k) expression.operands[k] = reduce_to_node(*operands[k]);
  return create_term({.factor = graph_.add(expression), .coefficient = 1}, value);
}

double TaylorAlgebra::compute_slope_ratio(const TaylorModel& a, const TaylorModel& b) const {
  if (!a.has_latents()) return 0;
  if (a.base == b.base) return a.slope / b.slope;
  if (b.base->terms.empty()) return 0;
  const Variable variable = std::ranges::min(b.base->terms, {}, &Term::variable).variable;
  const auto compute_slope = [&](const TaylorModel& model) {
    double sum = 0;
    for (const Term& term : model.base->terms)
      sum += term.variable == variable ? term.coefficient * graph_.get_value(term.factor) : 0;
    return model.slope * sum;
  };
  return compute_slope(a) / compute_slope(b);
}

TaylorModel TaylorAlgebra::apply_derived(std::span<const TaylorModel* const> operands) {
  const double value = operands[0]->value;
  TaylorModel result{.value = value};
  for (std::size_t k = 1; k < operands.size(); k += 2) {
    const TaylorModel& argument = *operands[k];
    const TaylorModel& partial = *operands[k + 1];
    if (!argument.has_latents()) continue;
    is_exact = false;
    const double second = compute_slope_ratio(partial, argument);
    result = add(std::move(result),
                 compose_function(argument, 0, {partial.value, std::isfinite(second) ? second : 0}));
  }
  // A value that is treated as a constant must not have a derivative in the scales.
  if (result.base || !operands[0]->base) return result;
  for (std::size_t k = 1; k < operands.size(); k += 2) {
    if (!operands[k]->base) continue;
    const bool is_first = !result.base;
    result = apply_opaque({.op = ir::Op::Derived, .immediate = is_first ? 0.0 : 1.0},
                          std::array{is_first ? operands[0] : &result, operands[k], operands[k + 1]}, value);
  }
  return result;
}

}  // namespace ppc::analysis
