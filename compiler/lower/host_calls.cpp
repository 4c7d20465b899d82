#include "compiler/lower/host_calls.h"

#include <bit>
#include <stdexcept>

#include "compiler/autodiff/second_order.h"
#include "compiler/lower/opaque_calls.h"

namespace ppc::lower {
namespace {

/// The kernel's operands. Each argument then adds whether it needs a gradient, its rank and its sizes.
enum HostSlot : std::uint8_t { kHostBody, kHostValues, kHostResults, kArgumentCount, kFirstArgument };

/// `kHostValues` holds the elements of all the arguments. `kHostResults` takes the value, then a derivative
/// for each.
void call_body(abi::Slot* slots) {
  const auto& body = *std::bit_cast<const HostFunction*>(slots[kHostBody].integer);
  const double* values = slots[kHostValues].span->reals();
  double* result = slots[kHostResults].span->reals();
  std::vector<HostArgument> arguments(slots[kArgumentCount].integer);
  const abi::Slot* slot = slots + kFirstArgument;
  std::size_t offset = 0;
  for (HostArgument& argument : arguments) {
    argument.shape = {&slot[2].integer, static_cast<std::size_t>(slot[1].integer)};
    std::size_t size = 1;
    for (const std::int64_t length : argument.shape) size *= length;
    argument.values = {values + offset, size};
    if (slot[0].integer != 0) argument.gradient = {result + 1 + offset, size};
    offset += size;
    slot += 2 + argument.shape.size();
  }
  *result = body(arguments);
}

abi::Status run_host_function(abi::Context& context, abi::Slot* slots) {
  try {
    call_body(slots);
    return abi::Status::Ok;
  } catch (const std::domain_error& error) {
    context.message = error.what();
    return abi::Status::Rejected;
  } catch (const std::exception& error) {
    context.message = error.what();
  } catch (...) {
    context.message = "the host's function threw an exception";
  }
  return abi::Status::Fatal;
}

const abi::Kernel kHostKernel{.name = "host_function", .entry = run_host_function, .can_fail = true};

}  // namespace

Leaves call_host(const Context& context, const ast::Function& function, Arguments arguments) {
  Emitter& b = context.b;
  std::vector<ir::Value> operands(kFirstArgument);
  std::vector<Tensor*> leaves;
  bool varies = false;
  for (Operand& argument : arguments) {
    Tensor& leaf = argument.leaves[0];
    const bool needs_gradient =
        context.derivative_order > 0 && !argument.is_data && leaf.type == ir::Type::Real;
    varies |= needs_gradient;
    operands.push_back(b.integer(needs_gradient ? 1 : 0));
    operands.push_back(b.integer(std::ssize(leaf.shape)));
    operands.append_range(leaf.shape);
    leaf.is_matrix = false;  // The host takes a matrix row by row.
    leaves.push_back(&leaf);
  }
  if (varies && context.derivative_order > 1) throw NoSecondDerivative();

  const Tensor values = pack(b, leaves);
  const Tensor results =
      allocate(b, ir::Type::Real, {b.add(values.shape[0], b.integer(1))}, false, b.real(0));
  operands[kHostBody] = b.integer(std::bit_cast<std::int64_t>(function.host_body));
  operands[kHostValues] = values.view.buffer;
  operands[kHostResults] = results.view.buffer;
  operands[kArgumentCount] = b.integer(std::ssize(arguments));
  Context callee_context = context;
  callee_context.function = function.name;
  b.call(kHostKernel, std::move(operands), std::uint64_t{1} << kHostResults, callee_context.site());
  return {scalar(varies ? value_with_derivatives(b, results, {&values, 1}) : b.get(results.view.buffer))};
}

}  // namespace ppc::lower
