// The ABI between a model's library and the runtime. Existing libraries rely on it, so any change needs a new
// format version, and the runtime must continue to support the old ones.
#pragma once
#include "interfaces/bridgestan/bridgestan.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PPC_BRIDGESTAN_FORMAT 1
#define PPC_BRIDGESTAN_RUNTIME "libppc_bridgestan.so"
/// A library's last segment holds this marker, the runtime's path and the model's name, each null-terminated,
/// and then the program's bundle.
#define PPC_BRIDGESTAN_MARK "ppc model"

struct EmbeddedProgram {
  const char* name;
  const char* bundle;
  size_t bundle_size;
  bs_print* print;
};

/// Error messages are allocated with `malloc`.
struct RuntimeFunctions {
  bs_model* (*model_construct)(const struct EmbeddedProgram* program, const char* data, unsigned seed,
                               char** error);
  __typeof__(bs_model_destruct)* model_destruct;
  __typeof__(bs_rng_construct)* rng_construct;
  __typeof__(bs_rng_destruct)* rng_destruct;
  __typeof__(bs_name)* name;
  __typeof__(bs_model_info)* model_info;
  __typeof__(bs_param_names)* param_names;
  __typeof__(bs_param_unc_names)* param_unc_names;
  __typeof__(bs_param_num)* param_num;
  __typeof__(bs_param_unc_num)* param_unc_num;
  __typeof__(bs_param_constrain)* param_constrain;
  __typeof__(bs_param_unconstrain)* param_unconstrain;
  __typeof__(bs_param_unconstrain_json)* param_unconstrain_json;
  __typeof__(bs_param_initialize)* param_initialize;
  __typeof__(bs_log_density)* log_density;
  __typeof__(bs_log_density_gradient)* log_density_gradient;
  __typeof__(bs_log_density_hessian)* log_density_hessian;
  __typeof__(bs_log_density_hessian_vector_product)* log_density_hessian_vector_product;
};

/// The runtime's only export. Returns null for an unknown `format`.
__attribute__((visibility("default"))) const struct RuntimeFunctions* ppc_bridgestan_runtime(int format);

#ifdef __cplusplus
}
#endif
