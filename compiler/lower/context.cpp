#include "compiler/lower/context.h"

#include <fmt/core.h>

#include "compiler/lower/host.h"
#include "compiler/lower/message.h"
#include "ppc/error.h"
#include "support/stack.h"

namespace ppc::lower {

ir::Block Emitter::build_detached(const std::function<void()>& build) {
  ir::Block instructions;
  within(instructions, build);
  return instructions;
}

void Emitter::splice(const ir::Block& instructions) {
  block().insert(block().end(), instructions.begin(), instructions.end());
}

ir::Value Emitter::global(const std::shared_ptr<ir::Array>& array) {
  return unit.output.module.global(function(), array);
}

void Emitter::count_operation() {
  constexpr std::int64_t kMaxOperationCount = 1'000'000;
  // Between two operations, lowering may descend through one statement's whole nesting.
  constexpr std::int64_t kBytesForOneStatement = std::int64_t{4} << 20U;
  if (abi::get_stack_budget().bytes < kBytesForOneStatement) {
    throw Error(DiagnosticCode::Limit, "with its functions inlined, the program nests too deeply");
  }
  if (++unit.operations <= kMaxOperationCount) return;
  throw Error(DiagnosticCode::Limit,
              fmt::format("with its functions inlined, the program is past the limit of {} operations",
                          kMaxOperationCount),
              "use loops and containers in place of repeated statements and calls");
}

ir::Value Emitter::append(ir::Inst* inst) {
  count_operation();
  if (inst->op != ir::Op::Check && inst->site == abi::kNoSite) inst->site = statement_site;
  return Builder::append(inst);
}

Context Context::at(const SourceSpan& location) const {
  Context moved = *this;
  if (!in_library) moved.span = location;
  return moved;
}

std::int64_t Context::site(const Message* message) const {
  Sites& sites = b.unit.output.sites;
  sites.push_back({span, std::string(function)});
  if (message != nullptr) sites.back().text = message->text();
  return std::ssize(sites) - 1;
}

void Context::check(ir::Value condition, abi::Status failure,
                    const std::function<void(Message&)>& describe) const {
  if (condition->is_int(1)) return;
  if (!explains()) return b.check(condition, failure, site());
  Message message(b);
  describe(message);
  if (message.fits_in_check()) return b.check(condition, failure, site(&message), message.values());
  b.branch(b.create_not(condition),
           [&] { message.send(*this, failure == abi::Status::Rejected ? kRejectKernel : kFatalKernel); });
}

void Context::check_same_shape(const Tensor& first, const Tensor& second) const {
  // The parts of an empty container have no sizes to compare.
  ir::Value same = b.boolean(true);
  for (std::size_t axis = first.rank(); axis-- > 0;) {
    if (!same->is_int(1)) same = b.create_or(same, b.eq(first.shape[axis], b.integer(0)));
    same = b.create_and(b.eq(first.shape[axis], second.shape[axis]), same);
  }
  check(same, abi::Status::Fatal, [&](Message& message) {
    message.add("sizes must match, but ").name(first, "one side").add(" has size ").shape(first);
    message.add(" and ").name(second, "the other").add(" has size ").shape(second);
  });
}

ir::Value Context::checked_size(const Tensor& size) const {
  check(b.le(b.integer(0), size.value), abi::Status::Fatal, [&](Message& message) {
    message.name(size, "a size").add(" is ").add(size.value).add(", but a size cannot be negative");
  });
  const ir::Value limit = b.integer(abi::kMaxElements);
  check(b.le(size.value, limit), abi::Status::Fatal, [&](Message& message) {
    message.add("a size of ").add(size.value).add(" is past the limit of ").add(limit);
  });
  return b.apply(ir::Op::Max, {size.value, b.integer(0)});
}

void Context::check_element_count(const Indices& shape) const {
  if (shape.size() < 2) return;
  const ir::Value limit = b.integer(abi::kMaxElements);
  check(b.le(compute_buffer_size(b, shape), limit), abi::Status::Fatal, [&](Message& message) {
    message.add("a container of size ")
        .shape({.shape = shape})
        .add(" is past the limit of ")
        .add(limit)
        .add(" elements");
  });
}

void Frame::bind(const ast::Variable& variable, Operand operand) {
  const std::vector<std::string> names = get_leaf_names(variable.name, variable.type);
  const bool keeps_label = context.in_library || variable.origin == ast::Origin::Argument;
  for (std::size_t k = 0; k < names.size(); ++k) {
    Tensor& leaf = operand.leaves[k];
    if (context.explains() && (!keeps_label || leaf.label.name.empty())) leaf.label = {names[k]};
    if (leaf.ownership == Ownership::Fresh) leaf.ownership = Ownership::Stable;
  }
  variables[&variable] = std::move(operand);
}

}  // namespace ppc::lower
