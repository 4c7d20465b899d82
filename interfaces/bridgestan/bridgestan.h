// The C interface of BridgeStan 2.9, as its clients call it. Functions that take `error` return 0, or else -1
// or null with a message for `bs_free_error_msg`. Many threads may share a model, but not a generator.
#pragma once
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// NOLINTBEGIN(modernize-use-using, readability-identifier-naming)
typedef struct bs_model bs_model;
typedef struct bs_rng bs_rng;
typedef void bs_print(const char* text, size_t size);
// NOLINTEND(modernize-use-using, readability-identifier-naming)

extern const int bs_major_version;
extern const int bs_minor_version;
extern const int bs_patch_version;

bs_model* bs_model_construct(const char* data, unsigned seed, char** error);
void bs_model_destruct(bs_model* model);
bs_rng* bs_rng_construct(unsigned seed, char** error);
void bs_rng_destruct(bs_rng* rng);
void bs_free_error_msg(char* error);
int bs_set_print_callback(bs_print* callback, char** error);

const char* bs_name(const bs_model* model);
const char* bs_model_info(const bs_model* model);
const char* bs_param_names(const bs_model* model, bool transformed, bool generated);
const char* bs_param_unc_names(const bs_model* model);
int bs_param_num(const bs_model* model, bool transformed, bool generated);
int bs_param_unc_num(const bs_model* model);

int bs_param_constrain(const bs_model* model, bool transformed, bool generated, const double* point,
                       double* values, bs_rng* rng, char** error);
int bs_param_unconstrain(const bs_model* model, const double* values, double* point, char** error);
int bs_param_unconstrain_json(const bs_model* model, const char* json, double* point, char** error);
int bs_param_initialize(const bs_model* model, const char* json, bs_rng* rng, double radius, int max_attempts,
                        bool jacobian, double* point, char** error);

int bs_log_density(const bs_model* model, bool propto, bool jacobian, const double* point, double* value,
                   char** error);
int bs_log_density_gradient(const bs_model* model, bool propto, bool jacobian, const double* point,
                            double* value, double* gradient, char** error);
int bs_log_density_hessian(const bs_model* model, bool propto, bool jacobian, const double* point,
                           double* value, double* gradient, double* hessian, char** error);
int bs_log_density_hessian_vector_product(const bs_model* model, bool propto, bool jacobian,
                                          const double* point, const double* direction, double* value,
                                          double* product, char** error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
