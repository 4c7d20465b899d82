// The syntax tree. The parser builds it; the checker fills in the members marked "checked", makes
// promotions explicit and rewrites older spellings, so that lowering sees only today's Stan.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/frontend/source.h"
#include "ppc/host_function.h"

namespace ppc::ast {

enum class Base : std::uint8_t { Void, Int, Real, Vector, RowVector, Matrix, Tuple, Function, String };

struct Type {
  Base base = Base::Void;
  int array_rank = 0;
  std::vector<Type> fields;  ///< The field types of a tuple.

  bool operator==(const Type&) const = default;
  [[nodiscard]] bool is_scalar() const {
    return array_rank == 0 && (base == Base::Int || base == Base::Real);
  }
  /// The number of indices that reach a scalar or a tuple.
  [[nodiscard]] int rank() const {
    return array_rank + (base == Base::Matrix ? 2 : base == Base::Vector || base == Base::RowVector ? 1 : 0);
  }
};

/// Formats `type` in Stan syntax: "array[,] real".
[[nodiscard]] std::string to_string(const Type& type);

struct Expr;
struct Stmt;
struct Function;
using ExprPtr = std::unique_ptr<Expr>;
using StmtPtr = std::unique_ptr<Stmt>;

/// Where a variable is declared. `Local` is anything nested, and all of the model block.
enum class Origin : std::uint8_t {
  Data,
  TransformedData,
  Parameter,
  TransformedParameter,
  GeneratedQuantity,
  Local,
  Argument,
  LoopVariable,
};

/// A declared name. Its address identifies it.
struct Variable {
  std::string name;
  Type type;
  SourceSpan span;
  Origin origin = Origin::Local;
  bool data_only = false;   ///< An argument declared `data`.
  bool reassigned = false;  ///< Checked: some assignment, or a kernel, writes all or part of it.
  bool is_imputed = false;  ///< Checked: data with missing elements, or the parameter that completes them.
  const Variable* observed = nullptr;  ///< Checked: the data that this parameter completes, unless a scalar.
};

// Expressions

struct IntLiteral {
  std::int64_t value = 0;
};
struct RealLiteral {
  double value = 0;
};
/// Only as an argument of print, reject, fatal_error or the library's `require`.
struct StringLiteral {
  std::string value;
};

struct Name {
  std::string name;
  const Variable* variable = nullptr;  ///< Checked: one of these two is set.
  const Function* function = nullptr;  ///< The overload that a higher-order function will call.
};

enum class UnaryOp : std::uint8_t { Minus, Plus, Not, Transpose };
struct Unary {
  UnaryOp op{};
  ExprPtr operand;
};

enum class BinaryOp : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  IntDivide,
  Modulo,
  LeftDivide,
  ElementMultiply,
  ElementDivide,
  Power,
  ElementPower,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
};
/// Once checked, it works element by element on operands of one element type, either of which may be a
/// scalar. Powers and matrix algebra become calls of `pow`, `multiply`, `mdivide_left` and `mdivide_right`.
struct Binary {
  BinaryOp op{};
  ExprPtr left;
  ExprPtr right;
};

struct Conditional {
  ExprPtr condition;
  ExprPtr then;
  ExprPtr otherwise;
};

struct Call {
  std::string name;
  std::vector<ExprPtr> arguments;
  bool has_bar = false;       ///< Written `f(y | ...)`.
  bool unnormalized = false;  ///< Checked: written `_lupdf` or `_lupmf`. `name` then ends `_lpdf` or `_lpmf`.
  /// Checked: the overload, or null for an intrinsic, which lowering knows by `name`. If the function
  /// broadcasts, an argument may be a container of what it declares.
  const Function* function = nullptr;
};

struct Index {
  /// `Multiple` is an array of ints; the parser calls it `Single`. A `Range` may lack either bound, or both.
  enum class Kind : std::uint8_t { Single, Multiple, Range };
  Kind kind = Kind::Single;
  ExprPtr first;
  ExprPtr last;
};
struct Indexed {
  ExprPtr base;
  std::vector<Index> indices;
};
struct TupleField {
  ExprPtr base;
  int field = 0; /**< Counted from 0. */
};

/// `{a, b}`, `[a, b]` or `(a, b)`. A tuple on the left of an assignment unpacks.
struct Aggregate {
  enum class Kind : std::uint8_t { Array, RowVector, Tuple };
  Kind kind = Kind::Array;
  std::vector<ExprPtr> elements;
};

