// Side effects of instructions.
#pragma once
#include <optional>
#include <vector>

#include "compiler/ir/walk.h"

namespace ppc::ir {

struct Access {
  enum class Kind { Read, Write, Add };
  Kind kind = Kind::Read;
  Value buffer = nullptr;
  Value index = nullptr;  ///< Null if any element may be touched.
  Inst* inst = nullptr;
};

/// Calls `visit` on each access of the instruction itself, leaving out the blocks of a region.
template <class Visit>
void for_each_access(Inst* inst, Visit&& visit) {
  using enum Access::Kind;
  switch (inst->op) {
    case Op::Load: return visit(Access{Read, inst->operand(0), inst->operand(1), inst});
    case Op::Store: return visit(Access{Write, inst->operand(0), inst->operand(1), inst});
    case Op::AddTo: return visit(Access{Add, inst->operand(0), inst->operand(1), inst});
    case Op::Size:
    case Op::While: return visit(Access{Read, inst->operand(0), nullptr, inst});
    case Op::Resize: return visit(Access{Write, inst->operand(0), nullptr, inst});
    case Op::Call:
      for (std::size_t k = 0; k < inst->operands.size(); ++k) {
        if (!inst->operand(k)->is_buffer) continue;
        visit(Access{Read, inst->operand(k), nullptr, inst});
        if (inst->writes(k)) visit(Access{Write, inst->operand(k), nullptr, inst});
      }
      return;
    default: return;
  }
}

/// The effects of an instruction and all that is inside it, on buffers that it does not allocate itself.
struct Effects {
  explicit Effects(Inst* inst);

  [[nodiscard]] bool writes(Value buffer) const;

  std::vector<Access> accesses;  ///< Excludes reads of immutable arrays.
  bool observable = false;       ///< It prints or draws random numbers.
  bool can_fail = false;
};

/// Whether `effects` consist only of reads, failures and additions to `sum`.
[[nodiscard]] bool only_adds_to(const Effects& effects, Value sum);

/// Returns, for each buffer, one past the index of the last statement that writes or adds to it.
[[nodiscard]] InstMap<std::size_t> find_write_ends(const std::vector<Effects>& statements);

/// Whether a call prints or draws random numbers, or might.
[[nodiscard]] bool is_observable(const Inst& inst);
/// Whether the instruction itself may end the function early.
[[nodiscard]] bool can_fail(const Inst& inst);
[[nodiscard]] bool is_read_only(Value buffer);

/// Returns the buffers whose size may change after allocation.
[[nodiscard]] InstSet find_resized_buffers(const Function& function);

/// Returns the size of a buffer that is not resized, if it is a constant.
[[nodiscard]] std::optional<std::int64_t> get_constant_size(Value buffer);

/// Whether a Load, Store or AddTo on a buffer that is not resized is safe without the checks before it.
[[nodiscard]] bool is_within_bounds(const Inst& access);

/// Returns the constant that initialises the elements of `buffer`, or null.
[[nodiscard]] inline Value get_fill_value(Value buffer) {
  return buffer->op == Op::Alloc && buffer->operands.size() > 1 ? buffer->operand(1) : nullptr;
}

/// Whether the buffer is only ever added to, so that additions may move anywhere in the function.
[[nodiscard]] bool is_only_added_to(const Function& function, Value buffer);

}  // namespace ppc::ir
