#include "compiler/lower/imputation.h"

#include "compiler/lower/constraints.h"
#include "compiler/lower/message.h"

namespace ppc::lower {
namespace {

const Tensor& get_observed(const Frame& frame, const ast::Variable& parameter) {
  return frame.variables.at(parameter.observed).leaves[0];
}

ir::Value is_missing_element(ir::Builder& b, ir::Value element) {
  return element->type == ir::Type::Int ? b.eq(element, b.integer(kMissingInteger)) : b.ne(element, element);
}

ir::Value get_missing_positions(Emitter& b, const ast::Variable& parameter) {
  return b.global(b.unit.storage.fields(parameter)[0].missing_positions);
}

/// Returns the function that selects the missing elements of a tensor with the shape of `parameter`.
ElementSelector make_missing_selector(Frame& frame, const ast::Variable& parameter, const Indices& shape) {
  Emitter& b = frame.context.b;
  const ir::Value positions = get_missing_positions(b, parameter);
  const auto select_missing = [&b, positions, shape](const Tensor& whole) {
    const Tensor stored = make_contiguous(b, whole);
    return Tensor{.shape = shape,
                  .locate = [&b, positions](const Indices& at) { return b.load(positions, at[0]); },
                  .view = {stored.view.buffer},
                  .sources = stored.reads()};
  };
  return {get_observed(frame, parameter), select_missing};
}

}  // namespace

Extent find_missing_elements(Frame& frame, const ast::Variable& parameter, const Extent& whole) {
  Emitter& b = frame.context.b;
  const Tensor observed = flatten(b, get_observed(frame, parameter));
  const ir::Value positions = get_missing_positions(b, parameter);
  const auto scan = [&](bool stores_positions) {
    const ir::Value count = b.cell(b.integer(0));
    for_each_index(b, observed, [&](const Indices& at) {
      b.branch(is_missing_element(b, element(b, observed, at)), [&] {
        if (stores_positions) b.store(positions, b.get(count), at[0]);
        b.set(count, b.add(b.get(count), b.integer(1)));
      });
    });
    return b.get(count);
  };
  b.resize(positions, scan(false));
  return {whole.type, {scan(true)}};
}

void fix_observed_states(Frame& frame, const ast::Variable& parameter, const Leaves& bounds) {
  Emitter& b = frame.context.b;
  const Tensor& observed = get_observed(frame, parameter);
  for_each_index(b, observed, [&](const Indices& at) {
    const ir::Value value = element(b, observed, at);
    b.branch(b.create_not(is_missing_element(b, value)), [&] {
      for (const Tensor& bound : bounds) b.store(bound.view.buffer, position(b, bound, at), value);
    });
  });
}

Tensor constrain_imputed(Frame& frame, const Context& context, const ast::Declaration& parameter,
                         const Tensor& coordinates) {
  Emitter& b = context.b;
  const ElementSelector missing = make_missing_selector(frame, *parameter.variable, coordinates.shape);
  const Tensor imputed = map_elements(frame, context, *parameter.type, "_jacobian", coordinates, &missing);
  const Tensor completed = copy(b, missing.whole);
  store(b, missing.select(completed), imputed);
  return completed;
}

void unconstrain_imputed(Frame& frame, const Context& context, const ast::Variable& parameter,
                         const Extent& whole, const Tensor& value, const Tensor& coordinates) {
  check_observed_elements(frame, context, parameter, value);
  validate(frame, context, whole, value);  // Only this names an element by its indices in the variable.
  const ElementSelector missing = make_missing_selector(frame, parameter, coordinates.shape);
  store(context.b, coordinates,
        map_elements(frame, context, *whole.type, "_unconstrain", missing.select(value), &missing));
}

void check_observed_elements(Frame& frame, const Context& context, const ast::Variable& parameter,
                             const Tensor& value) {
  Emitter& b = context.b;
  const Tensor& observed = get_observed(frame, parameter);
  for_each_index(b, observed, [&](const Indices& at) {
    const Tensor expected = load_element(b, observed, at);
    const ir::Value actual = element(b, value, at);
    context.check(b.create_or(is_missing_element(b, expected.value), b.eq(expected.value, actual)),
                  abi::Status::Rejected, [&](Message& message) {
                    message.name(expected, "an element").add(" is given as ").add(actual);
                    message.add(", but is observed in the data as ").add(expected.value);
                  });
  });
}

}  // namespace ppc::lower
