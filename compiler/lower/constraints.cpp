#include "compiler/lower/constraints.h"

#include "compiler/lower/calls.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/indexing.h"
#include "compiler/lower/message.h"

namespace ppc::lower {
namespace {

using ast::Constraint;

/// The stem of the library's names for a constraint on a whole vector or matrix, or empty.
std::string structure_name(Constraint constraint) {
  switch (constraint) {
    case Constraint::Simplex: return "simplex";
    case Constraint::UnitVector: return "unit_vector";
    case Constraint::SumToZero: return "sum_to_zero";
    case Constraint::Ordered: return "ordered";
    case Constraint::PositiveOrdered: return "positive_ordered";
    case Constraint::CholeskyFactorCorr: return "cholesky_factor_corr";
    case Constraint::CholeskyFactorCov: return "cholesky_factor_cov";
    case Constraint::CorrMatrix: return "corr_matrix";
    case Constraint::CovMatrix: return "cov_matrix";
    case Constraint::StochasticColumn: return "stochastic_column";
    case Constraint::StochasticRow: return "stochastic_row";
    default: return {};
  }
}

/// Calls a library function on one vector or matrix, and then `sizes`.
Leaves call_on(const Context& context, const std::string& name, const Tensor& subject,
               const Indices& sizes = {}) {
  std::vector<ast::Type> types(1 + sizes.size(), {ast::Base::Int});
  types[0] = {subject.is_matrix ? ast::Base::Matrix : ast::Base::Vector};
  Arguments arguments{{{subject}}};
  for (const ir::Value size : sizes) arguments.push_back({{scalar(size)}, true});
  return call_library(context, name, types, std::move(arguments));
}

void for_each_array_index(ir::Builder& b, const Extent& leaf,
                          const std::function<void(const Indices&)>& body) {
  for_each_index(b, {.shape = leaf.array}, body);
}

/// A bound, offset or multiplier, as a scalar or with the shape of `subject`.
Operand evaluate_bound(Frame& frame, const ast::Expr& expr, const Tensor& subject) {
  Operand operand = evaluate_operand(frame, expr);
  Tensor& bound = operand.leaves[0];
  if (bound.rank() == 0) return operand;
  const Indices outer(subject.shape.begin(), subject.shape.end() - std::ssize(bound.shape));
  if (!outer.empty()) bound = repeat(frame.context.b, bound, outer);
  frame.context.at(expr.span).check_same_shape(subject, bound);
  return operand;
}

void validate_bounds(Frame& frame, const Context& context, const ast::SizedType& type, const Tensor& value) {
  Emitter& b = context.b;
  Arguments arguments{{{value}}};
  if (type.lower) arguments.push_back(evaluate_bound(frame, *type.lower, value));
  if (type.upper) arguments.push_back(evaluate_bound(frame, *type.upper, value));
  const std::string check = !type.upper   ? "check_greater_or_equal"
                            : !type.lower ? "check_less_or_equal"
                                          : "check_bounded";
  const std::vector<ast::Type> types(arguments.size(),
                                     {type.base == ast::Base::Int ? ast::Base::Int : ast::Base::Real});
  for_each_index(b, value, [&](const Indices& at) {
    Arguments scalars;
    for (const Operand& argument : arguments) scalars.push_back({{load_element(b, argument.leaves[0], at)}});
    call_library(context, check, types, std::move(scalars));
  });
}

}  // namespace

Indices get_unconstrained_sizes(const Context& context, const Extent& extent) {
  Emitter& b = context.b;
  const Indices& sizes = extent.inner_sizes;
  const auto subtract_checked = [&](ir::Value size, ir::Value minimum) {
    context.check(b.le(minimum, size), abi::Status::Fatal, [&](Message& message) {
      message.add("a parameter of type " + structure_name(extent.type->constraint) + " cannot have size ");
      message.shape({.shape = sizes});
    });
    return b.apply(ir::Op::Max, {b.sub(size, minimum), b.integer(0)});
  };
  const auto subtract_one = [&](ir::Value size) { return subtract_checked(size, b.integer(1)); };
  const auto triangle = [&](std::int64_t extra) {
    return b.div(b.mul(sizes[1], b.add(sizes[1], b.integer(extra))), b.integer(2));
  };
  switch (extent.type->constraint) {
    case Constraint::Simplex: return {subtract_one(sizes[0])};
    case Constraint::SumToZero:
      return extent.is_matrix() ? Indices{subtract_one(sizes[0]), subtract_one(sizes[1])}
                                : Indices{subtract_one(sizes[0])};
    case Constraint::StochasticColumn: return {subtract_one(sizes[0]), sizes[1]};
    case Constraint::StochasticRow: return {sizes[0], subtract_one(sizes[1])};
    case Constraint::CholeskyFactorCorr:
    case Constraint::CorrMatrix: return {triangle(-1)};
    case Constraint::CovMatrix: return {triangle(1)};
    case Constraint::CholeskyFactorCov:
      return {b.add(triangle(1), b.mul(subtract_checked(sizes[0], sizes[1]), sizes[1]))};
    default: return sizes;
  }
}

Tensor map_elements(Frame& frame, const Context& context, const ast::SizedType& type,
                    const std::string& suffix, const Tensor& subject, const ElementSelector* selector) {
  const bool is_affine = type.offset || type.multiplier;
  if (!is_affine && !type.lower && !type.upper) return subject;
  Arguments arguments{{{subject}}};
  const auto evaluate_selected = [&](const ast::Expr& expr) {
    Operand bound = evaluate_bound(frame, expr, selector != nullptr ? selector->whole : subject);
    if (selector != nullptr && bound.leaves[0].rank() > 0)
      bound.leaves[0] = selector->select(bound.leaves[0]);
    return bound;
  };
  const auto add = [&](const ast::ExprPtr& expr, double otherwise) {
    arguments.push_back(expr ? evaluate_selected(*expr) : Operand{{scalar(context.b.real(otherwise))}, true});
  };
  if (is_affine) {
    add(type.offset, 0);
    add(type.multiplier, 1);
  }
  if (type.lower) arguments.push_back(evaluate_selected(*type.lower));
  if (type.upper) arguments.push_back(evaluate_selected(*type.upper));
  const std::string stem =
      is_affine ? "offset_multiplier"
                : std::string(type.lower ? "lower_" : "") + (type.upper ? "upper_" : "") + "bound";
  const std::vector<ast::Type> types(arguments.size(), {ast::Base::Real});
  return call_library(context, stem + suffix, types, std::move(arguments))[0];
}

Tensor constrain(Frame& frame, const Context& context, const Extent& leaf, const Tensor& unconstrained) {
  Emitter& b = context.b;
  const std::string structure = structure_name(leaf.type->constraint);
  if (structure.empty())
    return load_if_scalar(b, map_elements(frame, context, *leaf.type, "_jacobian", unconstrained));

  // A matrix that is made from a vector must be told its size.
  Indices sizes;
  if (leaf.is_matrix() && !unconstrained.is_matrix) sizes = {leaf.inner_sizes[0]};
  if (leaf.type->constraint == Constraint::CholeskyFactorCov) sizes = leaf.inner_sizes;
  const auto transform = [&](const Indices& at) {
    return call_on(context, structure + "_jacobian", part(b, unconstrained, at), sizes)[0];
  };
  if (leaf.array.empty())
    return make_dense_view(b, make_contiguous(b, transform({})).view.buffer, leaf.inner_sizes,
                           leaf.is_matrix());
  const Tensor result = allocate(b, ir::Type::Real, leaf.shape(), leaf.is_matrix());
  for_each_array_index(b, leaf, [&](const Indices& at) { store(b, part(b, result, at), transform(at)); });
  return result;
}

void unconstrain(Frame& frame, const Context& context, const Extent& leaf, const Tensor& value,
                 const Tensor& unconstrained) {
  Emitter& b = context.b;
  const std::string structure = structure_name(leaf.type->constraint);
  if (structure.empty())
    return store(b, unconstrained, map_elements(frame, context, *leaf.type, "_unconstrain", value));
  for_each_array_index(b, leaf, [&](const Indices& at) {
    store(b, part(b, unconstrained, at), call_on(context, structure + "_unconstrain", part(b, value, at))[0]);
  });
}

void store_bounds(Frame& frame, const Context& context, const ast::SizedType& type, const Tensor& lower,
                  const Tensor& upper) {
  Emitter& b = context.b;
  store(b, lower, evaluate_bound(frame, *type.lower, lower).leaves[0]);
  store(b, upper, evaluate_bound(frame, *type.upper, lower).leaves[0]);
  for_each_index(b, lower, [&](const Indices& at) {
    const Tensor first = load_element(b, lower, at);
    const ir::Value last = element(b, upper, at);
    context.check(b.le(first.value, last), abi::Status::Fatal, [&](Message& message) {
      message.name(first, "an integer parameter").add(" has the lower bound ").add(first.value);
      message.add(", which is above its upper bound ").add(last);
    });
  });
}

void validate(Frame& frame, const Context& context, const Extent& leaf, const Tensor& value) {
  if (leaf.type->lower || leaf.type->upper) return validate_bounds(frame, context, *leaf.type, value);
  const std::string structure = structure_name(leaf.type->constraint);
  if (structure.empty()) return;
  for_each_array_index(context.b, leaf, [&](const Indices& at) {
    call_on(context, "check_" + structure, part(context.b, value, at));
  });
}

}  // namespace ppc::lower
