// The part of a density that is traced into a circuit.
#pragma once
#include <functional>

#include "compiler/ir/walk.h"

namespace ppc::factors {

/// Returns the instructions and buffers with a data or control dependence on `seed`. Adding to the log
/// density creates no dependence.
[[nodiscard]] ir::InstSet find_dependents(const ir::Function& density, ir::Value seed);

[[nodiscard]] inline bool adds_term(const ir::Function& density, const ir::Inst& inst) {
  return inst.op == ir::Op::AddTo && inst.operand(0) == density.get_param(ir::ParamRole::LogDensity);
}

/// The roots, and all that they need.
class Slice {
 public:
  /// The slice ends at the buffers of `inputs` that belong to the outermost block, wherever they are read
  /// after their last write. Code appended to the density can read those.
  Slice(const ir::Function& density, const std::function<bool(const ir::Inst*)>& is_root, ir::InstSet inputs);

  [[nodiscard]] bool contains(const ir::Inst* inst) const { return members_(inst); }
  /// Whether `buffer` is outside the slice where `reader` reads it. `reader` may be null for the point.
  [[nodiscard]] bool is_input(const ir::Inst* reader, ir::Value buffer) const;

 private:
  void index_block(const ir::Block& block, ir::Inst* region);

  ir::InstSet members_;
  ir::InstSet inputs_;
  ir::InstMap<ir::Inst*> regions_;
  ir::InstMap<int> statements_;  ///< The index, from 1, of the outermost statement around each instruction.
  ir::InstMap<std::vector<ir::Inst*>> writers_;
  int statement_count_ = 0;
};

}  // namespace ppc::factors
