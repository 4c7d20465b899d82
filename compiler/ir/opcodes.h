// The opcodes of the IR, and the table of their traits.
#pragma once
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace ppc::ir {

enum class Op : std::uint8_t {
  // Leaves belong to no block, and are visible everywhere in their function.
  Constant,
  Param,        ///< A scalar or a buffer that the caller passes.
  Global,       ///< The buffer `Inst::array`.
  FunctionRef,  ///< The address of function `Inst::id`, as an argument for a kernel.

  // Arithmetic on Ints or on Reals. Ints wrap around. Div and Rem by an Int zero give zero.
  Add,
  Sub,
  Mul,
  Div,
  Neg,
  Abs,

  // Arithmetic on Ints.
  Rem,
  Min,
  Max,

  // Arithmetic on Reals.
  Sqrt,
  Exp,
  Log,
  Log1p,
  Floor,
  Scale,      ///< (a, b): a * b, except that a zero `a` gives zero for any `b`.
  Primitive,  ///< (reals...): a call of `Inst::primitive`. It has no derivative of its own.
  /// (value, x1, p1, x2, p2, ...): equals `value`, with the derivative p1 dx1 + p2 dx2 + ... instead of its
  /// own.
  Derived,

  ToReal,  ///< Converts an Int.
  ToInt,   ///< Converts a Real: truncates and saturates, and NaN gives 0.

  // Comparisons of two Ints or two Reals. With a NaN operand only Ne is true.
  Eq,
  Ne,
  Lt,
  Le,

  // Logic on Bools.
  And,
  Or,
  Not,
  Select,  ///< (condition, a, b)

  // Memory. Indices start at 0 and are not checked.
  Alloc,   ///< (size) or (size, constant fill): a buffer that lives until its block ends. Requires size >= 0.
  Resize,  ///< (buffer, size): keeps the elements that fit, and leaves new ones unspecified.
  Size,    ///< (buffer)
  Load,    ///< (buffer, index)
  Store,   ///< (buffer, index, value)
  AddTo,   ///< (buffer, index, value): adds to the element. Such additions may be reordered.

  // Control flow.
  If,     ///< (condition): runs `Inst::body` or `Inst::otherwise`.
  For,    ///< (count): runs the body with this value at 0, 1, ... count - 1. Requires count >= 0.
  While,  ///< (Bool cell): runs the body while the cell is true. Polls for cancellation.
  Check,  ///< (condition, message values...): if the condition is false, fails with `Inst::failure`.
  Call,   ///< (arguments...): calls `Inst::kernel`, or function `Inst::id` if that is null. Propagates a
          ///< failure.
};

struct OpTraits {
  Op op;
  std::string_view name;
  bool is_leaf = false;
  bool is_pure = false;  ///< The result depends only on the operands, and there are no side effects.
  bool is_commutative = false;
  bool can_overflow = false;   ///< An Int result can wrap around.
  bool is_comparison = false;  ///< Maps numbers to a Bool.
  bool is_logical = false;     ///< Maps Bools to a Bool.
  bool uses_divider = false;   ///< Takes several times as long as a multiplication.
  bool is_math_call = false;   ///< Calls a mathematical function, and takes tens of cycles.
  bool is_access = false;      ///< Reads or writes one element of a buffer.
  bool is_region = false;      ///< Has nested blocks.
  bool is_loop = false;
};

/// Indexed by opcode.
inline constexpr auto kOpTraits = std::to_array<OpTraits>({
    {.op = Op::Constant, .name = "constant", .is_leaf = true},
    {.op = Op::Param, .name = "param", .is_leaf = true},
    {.op = Op::Global, .name = "global", .is_leaf = true},
    {.op = Op::FunctionRef, .name = "function", .is_leaf = true},
    {.op = Op::Add, .name = "add", .is_pure = true, .is_commutative = true, .can_overflow = true},
    {.op = Op::Sub, .name = "sub", .is_pure = true, .can_overflow = true},
    {.op = Op::Mul, .name = "mul", .is_pure = true, .is_commutative = true, .can_overflow = true},
    {.op = Op::Div, .name = "div", .is_pure = true, .can_overflow = true, .uses_divider = true},
    {.op = Op::Neg, .name = "neg", .is_pure = true, .can_overflow = true},
    {.op = Op::Abs, .name = "abs", .is_pure = true, .can_overflow = true},
    {.op = Op::Rem, .name = "rem", .is_pure = true, .uses_divider = true},
    {.op = Op::Min, .name = "min", .is_pure = true, .is_commutative = true},
    {.op = Op::Max, .name = "max", .is_pure = true, .is_commutative = true},
    {.op = Op::Sqrt, .name = "sqrt", .is_pure = true, .uses_divider = true},
    {.op = Op::Exp, .name = "exp", .is_pure = true, .is_math_call = true},
    {.op = Op::Log, .name = "log", .is_pure = true, .is_math_call = true},
    {.op = Op::Log1p, .name = "log1p", .is_pure = true, .is_math_call = true},
    {.op = Op::Floor, .name = "floor", .is_pure = true},
    {.op = Op::Scale, .name = "scale", .is_pure = true},
    {.op = Op::Primitive, .name = "primitive", .is_pure = true, .is_math_call = true},
    {.op = Op::Derived, .name = "derived", .is_pure = true},
    {.op = Op::ToReal, .name = "to_real", .is_pure = true},
    {.op = Op::ToInt, .name = "to_int", .is_pure = true},
    {.op = Op::Eq, .name = "eq", .is_pure = true, .is_commutative = true, .is_comparison = true},
    {.op = Op::Ne, .name = "ne", .is_pure = true, .is_commutative = true, .is_comparison = true},
    {.op = Op::Lt, .name = "lt", .is_pure = true, .is_comparison = true},
    {.op = Op::Le, .name = "le", .is_pure = true, .is_comparison = true},
    {.op = Op::And, .name = "and", .is_pure = true, .is_commutative = true, .is_logical = true},
    {.op = Op::Or, .name = "or", .is_pure = true, .is_commutative = true, .is_logical = true},
    {.op = Op::Not, .name = "not", .is_pure = true, .is_logical = true},
    {.op = Op::Select, .name = "select", .is_pure = true},
    {.op = Op::Alloc, .name = "alloc"},
    {.op = Op::Resize, .name = "resize"},
    {.op = Op::Size, .name = "size"},
    {.op = Op::Load, .name = "load", .is_access = true},
    {.op = Op::Store, .name = "store", .is_access = true},
    {.op = Op::AddTo, .name = "add_to", .is_access = true},
    {.op = Op::If, .name = "if", .is_region = true},
    {.op = Op::For, .name = "for", .is_region = true, .is_loop = true},
    {.op = Op::While, .name = "while", .is_region = true, .is_loop = true},
    {.op = Op::Check, .name = "check"},
    {.op = Op::Call, .name = "call"},
});

[[nodiscard]] constexpr const OpTraits& get_traits(Op op) { return kOpTraits[std::to_underlying(op)]; }

static_assert(
    [] {
      for (const OpTraits& traits : kOpTraits) {
        if (&get_traits(traits.op) != &traits) return false;
      }
      return kOpTraits.back().op == Op::Call;
    }(),
    "kOpTraits must list every opcode, in order");

}  // namespace ppc::ir
