#pragma once

namespace ppc::model {

/// Blocks `fork` for its lifetime. Parsing and compiling take locks, in ppc, ANTLR and LLVM, which a child
/// would otherwise inherit with no thread to release them. Guards must not nest, or enclose a call of
/// generated code.
class ForkGuard {
 public:
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();
};

}  // namespace ppc::model
