#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

enum class Sweeps {
  /// One forward sweep that saves what is needed, then one backward sweep.
  Separate,
  /// Like `Separate`, except that a region that only adds to the log density runs its backward step in the
  /// same iteration and saves nothing, and a loop of independent iterations runs its backward sweep in the
  /// original order.
  Interleaved,
};

/// Turns an entry that takes (point, lp) into one that takes (point, lp, gradient) and overwrites the
/// gradient. The point's size must be known. Functions that it calls are differentiated as needed.
void differentiate_reverse(ir::Module& module, Sweeps sweeps);

}  // namespace ppc
