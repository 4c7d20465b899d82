#pragma once
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"

namespace ppc::ir {

/// Copies instructions through a builder, within one function or into another.
/// A pass overrides `visit` for the instructions that it changes.
class Rewriter {
 public:
  /// An unmapped value maps to itself, as a copy within one function requires.
  explicit Rewriter(Builder& builder) : builder_(builder) {}
  virtual ~Rewriter() = default;

  /// Gives the builder's function the parameters of `source`.
  void copy_params(const Function& source);
  void rewrite(const Block& block);
  /// The default copies the instruction, and rewrites the blocks of a region.
  virtual void visit(Inst& inst);

  [[nodiscard]] Value mapped(Value value);
  [[nodiscard]] std::vector<Value> mapped_operands(const Inst& inst);
  void map(const Inst* from, Value to) { map_[from] = to; }

 protected:
  [[nodiscard]] Builder& builder() const { return builder_; }

 private:
  Builder& builder_;
  InstMap<Value> map_;
};

[[nodiscard]] Function clone(const Function& source);

}  // namespace ppc::ir
