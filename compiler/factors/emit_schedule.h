#pragma once
#include "compiler/factors/schedule.h"
#include "compiler/factors/slice.h"
#include "compiler/ir/builder.h"

namespace ppc::factors {

/// Where generated code stores the nodes that several rows use.
struct NodeStorage {
  ir::Value buffer = nullptr;
  std::vector<std::int64_t> slots;  ///< The index in `buffer` of each stored node.
};

/// Appends the code of `schedule` to the entry of `module`. Its subroutines are copies of the instructions of
/// `slice`.
NodeStorage emit_schedule(ir::Module& module, const Circuit& circuit, const Schedule& schedule,
                          const Slice& slice);

}  // namespace ppc::factors
