#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Shortens each loop of the entry that only adds to `lp` and sees its index only through columns of data.
///
/// Rows are grouped by the columns that the summand uses freely. In the remaining columns it is a polynomial
/// of degree two at most, so a group's sum depends only on its size, means and covariances, and a few
/// weighted rows with the same moments take its place, unless they would be less accurate. The body of the
/// loop is kept, whatever density it computes. The rows are then sorted, so that those with the same branches
/// or the same group index run together, in an inner loop that needs no gather for it. Expects
/// `partially_evaluate` before, and `simplify` after.
void collapse_rows(ir::Module& density);

}  // namespace ppc
