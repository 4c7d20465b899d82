#include "compiler/lower/expressions.h"

#include <algorithm>

#include "compiler/lower/analysis.h"
#include "compiler/lower/calls.h"
#include "compiler/lower/indexing.h"
#include "compiler/lower/merge.h"
#include "compiler/lower/message.h"

namespace ppc::lower {
namespace {

using ast::BinaryOp;
using ir::Op;
using Evaluate = Leaves (*)(Frame&, const ast::Expr&);

bool is_logical(BinaryOp op) { return op >= BinaryOp::Less; }

Op get_opcode(BinaryOp op) {
  switch (op) {
    case BinaryOp::Add: return Op::Add;
    case BinaryOp::Subtract: return Op::Sub;
    case BinaryOp::Multiply:
    case BinaryOp::ElementMultiply: return Op::Mul;
    case BinaryOp::Modulo: return Op::Rem;
    default: return Op::Div;
  }
}

/// Whether executing `block` speculatively is safe, and cheaper than a branch.
bool is_speculatable(const ir::Block& block) {
  constexpr std::size_t kMaxLength = 8;
  return block.size() <= kMaxLength && std::ranges::all_of(block, [](ir::Value inst) {
           return inst->op == Op::Load || (inst->is_pure() && !inst->is_math_call() && inst->op != Op::Sqrt);
         });
}

ir::Value compare(Frame& frame, const ast::Binary& node) {
  Emitter& b = frame.context.b;
  ir::Value left = evaluate_scalar(frame, *node.left);
  ir::Value right = evaluate_scalar(frame, *node.right);
  if (left->type != right->type) {
    ir::Value& integer = left->type == ir::Type::Int ? left : right;
    integer = b.to_real(integer);
  }
  switch (node.op) {
    case BinaryOp::Less: return b.lt(left, right);
    case BinaryOp::LessEqual: return b.le(left, right);
    case BinaryOp::Greater: return b.lt(right, left);
    case BinaryOp::GreaterEqual: return b.le(right, left);
    case BinaryOp::Equal: return b.eq(left, right);
    default: return b.ne(left, right);
  }
}

ir::Value short_circuit(Frame& frame, const ast::Binary& node) {
  Emitter& b = frame.context.b;
  const bool is_and = node.op == BinaryOp::And;
  const ir::Value left = evaluate_condition(frame, *node.left);
  if (left->is_constant()) return left->is_int(1) == is_and ? evaluate_condition(frame, *node.right) : left;
  ir::Value right = nullptr;
  const ir::Block second = b.build_detached([&] { right = evaluate_condition(frame, *node.right); });
  if (is_speculatable(second)) {
    b.splice(second);
    return is_and ? b.create_and(left, right) : b.create_or(left, right);
  }
  const ir::Value result = b.cell(b.boolean(!is_and));
  b.branch(is_and ? left : b.create_not(left), [&] {
    b.splice(second);
    b.set(result, right);
  });
  return b.get(result);
}

Leaves conditional(Frame& frame, const ast::Conditional& node, const ast::Type& type) {
  Emitter& b = frame.context.b;
  const auto side = [&](const ast::ExprPtr& expr) { return promote(b, evaluate(frame, *expr), type); };
  const ir::Value condition = evaluate_condition(frame, *node.condition);
  if (condition->is_constant()) return side(condition->is_int(1) ? node.then : node.otherwise);

  Merge merge(b, type);
  Leaves then;
  Leaves otherwise;
  const ir::Block first = b.build_detached([&] { then = side(node.then); });
  const ir::Block second = b.build_detached([&] { otherwise = side(node.otherwise); });
  if (type.is_scalar() && is_speculatable(first) && is_speculatable(second)) {
    b.splice(first);
    b.splice(second);
    return {scalar(b.select(condition, then[0].value, otherwise[0].value))};
  }
  const auto take = [&](const ir::Block& block, const Leaves& value) {
    b.splice(block);
    merge.add(value);
  };
  b.branch(condition, [&] { take(first, then); }, [&] { take(second, otherwise); });
  return merge.finish();
}

Selection selection(Frame& frame, const Context& context, const ast::Index& index, const Tensor& base,
                    std::size_t axis) {
  if (index.kind == ast::Index::Kind::Range) {
    const ir::Value first = index.first ? evaluate_scalar(frame, *index.first) : context.b.integer(1);
    return range(context, base, axis, first,
                 index.last ? evaluate_scalar(frame, *index.last) : base.shape[axis]);
  }
  const Tensor value = evaluate_tensor(frame, *index.first);
  return value.rank() == 0 ? single(context, base, axis, value) : multiple(context, base, axis, value);
}

Leaves indexed(Frame& frame, const ast::Indexed& node, const SourceSpan& span, Evaluate evaluate_base) {
  const Context context = frame.context.at(span);
  Leaves leaves = evaluate_base(frame, *node.base);
  std::vector<Selection> selections;
  selections.reserve(node.indices.size());
  for (const ast::Index& index : node.indices) {
    selections.push_back(selection(frame, context, index, leaves.front(), selections.size()));
  }
  const bool gathers = std::ranges::any_of(selections, [](const Selection& s) { return s.start == nullptr; });
  for (Tensor& leaf : leaves) {
    leaf = select(context.b, leaf, selections);
    if (gathers) context.check_element_count(leaf.shape);  // Indices may repeat.
  }
  return leaves;
}

Leaves tuple_field(Frame& frame, const ast::TupleField& node, Evaluate evaluate_base) {
  const Leaves leaves = evaluate_base(frame, *node.base);
  const std::vector<ast::Type>& fields = node.base->type.fields;
  auto first = leaves.begin();
  for (int k = 0; k < node.field; ++k) first += std::ssize(get_leaf_types(fields[k]));
  return {first, first + std::ssize(get_leaf_types(fields[node.field]))};
}

Leaves tuple(Frame& frame, const ast::Aggregate& node, Evaluate evaluate_element) {
  Leaves leaves;
  for (const ast::ExprPtr& element : node.elements) {
    std::ranges::move(evaluate_element(frame, *element), std::back_inserter(leaves));
  }
  return leaves;
}

Leaves aggregate(Frame& frame, const ast::Aggregate& node, const ast::Expr& expr) {
  if (node.kind == ast::Aggregate::Kind::Tuple) return tuple(frame, node, evaluate);
  const std::vector<ast::Type> types = get_leaf_types(expr.type);
  std::vector<std::vector<Tensor>> parts(types.size());
  for (const ast::ExprPtr& element : node.elements) {
    Leaves leaves = evaluate(frame, *element);
    for (std::size_t k = 0; k < types.size(); ++k) parts[k].push_back(std::move(leaves[k]));
  }
  Leaves leaves;
  for (std::size_t k = 0; k < types.size(); ++k)
    leaves.push_back(stack(frame.context.at(expr.span), types[k], parts[k]));
  return leaves;
}

Tensor evaluate_truth_value(Frame& frame, const ast::Expr& expr) {
  Emitter& b = frame.context.b;
  return scalar(b.select(evaluate_condition(frame, expr), b.integer(1), b.integer(0)));
}

Tensor unary(Frame& frame, const ast::Unary& node, const ast::Expr& expr) {
  if (node.op == ast::UnaryOp::Not) return evaluate_truth_value(frame, expr);
  Tensor operand = evaluate_tensor(frame, *node.operand);
  if (node.op == ast::UnaryOp::Plus) return operand;
  if (node.op == ast::UnaryOp::Transpose) return transpose(frame.context.b, operand);
  operand.label = {};
  return convert(frame.context.b, operand, Op::Neg);
}

Tensor binary(Frame& frame, const ast::Binary& node, const ast::Expr& expr) {
  if (is_logical(node.op)) return evaluate_truth_value(frame, expr);
  Tensor left = evaluate_tensor(frame, *node.left);
  Tensor right = evaluate_tensor(frame, *node.right);
  return arithmetic(frame.context.at(expr.span), node.op, std::move(left), std::move(right));
}

Leaves evaluate_node(Frame& frame, const ast::Expr& expr) {
  Emitter& b = frame.context.b;
  return std::visit(
      Overloaded{
          [&](const ast::IntLiteral& node) { return Leaves{scalar(b.integer(node.value))}; },
          [&](const ast::RealLiteral& node) { return Leaves{scalar(b.real(node.value))}; },
          [&](const ast::StringLiteral&) { return Leaves{}; },
          [&](const ast::Name& node) { return frame.variables.at(node.variable).leaves; },
          [&](const ast::Unary& node) { return Leaves{unary(frame, node, expr)}; },
          [&](const ast::Binary& node) { return Leaves{binary(frame, node, expr)}; },
          [&](const ast::Conditional& node) { return conditional(frame, node, expr.type); },
          [&](const ast::Call& node) { return evaluate_call(frame, node, expr); },
          [&](const ast::Indexed& node) { return indexed(frame, node, expr.span, evaluate); },
          [&](const ast::TupleField& node) { return tuple_field(frame, node, evaluate); },
          [&](const ast::Aggregate& node) { return aggregate(frame, node, expr); },
          [&](const ast::Promote& node) { return promote(b, evaluate(frame, *node.operand), expr.type); },
      },
      expr.node);
}

/// Returns the source text of `expr`, or nothing if it is long or a numeric literal.
std::string_view get_source_name(const ast::Expr& expr) {
  constexpr std::size_t kMaxLength = 60;
  const std::string_view text = expr.span.text();
  const bool is_number = text.find_first_not_of("0123456789.+-") == std::string_view::npos;
  return is_number || text.size() > kMaxLength || text.contains('\n') ? "" : text;
}

}  // namespace

Leaves evaluate(Frame& frame, const ast::Expr& expr) {
  Leaves leaves = evaluate_node(frame, expr);
  for (Tensor& leaf : leaves) {
    leaf = load_if_scalar(frame.context.b, std::move(leaf));
    if (frame.context.explains() && !frame.context.in_library && leaf.label.name.empty()) {
      leaf.label = {std::string(get_source_name(expr))};
    }
  }
  return leaves;
}

Tensor evaluate_tensor(Frame& frame, const ast::Expr& expr) {
  return std::move(evaluate(frame, expr).front());
}

ir::Value evaluate_scalar(Frame& frame, const ast::Expr& expr) { return evaluate(frame, expr).front().value; }

Operand evaluate_operand(Frame& frame, const ast::Expr& expr) {
  return {evaluate(frame, expr), is_data(frame, expr)};
}

ir::Value evaluate_condition(Frame& frame, const ast::Expr& expr) {
  Emitter& b = frame.context.b;
  if (const auto* node = std::get_if<ast::Unary>(&expr.node);
      node != nullptr && node->op == ast::UnaryOp::Not) {
    return b.create_not(evaluate_condition(frame, *node->operand));
  }
  if (const auto* node = std::get_if<ast::Binary>(&expr.node); node != nullptr && is_logical(node->op)) {
    return node->op >= BinaryOp::And ? short_circuit(frame, *node) : compare(frame, *node);
  }
  const ir::Value value = evaluate_scalar(frame, expr);
  return b.ne(value, b.zero(value->type));
}

Leaves evaluate_lvalue(Frame& frame, const ast::Expr& expr) {
  if (const auto* node = std::get_if<ast::Indexed>(&expr.node))
    return indexed(frame, *node, expr.span, evaluate_lvalue);
  if (const auto* node = std::get_if<ast::TupleField>(&expr.node))
    return tuple_field(frame, *node, evaluate_lvalue);
  if (const auto* node = std::get_if<ast::Aggregate>(&expr.node)) return tuple(frame, *node, evaluate_lvalue);
  return frame.variables.at(std::get<ast::Name>(expr.node).variable).leaves;
}

Tensor arithmetic(const Context& context, BinaryOp op, Tensor left, Tensor right) {
  Emitter& b = context.b;
  if (left.rank() > 0 && right.rank() > 0) context.check_same_shape(left, right);
  if (left.type != right.type) {
    Tensor& integers = left.type == ir::Type::Int ? left : right;
    integers = to_real(b, integers);
  }
  const ir::Type type = left.type;
  std::vector<Tensor> operands;
  operands.push_back(std::move(left));
  operands.push_back(std::move(right));
  return elementwise(b, type, std::move(operands),
                     [context, op = get_opcode(op)](const auto& sides, const Indices& at) {
                       const ir::Value x = element(context.b, sides[0], at);
                       const ir::Value y = element(context.b, sides[1], at);
                       if (y->type == ir::Type::Int && (op == Op::Div || op == Op::Rem)) {
                         context.check(context.b.ne(y, context.b.integer(0)), abi::Status::Fatal,
                                       [](Message& message) { message.add("integer division by zero"); });
                       }
                       return context.b.apply(op, {x, y});
                     });
}

Tensor stack(const Context& context, const ast::Type& type, const std::vector<Tensor>& parts) {
  Emitter& b = context.b;
  Indices shape{b.integer(std::ssize(parts))};
  if (!parts.empty()) shape.append_range(parts.front().shape);
  shape.resize(type.rank(), b.integer(0));
  const Tensor result = allocate(b, element_type(type), shape, type.base == ast::Base::Matrix);
  for (std::int64_t k = 0; k < std::ssize(parts); ++k) {
    context.check_same_shape(parts.front(), parts[k]);
    store(b, part(b, result, {b.integer(k)}), parts[k]);
  }
  return result;
}

}  // namespace ppc::lower
