// From a checked program to IR. A model is four kinds of module: `prepare` runs once and fills the storage,
// and the others are lowered after that, with the sizes that it found.
#pragma once
#include "compiler/frontend/ast.h"
#include "compiler/ir/ir.h"
#include "compiler/lower/sites.h"
#include "compiler/lower/storage.h"

namespace ppc::lower {

struct Options {
  /// If true, checks carry their messages and the values in them. Otherwise a site holds only a location.
  bool explain = true;
  int derivative_order = 0;  ///< The number of times that the module will be differentiated.
  bool drop_constants = false;
  bool jacobian = false;
  bool reject_zero_density = false;  ///< The statement that makes the target minus infinity or NaN fails.
  /// The entry omits the code under `is_unlikely` conditions, and returns `Status::Cancelled` if one holds.
  /// The caller must then repeat the point with a module that does not speculate.
  bool speculate = false;
  bool mark_variates = false;  ///< Each term of a distribution follows calls of `kVariateKernel`.
};

struct Lowered {
  ir::Module module;
  Sites sites;
};

// Each throws `Error` if the program uses something that cannot be compiled.

/// (): reads and checks the data, runs transformed data, and records the sizes of all block variables.
[[nodiscard]] Lowered lower_prepare(const ast::Program& program, const Storage& storage);

// If the program has integer parameters, these three take a last argument with their values, the states.

/// (point, lp): adds the log density to lp[0]. With states or imputed data it drops no constants, since a
/// term of data alone may depend on them through control flow.
[[nodiscard]] Lowered lower_density(const ast::Program& program, const Storage& storage,
                                    const Options& options);

/// (point, values): writes the columns of each block, in the order of Stan CSV, once the block has succeeded.
/// It runs the first `block_count` of parameters, transformed parameters and generated quantities.
[[nodiscard]] Lowered lower_generate(const ast::Program& program, const Storage& storage,
                                     const Options& options, std::size_t block_count);

/// (point): overwrites the coordinates or the states of each parameter for which `Host::read` has a value.
[[nodiscard]] Lowered lower_unconstrain(const ast::Program& program, const Storage& storage);

/// One function of the program, with the parameters that `recursion.h` describes.
[[nodiscard]] Lowered lower_function(const ast::Function& function, const Options& options);

}  // namespace ppc::lower
