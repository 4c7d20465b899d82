// The definitions of the handles that more than one file uses.
#pragma once
#include <atomic>
#include <mutex>

#include "interfaces/c/boundary.h"
#include "ppc/model.h"
#include "ppc/random.h"

struct ppc_cancel {
  std::atomic<bool> raised;
};

struct ppc_rng {
  ppc::Rng rng;
};

struct ppc_data {
  ppc::Data data;
};

struct ppc_program {
  explicit ppc_program(ppc::Program checked);

  ppc::Program program;
  std::string warnings;
};

struct ppc_model {
  explicit ppc_model(ppc::Model bound);

  ppc::Model model;
  std::vector<ppc_variable> variables;
  mutable std::once_flag coordinates_named;  ///< The names are computed lazily, as there may be millions.
  mutable std::vector<std::string> coordinate_names;
};

namespace ppc::c {

inline const Program& unwrap(const ppc_program* program) { return non_null(program, "`program`")->program; }
inline const Model& unwrap(const ppc_model* model) { return non_null(model, "`model`")->model; }
inline const std::atomic<bool>* get_cancel_flag(const ppc_cancel* cancel) {
  return cancel != nullptr ? &cancel->raised : nullptr;
}

[[nodiscard]] ModelOptions read_model_options(const ppc_model_options* given);
/// Throws `Error` unless the count matches the shape.
[[nodiscard]] DataValue to_data_value(const ppc_array& array, std::string_view name);
[[nodiscard]] std::vector<std::filesystem::path> to_paths(const char* const* paths, std::size_t count);

}  // namespace ppc::c
