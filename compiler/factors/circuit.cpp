#include "compiler/factors/circuit.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/evaluate.h"
#include "ppc/error.h"
#include "stdlib/kernels/call_primitive.h"

namespace ppc::factors {
namespace {

using ir::Op;
using ir::Type;

/// A longer sum or maximum becomes a tree, so that its code is a loop over nodes of `kReductionWidth`
/// operands.
constexpr std::size_t kMaxReductionWidth = 24;
constexpr std::size_t kReductionWidth = 8;

Scalar evaluate_constants(const Operator& function, std::span<const Scalar> operands) {
  if (function.op == Op::Primitive) {
    std::array<double, abi::kMaxPrimitiveArity> arguments{};
    std::ranges::transform(operands, arguments.begin(), &Scalar::get_real);
    return make_real(
        abi::call_primitive(function.primitive->address, function.primitive->arity, arguments.data(), 1));
  }
  const Scalar x = operands.front();
  const Scalar y = operands.back();
  if (get_traits(function.op).is_comparison) {
    return make_bool(x.type == Type::Real ? ir::evaluate_comparison(function.op, x.get_real(), y.get_real())
                                          : ir::evaluate_comparison(function.op, x.bits, y.bits));
  }
  switch (function.op) {
    case Op::And: return make_bool(x.bits != 0 && y.bits != 0);
    case Op::Or: return make_bool(x.bits != 0 || y.bits != 0);
    case Op::Not: return make_bool(x.bits == 0);
    case Op::Select: return x.bits != 0 ? operands[1] : y;
    case Op::ToReal: return make_real(static_cast<double>(x.bits));
    case Op::ToInt: return make_int(ir::saturate_to_integer(x.get_real()));
    default:
      return x.type == Type::Int ? make_int(*ir::evaluate_integer(function.op, x.bits, y.bits))
                                 : make_real(*ir::evaluate_real(function.op, x.get_real(), y.get_real()));
  }
}

/// Returns the value of the case whose key is the constant selector, or zero.
Scalar select_case(Type type, std::span<const Scalar> operands) {
  const auto keys = operands.subspan(1) | std::views::stride(2);
  const auto found = std::ranges::lower_bound(keys, operands[0].bits, {}, &Scalar::bits);
  return found != keys.end() && (*found).bits == operands[0].bits ? *std::next(found.base())
                                                                  : Scalar{.type = type};
}

std::size_t mix_hash(std::size_t hash, std::uint64_t bits) {
  constexpr std::uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  return std::rotl((hash ^ bits) * kMultiplier, 29);
}

}  // namespace

std::int64_t Subroutine::count_results() const {
  std::int64_t count = kFirstElement;
  for (const Buffer& buffer : buffers) count += buffer.is_written ? buffer.capacity : 0;
  return count;
}

bool Circuit::NodeEqual::operator()(NodeId a, NodeId b) const {
  return circuit->nodes_[a].hash == circuit->nodes_[b].hash &&
         circuit->get_operator(a) == circuit->get_operator(b) &&
         std::ranges::equal(circuit->get_operands(a), circuit->get_operands(b));
}

void Circuit::throw_if_cancelled() const {
  if (cancel_ != nullptr && cancel_->load(std::memory_order_relaxed)) throw Cancelled();
}

Scalar Circuit::intern(const Operator& function, std::span<const Scalar> operands) {
  throw_if_cancelled();
  if (operands_.size() + operands.size() > kMaxOperandCount) throw TraceFailure();
  Node node{function,
            mix_hash(std::to_underlying(function.op),
                     function.index +
                         (function.source != nullptr ? std::int64_t{function.source->number} << 32U : 0)),
            static_cast<std::uint32_t>(operands_.size()), static_cast<std::uint32_t>(operands.size()),
            function.kind == NodeKind::State};
  for (const Scalar& operand : operands) {
    node.hash = mix_hash(node.hash, operand.bits + operand.node);
    node.depends_on_state |= depends_on_state(operand);
  }
  operands_.append_range(operands);
  nodes_.push_back(node);
  const auto [entry, is_new] = unique_nodes_.insert(size() - 1);
  if (!is_new) {
    nodes_.pop_back();
    operands_.resize(node.first_operand);
  }
  return get_value(*entry);
}

Scalar Circuit::create(const Operator& function, std::span<const Scalar> operands) {
  switch (function.kind) {
    case NodeKind::Operation: return create_operation(function, operands);
    case NodeKind::Switch:
      if (operands[0].is_constant()) return select_case(function.type, operands);
      break;
    case NodeKind::Call:
      if (operands[0].equals(0)) return {};
      break;
    case NodeKind::Result:
      if (operands[0].is_constant()) return {.type = function.type};
      break;
    default: break;
  }
  return intern(function, operands);
}

Scalar Circuit::apply(Op op, std::initializer_list<Scalar> operands) {
  const bool is_bool = get_traits(op).is_comparison || get_traits(op).is_logical;
  const Type type = is_bool ? Type::Bool : op == Op::ToReal ? Type::Real : std::prev(operands.end())->type;
  return create_operation({.op = op, .type = type}, operands);
}

Scalar Circuit::create_operation(const Operator& function, std::span<const Scalar> operands) {
  if (function.op == Op::Derived) return create_derived(function, operands);
  if (std::ranges::all_of(operands, &Scalar::is_constant)) return evaluate_constants(function, operands);
  if (get_traits(function.op).is_commutative && operands[0].is_constant())
    return create_operation(function, std::array{operands[1], operands[0]});
  if (const std::optional<Scalar> simpler = apply_identity(function.op, operands)) return *simpler;
  return intern(function, operands);
}

Scalar Circuit::create_derived(const Operator& function, std::span<const Scalar> operands) {
  Scalars varying{operands[0]};
  for (std::size_t k = 1; k < operands.size(); k += 2) {
    if (!operands[k].is_constant()) varying.insert(varying.end(), {operands[k], operands[k + 1]});
  }
  if (varying.size() == 1 && operands[0].is_constant()) return operands[0];
  return intern(function, {varying.data(), varying.size()});
}

std::optional<Scalar> Circuit::apply_identity(Op op, std::span<const Scalar> operands) {
  const Scalar x = operands.front();
  const Scalar y = operands.back();
  switch (op) {
    case Op::Sub:
      if (x.equals(0)) return apply(Op::Neg, {y});
      [[fallthrough]];
    case Op::Add:
      if (y.equals(0)) return x;
      break;
    case Op::Scale:
      if (x.is_constant()) return apply(Op::Mul, {y, x});
      break;
    case Op::Mul:
      if (y.equals(0)) return y;
      if (y.equals(-1)) return apply(Op::Neg, {x});
      [[fallthrough]];
    case Op::Div:
      if (y.equals(1)) return x;
      break;
    case Op::Neg:
    case Op::Not:
      if (is_operation(x, op)) return get_operand(x, 0);
      break;
    case Op::Abs:
      if (is_operation(x, Op::Neg)) return apply(op, {get_operand(x, 0)});
      break;
    case Op::And:
    case Op::Or:
      if (y.is_constant()) return y.equals(op == Op::And ? 1 : 0) ? x : y;
      break;
    case Op::Select:
      if (x.is_constant()) return x.bits != 0 ? operands[1] : y;
      if (operands[1] == y) return y;
      break;
    default: break;
  }
  return std::nullopt;
}

Scalar Circuit::create_sum(double constant, std::vector<double> coefficients, std::vector<Scalar> values) {
  std::size_t variable_count = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    constant += values[k].is_constant() ? coefficients[k] * values[k].get_real() : 0;
    coefficients[variable_count] = coefficients[k];
    values[variable_count] = values[k];
    variable_count += values[k].is_constant() ? 0 : 1;
  }
  values.resize(variable_count);
  const auto sum_every = [&](double offset, std::size_t first, std::size_t stride, std::size_t count) {
    Scalars operands{make_real(offset)};
    for (std::size_t k = first; count-- > 0; k += stride)
      operands.insert(operands.end(), {make_real(coefficients[k]), values[k]});
    return intern({.kind = NodeKind::Sum}, {operands.data(), operands.size()});
  };
  while (values.size() > kMaxReductionWidth) {
    // Consecutive partial sums take consecutive operands, which vector code loads without a gather.
    const std::size_t stride = values.size() / kReductionWidth;
    for (Scalar& value : values) value = materialize(value);
    for (std::size_t k = 0; k < stride; ++k) {
      values[k] = materialize(sum_every(0, k, stride, kReductionWidth));
      coefficients[k] = 1;
    }
    values.erase(values.begin() + stride, values.begin() + stride * kReductionWidth);
    coefficients.erase(coefficients.begin() + stride, coefficients.begin() + stride * kReductionWidth);
  }
  if (values.empty()) return make_real(constant);
  if (values.size() == 1 && coefficients[0] == 1 && constant == 0) return values[0];
  return sum_every(constant, 0, 1, values.size());
}

