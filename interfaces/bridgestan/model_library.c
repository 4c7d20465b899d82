// The code of every model's library. It reads its program from its own memory, since clients delete the file,
// and forwards each call to the runtime. It needs only libc, so that it loads and can report an error when
// ppc is missing.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interfaces/bridgestan/runtime.h"

const int bs_major_version = 2;
const int bs_minor_version = 9;
const int bs_patch_version = 0;

static pthread_mutex_t printing = PTHREAD_MUTEX_INITIALIZER;
static bs_print* print_callback;

static void print(const char* text, size_t size) {
  pthread_mutex_lock(&printing);
  if (print_callback != nullptr) {
    print_callback(text, size);
  } else {
    fwrite(text, 1, size, stdout);
    fflush(stdout);
  }
  pthread_mutex_unlock(&printing);
}

int bs_set_print_callback(bs_print* callback, char** error) {
  (void)error;
  pthread_mutex_lock(&printing);
  print_callback = callback;
  pthread_mutex_unlock(&printing);
  return 0;
}

static struct EmbeddedProgram program = {.print = print};
static const struct RuntimeFunctions* runtime;
static char failure[8192];  // The error message if `runtime` is null.

/// Fills `program`, and returns the path of the runtime, or null if this library holds no program.
static const char* read_last_segment(void) {
  extern const Elf64_Ehdr __ehdr_start;  // The linker's name for the library's first byte.
  const char* base = (const char*)&__ehdr_start;
  const Elf64_Phdr* segment = (const Elf64_Phdr*)(base + __ehdr_start.e_phoff) + __ehdr_start.e_phnum - 1;
  while (segment->p_type != PT_LOAD) --segment;
  const char* mark = base + segment->p_vaddr;
  if (segment->p_filesz < sizeof PPC_BRIDGESTAN_MARK || strcmp(mark, PPC_BRIDGESTAN_MARK) != 0)
    return nullptr;
  const char* path = strchr(mark, '\0') + 1;
  program.name = strchr(path, '\0') + 1;
  program.bundle = strchr(program.name, '\0') + 1;
  program.bundle_size = mark + segment->p_filesz - program.bundle;
  return path;
}

static void load_runtime(void) {
  const char* path = read_last_segment();
  if (path == nullptr) {
    strcpy(failure, "error: this library holds no Stan program");
    return;
  }
  void* library = dlopen(path, RTLD_NOW);
  if (library == nullptr) {
    snprintf(failure, sizeof failure,
             "error: %s needs the ppc that compiled it: %s\n"
             "help: compile the model again, or put the lib directory of a ppc in LD_LIBRARY_PATH",
             program.name, dlerror());
    library = dlopen(PPC_BRIDGESTAN_RUNTIME, RTLD_NOW);
    if (library == nullptr) return;
  }
  __typeof__(ppc_bridgestan_runtime)* functions = dlsym(library, "ppc_bridgestan_runtime");
  if (functions != nullptr) runtime = functions(PPC_BRIDGESTAN_FORMAT);
  if (runtime == nullptr) {
    snprintf(
        failure, sizeof failure,
        "error: %s was compiled by a later version of ppc\nhelp: upgrade ppc, or compile the model again",
        program.name);
  }
}

/// Only the constructors call this, since every other function takes a handle that they returned.
static bool has_runtime(char** error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_runtime);
  if (runtime == nullptr && error != nullptr) *error = strdup(failure);
  return runtime != nullptr;
}

bs_model* bs_model_construct(const char* data, unsigned seed, char** error) {
  return has_runtime(error) ? runtime->model_construct(&program, data, seed, error) : nullptr;
}

void bs_model_destruct(bs_model* model) {
  if (model != nullptr) runtime->model_destruct(model);
}

bs_rng* bs_rng_construct(unsigned seed, char** error) {
  return has_runtime(error) ? runtime->rng_construct(seed, error) : nullptr;
}

void bs_rng_destruct(bs_rng* rng) {
  if (rng != nullptr) runtime->rng_destruct(rng);
}

void bs_free_error_msg(char* error) { free(error); }

const char* bs_name(const bs_model* model) { return runtime->name(model); }

const char* bs_model_info(const bs_model* model) { return runtime->model_info(model); }

const char* bs_param_names(const bs_model* model, bool transformed, bool generated) {
  return runtime->param_names(model, transformed, generated);
}

const char* bs_param_unc_names(const bs_model* model) { return runtime->param_unc_names(model); }

int bs_param_num(const bs_model* model, bool transformed, bool generated) {
  return runtime->param_num(model, transformed, generated);
}

int bs_param_unc_num(const bs_model* model) { return runtime->param_unc_num(model); }

int bs_param_constrain(const bs_model* model, bool transformed, bool generated, const double* point,
                       double* values, bs_rng* rng, char** error) {
  return runtime->param_constrain(model, transformed, generated, point, values, rng, error);
}

int bs_param_unconstrain(const bs_model* model, const double* values, double* point, char** error) {
  return runtime->param_unconstrain(model, values, point, error);
}

int bs_param_unconstrain_json(const bs_model* model, const char* json, double* point, char** error) {
  return runtime->param_unconstrain_json(model, json, point, error);
}

int bs_param_initialize(const bs_model* model, const char* json, bs_rng* rng, double radius, int max_attempts,
                        bool jacobian, double* point, char** error) {
  return runtime->param_initialize(model, json, rng, radius, max_attempts, jacobian, point, error);
}

int bs_log_density(const bs_model* model, bool propto, bool jacobian, const double* point, double* value,
                   char** error) {
  return runtime->log_density(model, propto, jacobian, point, value, error);
}

int bs_log_density_gradient(const bs_model* model, bool propto, bool jacobian, const double* point,
                            double* value, double* gradient, char** error) {
  return runtime->log_density_gradient(model, propto, jacobian, point, value, gradient, error);
}

int bs_log_density_hessian(const bs_model* model, bool propto, bool jacobian, const double* point,
                           double* value, double* gradient, double* hessian, char** error) {
  return runtime->log_density_hessian(model, propto, jacobian, point, value, gradient, hessian, error);
}

int bs_log_density_hessian_vector_product(const bs_model* model, bool propto, bool jacobian,
                                          const double* point, const double* direction, double* value,
                                          double* product, char** error) {
  return runtime->log_density_hessian_vector_product(model, propto, jacobian, point, direction, value,
                                                     product, error);
}
