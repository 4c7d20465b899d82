#pragma once
#include <functional>
#include <optional>

#include "compiler/ir/ir.h"

namespace ppc::ir {

/// Appends instructions to a block. Pure instructions are folded as they are made, as are loads and sizes of
/// bound arrays, so a result may be a constant or an existing value. Folding respects NaN and infinity.
class Builder {
 public:
  explicit Builder(Function& function) : Builder(function, function.body) {}
  Builder(Function& function, Block& block) : function_(&function), block_(&block) {}
  virtual ~Builder() = default;

  [[nodiscard]] Function& function() const { return *function_; }
  [[nodiscard]] Block& block() const { return *block_; }

  Value integer(std::int64_t value) { return function_->constant(Type::Int, value); }
  Value boolean(bool value) { return function_->constant(Type::Bool, value ? 1 : 0); }
  Value real(double value);
  Value zero(Type type) { return function_->constant(type, 0); }

  /// Emits any pure instruction except `Primitive`. The result type follows from the operands.
  Value apply(Op op, std::vector<Value> operands, Tolerance tolerance = Tolerance::None);
  Value primitive(const abi::Primitive& primitive, std::vector<Value> operands,
                  Tolerance tolerance = Tolerance::None);

  Value add(Value a, Value b) { return apply(Op::Add, {a, b}); }
  Value sub(Value a, Value b) { return apply(Op::Sub, {a, b}); }
  Value mul(Value a, Value b, Tolerance tolerance = Tolerance::None) {
    return apply(Op::Mul, {a, b}, tolerance);
  }
  Value div(Value a, Value b) { return apply(Op::Div, {a, b}); }
  Value neg(Value a) { return apply(Op::Neg, {a}); }
  Value eq(Value a, Value b) { return apply(Op::Eq, {a, b}); }
  Value ne(Value a, Value b) { return apply(Op::Ne, {a, b}); }
  Value lt(Value a, Value b) { return apply(Op::Lt, {a, b}); }
  Value le(Value a, Value b) { return apply(Op::Le, {a, b}); }
  Value create_and(Value a, Value b) { return apply(Op::And, {a, b}); }
  Value create_or(Value a, Value b) { return apply(Op::Or, {a, b}); }
  Value create_not(Value a) { return apply(Op::Not, {a}); }
  Value select(Value condition, Value a, Value b) { return apply(Op::Select, {condition, a, b}); }
  Value to_real(Value a) { return apply(Op::ToReal, {a}); }

  /// `fill` is a constant, or null to leave the elements unspecified.
  Value alloc(Type type, Value size, Value fill = nullptr);
  /// Allocates a buffer of one element that holds `initial`, which need not be a constant.
  Value cell(Value initial);
  void resize(Value buffer, Value size);
  Value size(Value buffer);
  Value load(Value buffer, Value index);
  void store(Value buffer, Value index, Value value);
  void add_to(Value buffer, Value index, Value value);
  /// Only a cell can hold a Bool, so these convert a Bool to and from an Int element. Other types are
  /// unchanged.
  void store_widened(Value buffer, Value index, Value value);
  Value load_narrowed(Value buffer, Value index, Type type);
  Value get(Value cell) { return load(cell, integer(0)); }
  void set(Value cell, Value value) { store(cell, integer(0), value); }

  /// With a constant `condition`, only the taken branch is emitted, directly into the current block.
  void branch(Value condition, const std::function<void()>& then,
              const std::function<void()>& otherwise = {});
  /// `count` must not be negative. With a constant zero the body is not built.
  void loop(Value count, const std::function<void(Value index)>& body);
  void loop_while(Value bool_cell, const std::function<void()>& body);
  /// Runs `build` with `block` as the current block.
  void within(Block& block, const std::function<void()>& build);

  void check(Value condition, abi::Status failure, std::int64_t site, const std::vector<Value>& values = {});
  /// `written` has bit k set if the callee may write operand k. Returns the scalar result, if there is one.
  Value call(const abi::Kernel& kernel, std::vector<Value> arguments, std::uint64_t written,
             std::int64_t site, Type result = Type::Void);
  /// Real arguments must be in buffers, and written buffers must be fresh ones that the callee only fills.
  void call(int function, std::vector<Value> arguments, std::uint64_t written, std::int64_t site);
  Value function_ref(int function);

  /// Emits an instruction like `prototype` on `operands`, folded where possible. `prototype` must not be a
  /// region or a leaf. Returns null if it has no result and was folded away.
  Value copy(const Inst& prototype, std::vector<Value> operands);

 protected:
  /// Called for every instruction that is not folded away.
  virtual Value append(Inst* inst);

 private:
  Value emit(Op op, Type type, std::vector<Value> operands);

  Function* function_;
  Block* block_;
};

/// Returns the element type of a buffer for `Builder::store_widened`.
[[nodiscard]] inline Type get_widened_type(Type type) { return type == Type::Bool ? Type::Int : type; }

/// Returns the value of an Int or Bool constant, or nothing for any other value.
[[nodiscard]] inline std::optional<std::int64_t> get_constant_int(Value value) {
  return value->is_constant() && value->type != Type::Real ? std::optional(value->integer) : std::nullopt;
}

}  // namespace ppc::ir