/// Checked: turns the ints in `operand` into reals wherever this expression's type has reals.
struct Promote {
  ExprPtr operand;
};

struct Expr {
  std::variant<IntLiteral, RealLiteral, StringLiteral, Name, Unary, Binary, Conditional, Call, Indexed,
               TupleField, Aggregate, Promote>
      node;
  SourceSpan span;
  Type type;  ///< Checked.
};

// Statements

enum class Constraint : std::uint8_t {
  None,
  Bounds,
  OffsetMultiplier,
  Simplex,
  UnitVector,
  SumToZero,
  Ordered,
  PositiveOrdered,
  CholeskyFactorCorr,
  CholeskyFactorCov,
  CorrMatrix,
  CovMatrix,
  StochasticColumn,
  StochasticRow,
};

struct SizedType {
  Base base = Base::Real;
  std::vector<ExprPtr> array_sizes;
  std::vector<ExprPtr> sizes;  ///< The sizes of a vector or matrix. A square matrix may have only one.
  Constraint constraint = Constraint::None;
  ExprPtr lower, upper, offset, multiplier;  ///< Each may be absent; scalars, or of the variable's type.
  std::vector<SizedType> fields;             ///< The field types of a tuple.
};

/// `real a, b;` gives two of these, which share their sized type.
struct Declaration {
  std::unique_ptr<Variable> variable;
  std::shared_ptr<SizedType> type;
  ExprPtr initial;
};

/// Once checked, `op` is only ever element-wise: `A *= B` on matrices has become `A = multiply(A, B)`.
struct Assignment {
  ExprPtr target;
  std::optional<BinaryOp> op;
  ExprPtr value;
};

/// `target += value` or `jacobian += value`. A container adds its sum.
struct Increment {
  bool jacobian = false;
  ExprPtr value;
};

struct Tilde {
  ExprPtr density;  ///< A `Call` whose first argument is the left side. Once checked it is named `_lpdf` or
                    ///< `_lpmf`.
  bool truncated = false;
  ExprPtr lower, upper;
  const Function* lcdf = nullptr;  ///< Checked: set where the bounds need them.
  const Function* lccdf = nullptr;
};

struct CallStatement {
  ExprPtr call;
};

struct Message {
  enum class Kind : std::uint8_t { Print, Reject, FatalError };
  Kind kind = Kind::Print;
  std::vector<ExprPtr> parts;
};

/// Braces, a `profile` block or an empty statement.
struct Block {
  std::vector<Stmt> statements;
};
struct If {
  ExprPtr condition;
  StmtPtr then;
  StmtPtr otherwise;
};
struct While {
  ExprPtr condition;
  StmtPtr body;
};
struct For {
  std::unique_ptr<Variable> variable;
  ExprPtr first;
  ExprPtr last;
  StmtPtr body;
};
struct ForEach {
  std::unique_ptr<Variable> variable;
  ExprPtr container;
  StmtPtr body;
};
struct Break {};
struct Continue {};
struct Return {
  ExprPtr value;
};

struct Stmt {
  std::variant<Declaration, Assignment, Increment, Tilde, CallStatement, Message, Block, If, While, For,
               ForEach, Break, Continue, Return>
      node;
  SourceSpan span;
};

// Functions and programs

struct Function {
  /// From the library's annotations; `docs/library.md` gives their meaning.
  enum class Broadcast : std::uint8_t { None, Elementwise, Vectorized };
  enum class Linkage : std::uint8_t { Stan, Primitive, Kernel, Host };

  std::string name;
  Type result;
  std::vector<std::unique_ptr<Variable>> arguments;
  StmtPtr body;  ///< Read it through `checked_body`: library bodies are checked on first use.
  SourceSpan span;
  bool in_library = false;
  bool internal = false;   ///< A library function that models cannot see.
  bool recursive = false;  ///< Checked: a user function that can reach itself.
  Broadcast broadcast = Broadcast::None;
  Linkage linkage = Linkage::Stan;
  std::vector<int> written_arguments;       ///< The indices of the arguments that a kernel writes.
  const HostFunction* host_body = nullptr;  ///< Checked: set if the linkage is `Host`.
};

struct Program {
  std::vector<std::unique_ptr<SourceFile>> files;  ///< The main file, then what it includes.
  std::vector<std::unique_ptr<Function>>
      functions;  ///< Once checked, forward declarations of defined functions are removed.
  Block data, transformed_data, parameters, transformed_parameters, model, generated_quantities;
  std::vector<std::string> warnings;  ///< Formatted for display.
};

}  // namespace ppc::ast
