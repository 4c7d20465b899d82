// Translates one function to LLVM IR. Private to the code generator.
#pragma once
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>
#include <functional>
#include <span>

#include "compiler/ir/effects.h"

namespace ppc::codegen {

/// The LLVM builder, the translated values, and the vector width and mask at the insertion point.
class EmitContext {
 public:
  explicit EmitContext(llvm::Function* function);

  [[nodiscard]] llvm::Type* scalar_type(ir::Type type);
  [[nodiscard]] llvm::Type* vector_type(ir::Type type, int lane_count);

  void define(ir::Value value, llvm::Value* result) { values_[value] = result; }
  /// Returns a vector if `value` is Varying, and otherwise the scalar of the first lane.
  llvm::Value* get(ir::Value value);
  /// Returns `value` as a vector.
  llvm::Value* vector(ir::Value value);
  llvm::Value* create_lane_indices();
  /// Whether a Bool vector is true in any active lane.
  llvm::Value* any(llvm::Value* condition);
  /// Returns `condition` in the active lanes, and false in the others.
  llvm::Value* restrict(llvm::Value* condition);
  /// Returns `value` in the active lanes, and `other` in the rest.
  llvm::Value* blend(llvm::Value* value, llvm::Value* other);

  /// Allocates stack memory that lives as long as the function.
  llvm::AllocaInst* allocate_stack_slot(llvm::Type* type, std::int64_t count = 1);
  /// Calls C++ code of this process.
  llvm::CallInst* call(const void* address, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::BasicBlock* create_block();
  void loop(llvm::Value* count, std::int64_t step, const std::function<void(llvm::Value*)>& body);
  void emit_if(llvm::Value* condition, const std::function<void()>& then,
               const std::function<void()>& otherwise = {});
  /// Branches to `exit` if `condition` is true, which is marked unlikely.
  void exit_if(llvm::Value* condition, llvm::BasicBlock* exit);
  /// Returns the block that only returns `status`.
  llvm::BasicBlock* get_exit_block(abi::Status status);
  /// Returns the address of the member of `abi::Registers` at `offset`.
  llvm::Value* get_register_address(std::size_t offset);

  llvm::IRBuilder<> b;
  llvm::IRBuilder<> entry;  ///< Appends to the entry block.
  llvm::Function* function;
  llvm::Value* runtime_context;
  int width = 1;
  llvm::Value* mask = nullptr;  ///< Null when all lanes are active. At least one always is.

 private:
  /// Requires `count` > 0.
  void emit_do_while(llvm::Value* count, std::int64_t step, const std::function<void(llvm::Value*)>& body);

  ir::InstMap<llvm::Value*> values_;
  std::array<llvm::BasicBlock*, 4> exits_{};
};

using Operands = llvm::SmallVector<llvm::Value*, 3>;

/// Emits Exp, Log, Log1p or Primitive, on operands that are all scalars or all vectors.
[[nodiscard]] llvm::Value* emit_math_call(EmitContext& context, const ir::Inst& inst,
                                          const Operands& operands);

/// Emits a pure instruction.
[[nodiscard]] llvm::Value* emit_arithmetic(EmitContext& context, const ir::Inst& inst);

/// Emits the allocations and accesses of buffers.
class Memory {
 public:
  Memory(EmitContext& context, const ir::Function& function);

  void bind_param(ir::Value param, llvm::Value* span);
  /// Runs `emit`, then frees the function's resized buffers, unless a result lies among them.
  void call_scope(const ir::Function& function, const std::function<void()>& emit);
  /// Runs `emit`, then frees what the block allocated.
  void scope(const ir::Block& block, const std::function<void()>& emit);
  /// Emits Alloc, Resize, Size, Load, Store or AddTo.
  void emit(ir::Inst& inst);
  llvm::Value* load(ir::Value buffer, llvm::Value* index);
  /// Returns the address of an `abi::Span` for a callee.
  llvm::Value* span(ir::Value buffer);
  /// Reserves the frame, once the whole function has been emitted.
  void finish();

 private:
  struct Buffer {
    llvm::Value* data = nullptr;  ///< Null if it must be read from the span at each use.
    llvm::Value* size = nullptr;
    llvm::Value* span = nullptr;
    llvm::Value* mask = nullptr;  ///< The lanes that were active at its allocation.
    bool is_cell = false;
  };

  Buffer& find(ir::Value buffer);
  Buffer from_span(llvm::IRBuilder<>& b, llvm::Value* span, bool may_move);
  llvm::Value* data(ir::Value buffer);
  llvm::Value* size(ir::Value buffer);
  llvm::Value* element(ir::Value buffer, llvm::Value* index);
  llvm::Value* exit_if_null(llvm::Value* memory);
  [[nodiscard]] bool is_in_frame(const ir::Inst& alloc) const;
  void allocate(ir::Inst& alloc);
  void fill(ir::Inst& alloc, llvm::Value* count);
  void resize(ir::Value buffer, llvm::Value* count);
  void access_scalar(ir::Inst& inst);
  void access_own_lane(ir::Inst& inst);
  void access_consecutive(ir::Inst& inst);
  void access_scattered(ir::Inst& inst);
  llvm::Type* get_stored_type(ir::Value buffer);
  void store(ir::Value buffer, llvm::Value* index, llvm::Value* value);
  llvm::Value* zero_inactive_lanes(ir::Value value);
  llvm::Value* emit_add(llvm::Value* x, llvm::Value* y);
  llvm::Value* sum_lanes(llvm::Value* vector);

  EmitContext& context_;
  llvm::IRBuilder<>& b_;
  ir::InstSet resized_;
  ir::InstSet passed_;
  ir::InstMap<Buffer> buffers_;
  llvm::Instruction* frame_;  ///< A placeholder for the frame's address until `finish`.
  std::int64_t frame_top_ = 0;
  std::int64_t frame_size_ = 0;
};

/// Fills in `functions[index]`. All of them have the signature of `abi::Entry`.
void emit_function(const ir::Function& function, std::span<llvm::Function* const> functions,
                   std::size_t index);

}  // namespace ppc::codegen
