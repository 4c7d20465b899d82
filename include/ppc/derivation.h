#pragma once
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace ppc {

/// What a model derives from the observations in its model block. `docs/derived.md` gives the rules.
struct Derivation {
  bool log_lik = false;    ///< Adds the generated quantity `log_lik`, with an element for each observation.
  bool replicate = false;  ///< Adds the generated quantity `y_rep` for each observed variable `y`.
  bool prior = false;      ///< Leaves the observations out of the log density.
  /// Adds the data `held_out__`, which has an int for each element of `log_lik`, and leaves the observations
  /// at which it is 1 out of the log density. `prior` overrides it.
  bool hold_out = false;
  bool omit_generated = false;  ///< Leaves out the program's own generated quantities.

  /// Returns what `Model::fingerprint` appends to the hash of the program, such as "+replicate+prior".
  [[nodiscard]] std::string format() const;
  /// Returns the derivation of the model that has this fingerprint.
  [[nodiscard]] static Derivation from_fingerprint(std::string_view fingerprint);

  bool operator==(const Derivation&) const = default;
};

}  // namespace ppc
#pragma GCC visibility pop
