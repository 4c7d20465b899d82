#include "compiler/lower/calls.h"

#include <algorithm>
#include <stdexcept>

#include "compiler/frontend/frontend.h"
#include "compiler/lower/analysis.h"
#include "compiler/lower/control_flow.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/host.h"
#include "compiler/lower/host_calls.h"
#include "compiler/lower/indexing.h"
#include "compiler/lower/intrinsics.h"
#include "compiler/lower/recursion.h"
#include "ppc/error.h"

namespace ppc::lower {
namespace {

using Broadcast = ast::Function::Broadcast;
using Linkage = ast::Function::Linkage;

bool all_data(const Arguments& arguments) { return std::ranges::all_of(arguments, &Operand::is_data); }

bool is_broadcast(const ast::Function& function, const Arguments& arguments, std::size_t k) {
  return function.arguments[k]->type.is_scalar() && arguments[k].leaves[0].rank() > 0;
}

bool has_effects(const ast::Function& function) {
  return function.name.ends_with("_rng") || function.name.ends_with("_jacobian");
}

bool is_density(const ast::Function& function) {
  return function.name.ends_with("_lpdf") || function.name.ends_with("_lpmf");
}

void mark_variate(const Context& context, const ast::Function& density, const Tensor& variate) {
  Emitter& b = context.b;
  Sites& sites = b.unit.output.sites;
  sites.push_back({context.span, density.name});
  if (!variate.label.name.empty()) sites.back().text = {variate.label.name};
  const std::int64_t site = std::ssize(sites) - 1;
  for_each_index(b, variate, [&](const Indices& at) {
    Indices arguments = variate.label.subscripts ? variate.label.subscripts(at) : at;
    arguments.push_back(element(b, variate, at));
    b.call(kVariateKernel, std::move(arguments), 0, site);
  });
}

Context enter_function(const Context& caller, const ast::Function& function, const Arguments& arguments,
                       bool unnormalized) {
  constexpr int kMaxInliningDepth = 400;
  caller.b.count_operation();
  Context callee = caller;
  if (++callee.call_depth > kMaxInliningDepth) {
    throw_error_at(DiagnosticCode::Limit, caller.span, "calls are nested too deeply, in " + function.name);
  }
  const bool enters_library = function.in_library && !caller.in_library;
  if (is_density(function)) ++callee.density_depth;
  if (is_density(function) || enters_library) callee.drop_constants &= unnormalized;
  if (enters_library) callee.function = function.name;
  if (!function.in_library) callee.function = {};
  callee.in_library = function.in_library;
  if (function.in_library && all_data(arguments)) callee.derivative_order = 0;
  return callee;
}

Leaves call_primitive(const Context& context, const ast::Function& function, const Arguments& arguments) {
  const abi::Primitive* primitive =
      abi::find_primitive(std::string_view(function.name).substr(sizeof("c_") - 1));
  if (primitive == nullptr) throw std::logic_error("internal error: no primitive for " + function.name);
  std::vector<ir::Value> operands;
  for (const Operand& argument : arguments) operands.push_back(argument.leaves[0].value);
  return {scalar(context.b.primitive(*primitive, std::move(operands)))};
}

Leaves call_kernel(const Context& context, const ast::Function& function, const Arguments& arguments) {
  const abi::Kernel* kernel = abi::find_kernel(function.name);
  if (kernel == nullptr) throw std::logic_error("internal error: no kernel for " + function.name);
  std::vector<ir::Value> operands;
  std::uint64_t written = 0;
  for (int k = 0; k < std::ssize(arguments); ++k) {
    const Tensor& argument = arguments[k].leaves[0];
    if (std::ranges::contains(function.written_arguments, k)) written |= std::uint64_t{1} << operands.size();
    operands.push_back(argument.rank() == 0 ? argument.value
                                            : make_contiguous(context.b, argument).view.buffer);
    operands.append_range(argument.shape);
  }
  const ir::Type type = function.result.is_scalar() ? element_type(function.result) : ir::Type::Void;
  const ir::Value result = context.b.call(*kernel, std::move(operands), written, context.site(), type);
  return type == ir::Type::Void ? Leaves{} : Leaves{scalar(result)};
}

/// Lowers one call, with arguments of the declared ranks.
Leaves call_once(const Context& context, const ast::Function& function, Arguments arguments) {
  if (context.b.unit.options.mark_variates && is_density(function) && context.density_depth == 1) {
    for (const Tensor& leaf : arguments[0].leaves) mark_variate(context, function, leaf);
  }
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    Leaves& leaves = arguments[k].leaves;
    leaves = promote(context.b, std::move(leaves), function.arguments[k]->type);
    for (Tensor& leaf : leaves) {
      leaf = load_if_scalar(context.b, std::move(leaf));
      if (!leaf.is_cheap && rereads_argument(function, k)) leaf = copy(context.b, leaf);
    }
  }
  if (function.linkage == Linkage::Primitive) return call_primitive(context, function, arguments);
  if (function.linkage == Linkage::Kernel) return call_kernel(context, function, arguments);
  if (function.linkage == Linkage::Host) return call_host(context, function, std::move(arguments));
  if (function.recursive) return call_recursive(context, function, arguments);
  return inline_body(context, function, std::move(arguments));
}

void check_broadcast_shapes(const Context& context, const ast::Function& function,
                            const Arguments& arguments) {
  const Tensor* first = find_broadcast_argument(function, arguments);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (is_broadcast(function, arguments, k)) context.check_same_shape(*first, arguments[k].leaves[0]);
  }
}

