// The intermediate representation: scalar SSA values, flat buffers and structured control flow.
//
// A value is visible from its definition to the end of its block, nested blocks included. Regions have no
// results: whatever must outlive a region or an iteration goes through a buffer. A buffer of one element
// is called a cell, and ends up in a register. Distinct buffers never overlap.
#pragma once
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/ir/array.h"
#include "compiler/ir/opcodes.h"
#include "compiler/ir/range.h"
#include "stdlib/kernels/registry.h"

namespace ppc::ir {

struct Inst;
using Value = Inst*;
using Block = std::vector<Inst*>;

/// How an instruction inside a vector loop differs between lanes.
enum class Lanes : std::uint8_t {
  Uniform,
  Consecutive,  ///< An Int that increases by one from lane to lane.
  Varying,      ///< For a buffer: each lane has a copy, and a load outside the vector loop sums them.
};

/// How far a Real result may differ from that of the unoptimised code. Each level includes the previous ones.
enum class Tolerance : std::uint8_t {
  None,        ///< Rounded as IEEE 754 or the C library specifies.
  Consistent,  ///< A maths function may use its SIMD algorithm, if equal arguments still give equal results.
  Relative,    ///< It is only a factor in terms of the log density or of a derivative.
  Absolute,    ///< It is only a term of such a sum, so a product may be fused with the addition.
};

struct Inst {
  Op op = Op::Constant;
  Type type = Type::Void;  ///< The type of the result, or of the elements of a buffer.
  bool is_buffer = false;
  Lanes lanes = Lanes::Uniform;
  Tolerance tolerance = Tolerance::None;
  abi::Status failure = abi::Status::Rejected;  ///< Check: the status to fail with.
  int number = 0;                               ///< A dense index within the function, for side tables.
  std::vector<Value> operands;
  Range range;

  Block body;
  Block otherwise;
  int width = 1;  ///< For: the vector width. Alloc: the number of copies of a Varying buffer.

  std::int64_t integer = 0;  ///< The bits of a constant, or the size of a buffer parameter if that is known.
  double real = 0;           ///< A Real constant.
  int id = 0;                ///< The index of a Param, Global or function.
  std::int64_t site = abi::kNoSite;  ///< An index into the lowering's table of sites.
  std::uint64_t written = 0;         ///< Call: bit k is set if the callee may write or resize operand k.
  const Array* array = nullptr;
  const abi::Primitive* primitive = nullptr;
  const abi::Kernel* kernel = nullptr;

  [[nodiscard]] Value operand(std::size_t k) const { return operands[k]; }
  [[nodiscard]] bool writes(std::size_t k) const { return k < 64 && ((written >> k) & 1U) != 0; }
  [[nodiscard]] bool is_constant() const { return op == Op::Constant; }
  [[nodiscard]] bool is_leaf() const { return get_traits(op).is_leaf; }
  [[nodiscard]] bool is_pure() const { return get_traits(op).is_pure; }
  [[nodiscard]] bool is_region() const { return get_traits(op).is_region; }
  [[nodiscard]] bool is_loop() const { return get_traits(op).is_loop; }
  [[nodiscard]] bool is_access() const { return get_traits(op).is_access; }
  [[nodiscard]] bool is_comparison() const { return get_traits(op).is_comparison; }
  [[nodiscard]] bool is_math_call() const { return get_traits(op).is_math_call; }
  [[nodiscard]] bool is_int(std::int64_t value) const {
    return is_constant() && type != Type::Real && integer == value;
  }
  [[nodiscard]] bool is_real(double value) const {
    return is_constant() && type == Type::Real && real == value;
  }
};

/// The leading parameters of a density's entry function, all Real buffers. Reverse mode adds `Gradient`.
enum class ParamRole { Point, LogDensity, Gradient };

/// Owns its instructions. It returns only a status: results are written to buffer parameters.
class Function {
 public:
  explicit Function(std::string name = {}) : name(std::move(name)) {}
  Function(Function&&) noexcept = default;
  Function& operator=(Function&&) noexcept = default;

  /// Creates an instruction without appending it to a block.
  Inst* create(Op op, Type type, std::vector<Value> operands = {});
  /// Creates an instruction with the attributes of `prototype`, which may belong to another function, and
  /// with empty blocks.
  Inst* create_like(const Inst& prototype, std::vector<Value> operands);

  Value add_scalar_param(Type type);
  Value add_buffer_param(Type type);
  /// Constants and globals are interned.
  Value constant(Type type, std::int64_t bits);
  Value global(int id, const Array& array);

  [[nodiscard]] Value get_param(ParamRole role) const { return params[std::to_underlying(role)]; }

  /// One more than the highest `Inst::number`.
  [[nodiscard]] int size() const { return static_cast<int>(insts_.size()); }

  std::string name;
  std::vector<Value> params;
  Block body;

 private:
  std::deque<Inst> insts_;
  std::unordered_map<std::int64_t, Value> constants_[3];
  std::unordered_map<int, Value> globals_;
};

/// Function 0 is the entry. The others are recursive functions and solvers' callbacks.
struct Module {
  std::deque<Function> functions;
  std::vector<std::shared_ptr<Array>> globals;

  [[nodiscard]] Function& entry() { return functions.front(); }
  /// Returns the buffer of `array` within `function`. Adds the array to `globals` if it is new.
  Value global(Function& function, const std::shared_ptr<Array>& array);
};

}  // namespace ppc::ir