Scalar Circuit::create_maximum(std::vector<Scalar> values) {
  while (values.size() > kMaxReductionWidth) {
    const std::size_t stride = values.size() / kReductionWidth;
    for (Scalar& value : values) value = materialize(value);
    for (std::size_t k = 0; k < stride; ++k) {
      std::array<Scalar, kReductionWidth> operands;
      for (std::size_t j = 0; j < kReductionWidth; ++j) operands[j] = values[k + j * stride];
      values[k] = materialize(intern({.kind = NodeKind::Maximum}, operands));
    }
    values.erase(values.begin() + stride, values.begin() + stride * kReductionWidth);
  }
  if (std::ranges::all_of(values, &Scalar::is_constant))
    return std::ranges::max(values, {}, &Scalar::get_real);
  return intern({.kind = NodeKind::Maximum}, values);
}

Scalar Circuit::materialize(Scalar value) {
  if (value.is_constant() || get_operands(value.node).empty())
    value = intern({.kind = NodeKind::Copy, .type = value.type}, {&value, 1});
  nodes_[value.node].is_materialized = true;
  return value;
}

std::int64_t Circuit::intern_subroutine(Subroutine subroutine) {
  const auto found = std::ranges::find(subroutines_, subroutine);
  if (found != subroutines_.end()) return found - subroutines_.begin();
  subroutines_.push_back(std::move(subroutine));
  return std::ssize(subroutines_) - 1;
}

void mark_subgraph(const Circuit& circuit, NodeId root, std::vector<bool>& is_marked) {
  if (root == kNoNode) return;
  visit_operands_first(
      circuit, root, [&](NodeId node) { return static_cast<bool>(is_marked[node]); },
      [&](NodeId node) { is_marked[node] = true; });
}

}  // namespace ppc::factors
