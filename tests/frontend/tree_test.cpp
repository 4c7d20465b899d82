// The properties of the typed AST that lowering relies on: precedence, types, explicit promotions and
// rewritten operators.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "compiler/frontend/syntax_tree.h"
#include "tests/frontend/support.h"

namespace ppc::test {
namespace {

using namespace ast;

std::string format_operator(const Expr& expr) {
  static constexpr const char* kBinary[] = {"+",  "-", "*",  "/", "%/%", "%",  "\\", ".*", "./", "^",
                                            ".^", "<", "<=", ">", ">=",  "==", "!=", "&&", "||"};
  static constexpr const char* kUnary[] = {"-", "+", "!", "'"};
  if (const auto* node = std::get_if<IntLiteral>(&expr.node)) return fmt::format("{}", node->value);
  if (const auto* node = std::get_if<RealLiteral>(&expr.node)) return fmt::format("{:.1f}", node->value);
  if (const auto* node = std::get_if<Name>(&expr.node)) return node->name;
  if (const auto* node = std::get_if<Call>(&expr.node)) return node->name;
  if (const auto* node = std::get_if<Unary>(&expr.node)) return kUnary[static_cast<int>(node->op)];
  if (const auto* node = std::get_if<Binary>(&expr.node)) return kBinary[static_cast<int>(node->op)];
  if (frontend::is<Conditional>(expr)) return "?";
  return frontend::is<Promote>(expr) ? "real" : "list";
}

std::string format_tree(const Expr& expr) {
  std::string operands;
  for (const Expr* child : frontend::children(expr)) operands += " " + format_tree(*child);
  return operands.empty() ? format_operator(expr) : "(" + format_operator(expr) + operands + ")";
}

ast::Program read_model(const std::string& statements) {
  return read_source(
      "data { int i, j, k; real x, y; vector[2] v; row_vector[2] r; matrix[2, 2] m;"
      "array[2] int is; array[2, 2] matrix[2, 2] ms; } model {" +
      statements + "}");
}

const Expr& get_printed_expression(const ast::Program& program) {
  return *std::get<Message>(program.model.statements.back().node).parts.front();
}

using Table = std::initializer_list<std::pair<std::string, std::string>>;

TEST_CASE("expressions are grouped, promoted and rewritten") {
  for (const auto& [text, tree] : Table{
           {"i - j - k", "(- (- i j) k)"},
           {"i || j && k == i < j + k * i %/% j", "(|| i (&& j (== k (< i (+ j (* k (%/% i j)))))))"},
           {"i * j + k < i == j && k || i", "(|| (&& (== (< (+ (* i j) k) i) j) k) i)"},
           {"-x ^ -y ^ x", "(- (pow x (- (pow y x))))"},
           {"-v' * v", "(multiply (- (' v)) v)"},
           {"i ? j : k ? i : j", "(? i j (? k i j))"},
           {"x<-1", "(< x (real (- 1)))"},
           {"i / j", "(%/% i j)"},
           {"i / 2.0", "(/ (real i) 2.0)"},
           {"2 * v", "(* 2.0 v)"},
           {"r / m", "(mdivide_right r m)"},
           {"m \\ v", "(mdivide_left m v)"},
           {"i ? 1 : x", "(? i 1.0 x)"},
           {"{(1, x), (x, i)}", "(list (list 1.0 x) (list x (real i)))"},
           {"normal_lupdf(is | 0, v)", "(normal_lpdf (real is) 0.0 v)"},
           {"fabs(i)", "(abs (real i))"},
           {"if_else(i, 1, 2)", "(real (? i 1 2))"},
       }) {
    CHECK(format_tree(get_printed_expression(read_model("print(" + text + ");"))) == tree);
  }
}

TEST_CASE("expressions have Stan's types") {
  for (const auto& [text, type] : Table{
           {"m[1]", "row_vector"},
           {"m[:, 1]", "vector"},
           {"m[is, 1:]", "matrix"},
           {"ms[1, is, 1]", "array[] row_vector"},
           {"ms[, , 1, 1]", "array[,] real"},
           {"[r, r]", "matrix"},
           {"[]", "row_vector"},
           {"(i, (v, is)).2", "tuple(vector, array[] int)"},
           {"r * v", "real"},
           {"i ^ j", "real"},
           {"exp(ms)", "array[,] matrix"},
           {"exp(is)", "array[] real"},
           {"abs(is)", "array[] int"},
           {"ldexp(v, is)", "vector"},
           {"rep_array(v, 1, 2)", "array[,] vector"},
           {"append_array(is, {x})", "array[] real"},
           {"to_array_1d({is})", "array[] int"},
       }) {
    CHECK(to_string(get_printed_expression(read_model("print(" + text + ");")).type) == type);
  }
}

TEST_CASE("only an element-wise compound assignment keeps its operator") {
  const ast::Program program = read_model("matrix[2, 2] a, b; a *= 2; a *= m;");
  const auto& statements = program.model.statements;
  CHECK(std::get<Declaration>(statements[0].node).variable->reassigned);
  CHECK(!std::get<Declaration>(statements[1].node).variable->reassigned);
  CHECK((std::get<Assignment>(statements[2].node).op == BinaryOp::Multiply));
  CHECK(!std::get<Assignment>(statements[3].node).op);
  CHECK(format_tree(*std::get<Assignment>(statements[3].node).value) == "(multiply a m)");
}

TEST_CASE("a truncation finds its cumulative functions") {
  const ast::Program program = read_model("v ~ normal(0, 1) T[0, ];");
  const auto& tilde = std::get<Tilde>(program.model.statements.front().node);
  CHECK(format_tree(*tilde.density) == "(normal_lpdf v 0.0 1.0)");
  CHECK(format_tree(*tilde.lower) == "0.0");
  CHECK(tilde.lccdf->name == "normal_lccdf");
}

TEST_CASE("recursion is found through other functions") {
  const ast::Program program =
      read_source("functions { void f(); void f() { g(); } void g() { f(); } void h() { f(); } }");
  REQUIRE(program.functions.size() == 3);
  CHECK(program.functions[0]->recursive);
  CHECK(program.functions[1]->recursive);
  CHECK(!program.functions[2]->recursive);
}

TEST_CASE("a function that returns only inside a loop ends in a fatal error") {
  const ast::Program program = read_source("functions { int f(int n) { for (i in 1:n) return i; } }");
  const Stmt& last = std::get<ast::Block>(checked_body(*program.functions[0]).node).statements.back();
  CHECK((std::get<Message>(last.node).kind == Message::Kind::FatalError));
}

}  // namespace
}  // namespace ppc::test