Tensor call_elementwise(const Context& context, const ast::Function& function, Arguments arguments) {
  check_broadcast_shapes(context, function, arguments);
  std::vector<Tensor> operands;
  std::vector<bool> are_data;
  for (Operand& argument : arguments) {
    operands.push_back(std::move(argument.leaves[0]));
    are_data.push_back(argument.is_data);
  }
  const auto call_at = [context, &function, are_data](const std::vector<Tensor>& operands,
                                                      const Indices& at) {
    Arguments scalars;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      scalars.push_back(
          {{operands[k].rank() == 0 ? operands[k] : load_element(context.b, operands[k], at)}, are_data[k]});
    }
    return call_once(context, function, std::move(scalars))[0].value;
  };
  const Tensor result = elementwise(context.b, element_type(function.result), std::move(operands), call_at);
  return has_effects(function) ? copy(context.b, result) : result;
}

void add_terms(const Context& context, ir::Value cell, const ast::Function& function, Arguments arguments) {
  Emitter& b = context.b;
  for_each_element(context, function, std::move(arguments), [&](Arguments scalars, const Indices&) {
    const ir::Value term = call_once(context, function, std::move(scalars))[0].value;
    b.add_to(cell, b.integer(0), term->type == cell->type ? term : b.to_real(term));
  });
}

Leaves call_vectorized(const Context& context, const ast::Function& function, Arguments arguments) {
  Emitter& b = context.b;
  const auto for_each_result = [&](const std::function<void(const Leaves&, const Indices&)>& use) {
    for_each_element(context, function, std::move(arguments), [&](Arguments scalars, const Indices& at) {
      use(call_once(context, function, std::move(scalars)), at);
    });
  };
  if (function.result.base == ast::Base::Void) {
    for_each_result([](const Leaves&, const Indices&) {});
    return {};
  }
  if (function.name.ends_with("_rng")) {
    const Tensor draws = allocate(b, element_type(function.result),
                                  find_broadcast_argument(function, arguments)->shape, false);
    for_each_result(
        [&](const Leaves& draw, const Indices& at) { b.store(draws.view.buffer, at[0], draw[0].value); });
    return {draws};
  }
  const bool multiplies = function.name.ends_with("_cdf");
  const ir::Value total = b.cell(multiplies ? b.real(1) : b.zero(element_type(function.result)));
  if (multiplies) {
    for_each_result(
        [&](const Leaves& factor, const Indices&) { b.set(total, b.mul(b.get(total), factor[0].value)); });
  } else {
    add_terms(context, total, function, std::move(arguments));
  }
  return {scalar(b.get(total))};
}

}  // namespace

