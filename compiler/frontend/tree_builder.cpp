#include "compiler/frontend/tree_builder.h"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <charconv>

#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/limits.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/type_names.h"

namespace ppc::frontend {
namespace {

using namespace ast;
using Grammar = TreeBuilder::Grammar;

struct Operator {
  std::size_t token;
  BinaryOp op;
  int precedence;
};

/// All of these group to the left. Powers, which do not, have their own rule in the grammar.
constexpr Operator kOperators[] = {
    {Grammar::OR, BinaryOp::Or, 1},
    {Grammar::AND, BinaryOp::And, 2},
    {Grammar::EQUAL, BinaryOp::Equal, 3},
    {Grammar::NOT_EQUAL, BinaryOp::NotEqual, 3},
    {Grammar::LESS, BinaryOp::Less, 4},
    {Grammar::LESS_EQUAL, BinaryOp::LessEqual, 4},
    {Grammar::GREATER, BinaryOp::Greater, 4},
    {Grammar::GREATER_EQUAL, BinaryOp::GreaterEqual, 4},
    {Grammar::PLUS, BinaryOp::Add, 5},
    {Grammar::MINUS, BinaryOp::Subtract, 5},
    {Grammar::TIMES, BinaryOp::Multiply, 6},
    {Grammar::DIVIDE, BinaryOp::Divide, 6},
    {Grammar::MODULO, BinaryOp::Modulo, 6},
    {Grammar::ELEMENT_TIMES, BinaryOp::ElementMultiply, 6},
    {Grammar::ELEMENT_DIVIDE, BinaryOp::ElementDivide, 6},
    {Grammar::INT_DIVIDE, BinaryOp::IntDivide, 7},
    {Grammar::LEFT_DIVIDE, BinaryOp::LeftDivide, 7},
};

std::optional<BinaryOp> assignment_operator(std::size_t token) {
  switch (token) {
    case Grammar::PLUS_ASSIGN: return BinaryOp::Add;
    case Grammar::MINUS_ASSIGN: return BinaryOp::Subtract;
    case Grammar::TIMES_ASSIGN: return BinaryOp::Multiply;
    case Grammar::DIVIDE_ASSIGN: return BinaryOp::Divide;
    case Grammar::ELEMENT_TIMES_ASSIGN: return BinaryOp::ElementMultiply;
    case Grammar::ELEMENT_DIVIDE_ASSIGN: return BinaryOp::ElementDivide;
    default: return std::nullopt;
  }
}

std::string without_underscores(std::string_view numeral) {
  std::string digits(numeral);
  std::erase(digits, '_');
  return digits;
}

template <typename Integer>
Integer read_integer(std::string_view numeral, const SourceSpan& span) {
  const std::string digits = without_underscores(numeral);
  Integer value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
    fail(span, "this integer is too large");
  }
  return value;
}

/// A number beyond the range of doubles becomes zero or infinity.
double read_real(std::string_view numeral) {
  const std::string digits = without_underscores(numeral);
  double value = 0;
  fast_float::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

/// Counts levels of the tree for as long as it lives.
class Deeper {
 public:
  Deeper(std::size_t& depth, std::size_t levels, const SourceSpan& span) : depth_(depth), levels_(levels) {
    depth_ += levels_;
    if (depth_ > kMaxNestingDepth) fail_nested_too_deeply(span);
  }
  Deeper(const Deeper&) = delete;
  ~Deeper() { depth_ -= levels_; }

 private:
  std::size_t& depth_;
  std::size_t levels_;
};

}  // namespace

SourceSpan TreeBuilder::span(const antlr4::ParserRuleContext& context) const {
  return cover(span(context.start), span(context.stop));
}

// Programs and functions

void TreeBuilder::program(const Grammar::ProgramContext& context, Program& program) {
  for (const Grammar::FunctionContext* definition : context.definitions) {
    Function& function = *program.functions.emplace_back(signature(*definition->head));
    if (definition->body != nullptr) {
      function.body =
          std::make_unique<Stmt>(Stmt{block(definition->body->statements), span(*definition->body)});
    }
  }
  Block* const blocks[] = {&program.data,       &program.transformed_data,
                           &program.parameters, &program.transformed_parameters,
                           &program.model,      &program.generated_quantities};
  int previous = -1;
  for (const Grammar::ProgramBlockContext* part : context.blocks) {
    const std::size_t kind = part->kind->getType();
    int place = kind == Grammar::DATA ? 0 : kind == Grammar::PARAMETERS ? 2 : kind == Grammar::MODEL ? 4 : 5;
    place += part->transformed != nullptr ? 1 : 0;
    if (place <= previous) {
      fail(cover(span(part->start), span(part->kind)),
           place == previous ? "this block appears twice" : "this block is out of order",
           "the order is functions, data, transformed data, parameters, transformed parameters, model, "
           "generated quantities");
    }
    *blocks[place] = block(part->body->statements);
    previous = place;
  }
}

std::unique_ptr<Function> TreeBuilder::signature(const Grammar::SignatureContext& context) {
  auto function = std::make_unique<Function>();
  function->span = span(context.name);
  function->name = function->span.text();
  if (context.result != nullptr) function->result = unsized_type(*context.result);
  for (const Grammar::FormalContext* formal : context.formals) {
    Variable& argument = *function->arguments.emplace_back(variable(formal->name));
    argument.type = unsized_type(*formal->type);
    argument.origin = Origin::Argument;
    argument.data_only = formal->dataOnly != nullptr;
  }
  return function;
}

// Types and declarations

Type TreeBuilder::unsized_type(const Grammar::UnsizedTypeContext& context) {
  Type type{Base::Tuple};
  for (const Grammar::UnsizedTypeContext* field : context.fields) type.fields.push_back(unsized_type(*field));
  if (context.name != nullptr) {
    const TypeName& name = *find_type_name(span(context.name).text());
    type.base = name.base;
    if (name.constraint != Constraint::None) {
      fail(span(context.name), "the arguments and result of a function cannot be constrained",
           fmt::format("write `{}`", to_string(type)));
    }
  }
  if (context.oldRank != nullptr) {
    if (context.rank != nullptr) fail(span(*context.oldRank), "the dimensions of this array are given twice");
    deprecations_.record(span(context), "`real[]`", "`array[] real`");
  }
  if (const auto* rank = context.rank != nullptr ? context.rank : context.oldRank) {
    type.array_rank = static_cast<int>(rank->commas.size()) + 1;
  }
  return type;
}

SizedType TreeBuilder::sized_type(const Grammar::SizedTypeContext& context) {
  SizedType type{Base::Tuple};
  if (context.arraySizes != nullptr) type.array_sizes = expressions(nullptr, context.arraySizes->values);
  for (const Grammar::SizedTypeContext* field : context.fields) type.fields.push_back(sized_type(*field));
  if (context.name == nullptr) return type;

  const TypeName& name = *find_type_name(span(context.name).text());
  type.base = name.base;
  type.constraint = name.constraint;
  if (context.sizes != nullptr) type.sizes = expressions(nullptr, context.sizes->values);
  if (name.max_size_count == 0 && !type.sizes.empty()) {
    fail(span(*context.sizes), fmt::format("`{}` takes no size", name.word),
         fmt::format("write `array{} {}` for an array", span(*context.sizes).text(), name.word));
  }
  if (type.sizes.size() < name.min_size_count || type.sizes.size() > name.max_size_count) {
    fail(span(context),
         fmt::format("`{}` needs {}", name.word, name.min_size_count == 1 ? "one size" : "two sizes"),
         fmt::format("write `{}[{}]`", name.word, name.min_size_count == 1 ? "N" : "M, N"));
  }
  for (const Grammar::BoundContext* bound : context.bounds) {
    if (name.constraint != Constraint::None)
      fail(span(*bound), fmt::format("`{}` takes no bounds", name.word));
    add_bound(*bound, type);
  }
  return type;
}

void TreeBuilder::add_bound(const Grammar::BoundContext& context, SizedType& type) {
  static constexpr std::string_view kWords[] = {"lower", "upper", "offset", "multiplier"};
  ExprPtr* const slots[] = {&type.lower, &type.upper, &type.offset, &type.multiplier};
  const SourceSpan& name = span(context.name);
  const std::size_t which = std::ranges::find(kWords, name.text()) - kWords;
  if (which == std::size(kWords)) {
    fail(name, "expected `lower`, `upper`, `offset` or `multiplier`", suggest(name.text(), kWords));
  }
  const Constraint constraint = which < 2 ? Constraint::Bounds : Constraint::OffsetMultiplier;
  if (*slots[which]) fail(name, fmt::format("`{}` is given twice", name.text()));
  if (type.constraint != Constraint::None && type.constraint != constraint) {
    fail(name, "bounds cannot be combined with an offset or a multiplier");
  }
  if (type.base == Base::Int && constraint != Constraint::Bounds)
    fail(name, "an int takes only `lower` and `upper`");
  type.constraint = constraint;
  *slots[which] = chain({context.operands, context.operators});
}

void TreeBuilder::add_declarations(const Grammar::DeclarationContext& context, Block& block) {
  const auto shared_type = std::make_shared<SizedType>(sized_type(*context.type));
  for (const Grammar::DeclaratorContext* name : context.names) {
    Declaration declaration{variable(name->name), shared_type, expression(name->initial)};
    if (name->oldSizes != nullptr) {
      if (context.type->arraySizes != nullptr)
        fail(span(*name->oldSizes), "the sizes of this array are given twice");
      deprecations_.record(span(context), "`real x[N]`", "`array[N] real x`");
      declaration.type = std::make_shared<SizedType>(sized_type(*context.type));
      declaration.type->array_sizes = expressions(nullptr, name->oldSizes->values);
    }
    block.statements.push_back({std::move(declaration), span(context)});
  }
}

std::unique_ptr<Variable> TreeBuilder::variable(const antlr4::Token* name) {
  return std::make_unique<Variable>(Variable{.name = std::string(span(name).text()), .span = span(name)});
}

// Statements

Block TreeBuilder::block(const std::vector<Grammar::StatementContext*>& statements) {
  Block result;
  for (const Grammar::StatementContext* context : statements) {
    if (context->declared != nullptr) {
      add_declarations(*context->declared, result);
    } else if (context->start->getType() != Grammar::SEMICOLON) {
      result.statements.push_back(std::move(*statement(*context)));
    }
  }
  return result;
}

StmtPtr TreeBuilder::statement(const Grammar::StatementContext& context) {
  if (context.simple != nullptr) return std::make_unique<Stmt>(simple_statement(*context.simple));
  auto result = std::make_unique<Stmt>(Stmt{Block{}, span(context)});
  if (context.declared != nullptr) add_declarations(*context.declared, std::get<Block>(result->node));
  if (context.braces != nullptr) result->node = block(context.braces->statements);

  ExprPtr value = expression(context.value);
  StmtPtr body = context.body != nullptr ? statement(*context.body) : nullptr;
  switch (context.start->getType()) {
    case Grammar::IF:
      result->node = If{std::move(value), std::move(body),
                        context.otherwise != nullptr ? statement(*context.otherwise) : nullptr};
      break;
    case Grammar::WHILE: result->node = While{std::move(value), std::move(body)}; break;
    case Grammar::FOR:
      if (context.last != nullptr) {
        result->node =
            For{variable(context.name), std::move(value), expression(context.last), std::move(body)};
      } else {
        result->node = ForEach{variable(context.name), std::move(value), std::move(body)};
      }
      break;
    case Grammar::RETURN: result->node = Return{std::move(value)}; break;
    case Grammar::BREAK: result->node = Break{}; break;
    case Grammar::CONTINUE: result->node = Continue{}; break;
    default: break;
  }
  return result;
}

Stmt TreeBuilder::simple_statement(const Grammar::SimpleStatementContext& context) {
  ExprPtr left = expression(context.left);
  const std::size_t op = context.op != nullptr ? context.op->getType() : 0;
  if (op == Grammar::TILDE) return {tilde(context, std::move(left)), span(context)};
  const bool parenthesized = context.start->getType() == Grammar::LEFT_PAREN && !is<Aggregate>(*left);
  if (context.op == nullptr) {
    if (parenthesized || !is<Call>(*left))
      fail(left->span, "this expression is not a statement", "assign its value, or add it with `target +=`");
    return {CallStatement{std::move(left)}, span(context)};
  }
  if (parenthesized) fail(left->span, "the left side of an assignment cannot be in parentheses");
  if (op == Grammar::ARROW) deprecations_.record(span(context.op), "`<-`", "`=`");
  return {Assignment{std::move(left), assignment_operator(op), expression(context.right)}, span(context)};
}

Tilde TreeBuilder::tilde(const Grammar::SimpleStatementContext& context, ExprPtr variate) {
  Call call{std::string(span(context.distribution).text()),
            expressions(std::move(variate), context.arguments)};
  Tilde result{make_expr(std::move(call), span(context))};
  if (const Grammar::TruncationContext* truncation = context.truncated) {
    const SourceSpan& name = span(truncation->name);
    if (name.text() != "T") fail(name, "expected `;` or a truncation, `T[lower, upper]`");
    result.lower = expression(truncation->lower);
    result.upper = expression(truncation->upper);
    result.truncated = result.lower || result.upper;
  }
  return result;
}

// Expressions

ExprPtr TreeBuilder::expression(const Grammar::ExpressionContext* context) {
  if (context == nullptr) return nullptr;
  ExprPtr value = chain({context->operands, context->operators});
  if (context->then == nullptr) return value;
  return make_expr(Conditional{std::move(value), expression(context->then), expression(context->otherwise)},
                   span(*context));
}

std::vector<ExprPtr> TreeBuilder::expressions(ExprPtr first, const Grammar::ExpressionListContext* rest) {
  std::vector<ExprPtr> result;
  if (first) result.push_back(std::move(first));
  if (rest == nullptr) return result;
  for (const Grammar::ExpressionContext* item : rest->items) result.push_back(expression(item));
  return result;
}

ExprPtr TreeBuilder::chain(Chain chain) {
  const Deeper deeper(depth_, chain.operators.size(), span(chain.operands.front()->start));
  return group(chain, 0);
}

/// Reads on for as long as the operators have at least the `weakest` precedence.
ExprPtr TreeBuilder::group(Chain& chain, int weakest) {
  ExprPtr left = operand(*chain.operands[chain.next++]);
  while (chain.next < chain.operands.size()) {
    const Operator& op =
        *std::ranges::find(kOperators, chain.operators[chain.next - 1]->getType(), &Operator::token);
    if (op.precedence < weakest) break;
    ExprPtr right = group(chain, op.precedence + 1);
    const SourceSpan both = cover(left->span, right->span);
    left = make_expr(Binary{op.op, std::move(left), std::move(right)}, both);
  }
  return left;
}

ExprPtr TreeBuilder::operand(const Grammar::OperandContext& context) {
  if (context.prefix != nullptr) {
    const std::size_t prefix = context.prefix->getType();
    const UnaryOp op = prefix == Grammar::MINUS  ? UnaryOp::Minus
                       : prefix == Grammar::PLUS ? UnaryOp::Plus
                                                 : UnaryOp::Not;
    return make_expr(Unary{op, operand(*context.inner)}, span(context));
  }
  const Deeper deeper(depth_, context.suffixes.size(), span(context.start));
  ExprPtr value = primary(*context.base);
  for (const Grammar::SuffixContext* next : context.suffixes) value = suffix(*next, std::move(value));
  if (context.power == nullptr) return value;
  const BinaryOp op = context.power->getType() == Grammar::POWER ? BinaryOp::Power : BinaryOp::ElementPower;
  return make_expr(Binary{op, std::move(value), operand(*context.inner)}, span(context));
}

ExprPtr TreeBuilder::suffix(const Grammar::SuffixContext& context, ExprPtr base) {
  const SourceSpan both = cover(base->span, span(context));
  if (context.start->getType() == Grammar::TRANSPOSE)
    return make_expr(Unary{UnaryOp::Transpose, std::move(base)}, both);
  if (context.start->getType() == Grammar::DOT_DIGITS) {
    const SourceSpan& field = span(context.start);
    return make_expr(TupleField{std::move(base), read_integer<int>(field.text().substr(1), field) - 1}, both);
  }
  Indexed indexed{std::move(base)};
  for (const Grammar::IndexContext* index : context.indices) {
    const bool is_range = index->colon != nullptr || index->first == nullptr;
    indexed.indices.push_back({is_range ? Index::Kind::Range : Index::Kind::Single, expression(index->first),
                               expression(index->last)});
  }
  return make_expr(std::move(indexed), both);
}

ExprPtr TreeBuilder::primary(const Grammar::PrimaryContext& context) {
  const SourceSpan all = span(context);
  const std::string_view word = span(context.start).text();
  std::vector<ExprPtr> items = expressions(expression(context.first), context.rest);
  switch (context.start->getType()) {
    case Grammar::INTEGER: return make_expr(IntLiteral{read_integer<std::int64_t>(word, all)}, all);
    case Grammar::STRING: return make_expr(StringLiteral{std::string(word.substr(1, word.size() - 2))}, all);
    case Grammar::IDENTIFIER:
      if (context.call == nullptr) return make_expr(Name{std::string(word)}, all);
      return make_expr(Call{std::string(word), std::move(items), context.bar != nullptr}, all);
    case Grammar::LEFT_PAREN:
      if (context.comma != nullptr)
        return make_expr(Aggregate{Aggregate::Kind::Tuple, std::move(items)}, all);
      items.front()->span = all;
      return std::move(items.front());
    case Grammar::LEFT_BRACKET:
      return make_expr(Aggregate{Aggregate::Kind::RowVector, std::move(items)}, all);
    case Grammar::ARRAY_OPEN: return make_expr(Aggregate{Aggregate::Kind::Array, std::move(items)}, all);
    default: return make_expr(RealLiteral{read_real(word)}, all);
  }
}

}  // namespace ppc::frontend
