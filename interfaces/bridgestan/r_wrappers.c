// The wrappers that BridgeStan's R client calls through `.C`, which passes everything by pointer and ignores
// results. R copies a message out of `text`, and passes `owner` back to be freed.
#include "interfaces/bridgestan/bridgestan.h"

#pragma GCC visibility push(default)

static void report(int result, int* status, char** text, char** owner) {
  *status = result;
  if (result != 0) *text = *owner;
}

void bs_version_R(int* major, int* minor, int* patch) {
  *major = bs_major_version;
  *minor = bs_minor_version;
  *patch = bs_patch_version;
}

void bs_model_construct_R(char** data, int* seed, bs_model** model, char** text, char** owner) {
  *model = bs_model_construct(*data, *seed, owner);
  if (*model == nullptr) *text = *owner;
}

void bs_model_destruct_R(bs_model** model) { bs_model_destruct(*model); }

void bs_rng_construct_R(int* seed, bs_rng** rng, char** text, char** owner) {
  *rng = bs_rng_construct(*seed, owner);
  if (*rng == nullptr) *text = *owner;
}

void bs_rng_destruct_R(bs_rng** rng) { bs_rng_destruct(*rng); }

void bs_free_error_msg_R(char** owner) { bs_free_error_msg(*owner); }

void bs_name_R(bs_model** model, const char** name) { *name = bs_name(*model); }

void bs_model_info_R(bs_model** model, const char** info) { *info = bs_model_info(*model); }

void bs_param_names_R(bs_model** model, int* transformed, int* generated, const char** names) {
  *names = bs_param_names(*model, *transformed, *generated);
}

void bs_param_unc_names_R(bs_model** model, const char** names) { *names = bs_param_unc_names(*model); }

void bs_param_num_R(bs_model** model, int* transformed, int* generated, int* count) {
  *count = bs_param_num(*model, *transformed, *generated);
}

void bs_param_unc_num_R(bs_model** model, int* count) { *count = bs_param_unc_num(*model); }

void bs_param_constrain_R(bs_model** model, int* transformed, int* generated, double* point, double* values,
                          bs_rng** rng, int* status, char** text, char** owner) {
  // Without generated quantities, `rng` may point to an int.
  report(
      bs_param_constrain(*model, *transformed, *generated, point, values, *generated ? *rng : nullptr, owner),
      status, text, owner);
}

void bs_param_unconstrain_R(bs_model** model, double* values, double* point, int* status, char** text,
                            char** owner) {
  report(bs_param_unconstrain(*model, values, point, owner), status, text, owner);
}

void bs_param_unconstrain_json_R(bs_model** model, char** json, double* point, int* status, char** text,
                                 char** owner) {
  report(bs_param_unconstrain_json(*model, *json, point, owner), status, text, owner);
}

void bs_log_density_R(bs_model** model, int* propto, int* jacobian, double* point, double* value, int* status,
                      char** text, char** owner) {
  report(bs_log_density(*model, *propto, *jacobian, point, value, owner), status, text, owner);
}

void bs_log_density_gradient_R(bs_model** model, int* propto, int* jacobian, double* point, double* value,
                               double* gradient, int* status, char** text, char** owner) {
  report(bs_log_density_gradient(*model, *propto, *jacobian, point, value, gradient, owner), status, text,
         owner);
}

void bs_log_density_hessian_R(bs_model** model, int* propto, int* jacobian, double* point, double* value,
                              double* gradient, double* hessian, int* status, char** text, char** owner) {
  report(bs_log_density_hessian(*model, *propto, *jacobian, point, value, gradient, hessian, owner), status,
         text, owner);
}

void bs_log_density_hessian_vector_product_R(bs_model** model, int* propto, int* jacobian, double* point,
                                             double* direction, double* value, double* product, int* status,
                                             char** text, char** owner) {
  report(bs_log_density_hessian_vector_product(*model, *propto, *jacobian, point, direction, value, product,
                                               owner),
         status, text, owner);
}

#pragma GCC visibility pop