const Tensor* find_broadcast_argument(const ast::Function& function, const Arguments& arguments) {
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (is_broadcast(function, arguments, k)) return arguments[k].leaves.data();
  }
  return nullptr;
}

void for_each_element(const Context& context, const ast::Function& function, Arguments arguments,
                      const std::function<void(Arguments, const Indices&)>& body) {
  const Tensor* first = find_broadcast_argument(function, arguments);
  if (first == nullptr) return body(std::move(arguments), {});
  check_broadcast_shapes(context, function, arguments);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (is_broadcast(function, arguments, k)) continue;
    for (Tensor& leaf : arguments[k].leaves) leaf = materialize_if_expensive(context.b, leaf);
  }
  for_each_index(context.b, *first, [&](const Indices& at) {
    Arguments scalars = arguments;
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      if (is_broadcast(function, arguments, k))
        scalars[k].leaves = {load_element(context.b, arguments[k].leaves[0], at)};
    }
    body(std::move(scalars), at);
  });
}

Leaves inline_body(const Context& context, const ast::Function& function, Arguments arguments) {
  const int first_local = context.b.function().size();
  Frame frame{context, all_data(arguments) && !function.name.ends_with("_lp")};
  for (std::size_t k = 0; k < arguments.size(); ++k)
    frame.bind(*function.arguments[k], std::move(arguments[k]));
  Leaves result = lower_function_body(frame, checked_body(function), function.result);
  for (Tensor& leaf : result) {
    leaf.label = {};
    if (!leaf.is_strided() || leaf.view.buffer->number < first_local) continue;
    leaf.ownership = leaf.is_dense && result.size() == 1 ? Ownership::Fresh : Ownership::Stable;
  }
  return result;
}

Leaves call_function(const Context& caller, const ast::Function& function, Arguments arguments,
                     bool unnormalized) {
  const Context context = enter_function(caller, function, arguments, unnormalized);
  if (find_broadcast_argument(function, arguments) == nullptr)
    return call_once(context, function, std::move(arguments));
  if (function.broadcast == Broadcast::Vectorized)
    return call_vectorized(context, function, std::move(arguments));
  return {call_elementwise(context, function, std::move(arguments))};
}

void add_call(const Context& caller, ir::Value cell, const ast::Function& function, Arguments arguments,
              bool unnormalized) {
  const Context context = enter_function(caller, function, arguments, unnormalized);
  add_terms(context, cell, function, std::move(arguments));
}

Leaves call_library(const Context& caller, const std::string& name, const std::vector<ast::Type>& types,
                    Arguments arguments) {
  const ast::Function* function = find_library_function(name, types);
  if (function == nullptr) throw std::logic_error("internal error: the library lacks " + name);
  // The call is not in the user's source, so messages do not name it.
  Context context = caller;
  context.in_library = true;
  return call_function(context, *function, std::move(arguments));
}

Arguments evaluate_arguments(Frame& frame, const ast::Call& call, std::size_t first) {
  Arguments arguments;
  for (std::size_t k = first; k < call.arguments.size(); ++k) {
    arguments.push_back(evaluate_operand(frame, *call.arguments[k]));
  }
  return arguments;
}

Leaves evaluate_call(Frame& frame, const ast::Call& call, const ast::Expr& expr) {
  const Context context = frame.context.at(expr.span);
  if (call.function == nullptr) return evaluate_intrinsic({frame, context, call, expr.type});
  return call_function(context, *call.function, evaluate_arguments(frame, call), call.unnormalized);
}

}  // namespace ppc::lower
