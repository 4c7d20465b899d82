// Small programs around one solver call. Each has the parameter `vector[4] p`, and is evaluated at `kPoint`.
#pragma once
#include <array>
#include <string>
#include <string_view>

#include "ppc/model.h"

namespace ppc::test {

inline constexpr std::array kPoint{0.7, 1.3, 0.4, 2.1};

struct SolverProgram {
  std::string_view functions;
  std::string statements;  ///< They set `real result`.

  [[nodiscard]] Model compile(ModelOptions options = {}) const;
};

/// Checks the value and both modes of differentiation against `closed_form`, with and without optimisation.
void check_against(const SolverProgram& program, std::string closed_form, double tolerance = 1e-6);

/// These check that the point is rejected, or that the run ends, with a message that contains `expected`.
void check_rejects(const SolverProgram& program, std::string_view expected);
void check_ends_run(const SolverProgram& program, std::string_view expected);

}  // namespace ppc::test
