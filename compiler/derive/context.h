#pragma once
#include "compiler/derive/rewriter.h"

namespace ppc::derive {

/// What the steps of a derivation share.
struct Context {
  ast::Program& program;    ///< The copy that is being extended.
  const ast::Block& model;  ///< Its model block, with calls inlined.
  const tree::Dataflow& dataflow;
  const Factorization& factorization;
  Rewriter& rewriter;

  /// Throws `Error` if the program declares `name` at the top of a block.
  void require_unused_name(const std::string& name) const;
};

}  // namespace ppc::derive
