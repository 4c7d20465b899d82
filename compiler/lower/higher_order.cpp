// The functions that take a function.
#include "compiler/lower/calls.h"
#include "compiler/lower/indexing.h"
#include "compiler/lower/intrinsics.h"
#include "compiler/lower/message.h"
#include "compiler/lower/solvers/solvers.h"

namespace ppc::lower {
namespace {

const ast::Name& callback(const IntrinsicCall& call) { return std::get<ast::Name>(call.argument(0).node); }

/// (f, sliced, grainsize, shared...), as one call of f on all of `sliced`.
Leaves reduce_sum(const IntrinsicCall& call) {
  Emitter& b = call.context.b;
  Arguments arguments = evaluate_arguments(call.frame, call.node, 1);
  const Tensor grainsize = arguments[1].leaves[0];
  call.context.check(b.lt(b.integer(0), grainsize.value), abi::Status::Rejected, [&](Message& message) {
    message.name(grainsize, "the grain size").add(" is ").add(grainsize.value).add(", but must be positive");
  });
  const ir::Value count = arguments[0].leaves[0].shape[0];
  arguments[1] = {{scalar(count)}, true};
  arguments.insert(arguments.begin() + 1, {{scalar(b.integer(1))}, true});

  const ast::Name& name = callback(call);
  const bool unnormalized = name.name.ends_with("_lupdf") || name.name.ends_with("_lupmf");
  const ir::Value total = b.cell(b.real(0));
  b.branch(b.lt(b.integer(0), count),
           [&] { add_call(call.context, total, *name.function, std::move(arguments), unnormalized); });
  return {scalar(b.get(total))};
}

/// (f, shared, parameters, reals, ints): joins the results of f, called on one row of the last three at a
/// time.
Leaves map_rect(const IntrinsicCall& call) {
  Emitter& b = call.context.b;
  Arguments arguments = evaluate_arguments(call.frame, call.node, 1);
  for (Operand& argument : arguments) argument.leaves[0] = materialize_if_expensive(b, argument.leaves[0]);
  const auto jobs = [&](std::size_t k) {
    const Tensor& rows = arguments[k].leaves[0];
    return Tensor{.shape = {rows.shape[0]}, .label = {rows.label.name}};
  };
  call.context.check_same_shape(jobs(1), jobs(2));
  call.context.check_same_shape(jobs(1), jobs(3));

  const ir::Value joined = b.alloc(ir::Type::Real, b.integer(0));
  const ir::Value length = b.cell(b.integer(0));
  b.loop(jobs(1).shape[0], [&](ir::Value job) {
    Arguments row = arguments;
    for (std::size_t k = 1; k < row.size(); ++k) row[k].leaves[0] = part(b, row[k].leaves[0], {job});
    const Tensor result = call_function(call.context, *callback(call).function, std::move(row))[0];
    const ir::Value start = b.get(length);
    const ir::Value end = b.add(start, result.shape[0]);
    b.resize(joined, end);
    b.set(length, end);
    store(b,
          select(b, make_dense_view(b, joined, {end}, false), {{.start = start, .count = result.shape[0]}}),
          result);
  });
  return {make_dense_view(b, joined, {b.get(length)}, false)};
}

}  // namespace

Intrinsics higher_order_functions() {
  Intrinsics functions{{"reduce_sum", reduce_sum}, {"reduce_sum_static", reduce_sum}, {"map_rect", map_rect}};
  functions.merge(solver_functions());
  return functions;
}

}  // namespace ppc::lower
