// The C interface of ppc, for C99 and for other languages. docs/embedding.md introduces it.
//
// Errors: a function that returns `ppc_error*` returns null on success. On failure the caller frees the
// error, a handle that was requested is null, and other results are unspecified. Null arguments and buffers
// of the wrong size are errors. Functions that cannot fail return 0 or null for a null handle.
//
// Memory: the caller frees each handle with its `_free`, in any order, and may free null. ppc copies what it
// is given, except for `user` pointers and cancellation flags, which must last as long as anything may use
// them. Strings and arrays that ppc returns belong to the handle that they came from.
//
// Threads: any number may pass a handle as `const` at once. Otherwise it is not thread-safe.
//
// Options: fill them with their `_defaults`, which takes `sizeof` the struct so that later versions can add
// members, and then change what you need. Null options mean the defaults.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
// NOLINTBEGIN(modernize-use-using, readability-identifier-naming)

/// Such as "1.2.3".
const char* ppc_version(void);

// ---- Errors, cancellation and random numbers

typedef struct ppc_error ppc_error;

typedef enum {
  PPC_NO_ERROR,  ///< The kind of a null error.
  PPC_FAILED,
  PPC_REJECTED,  ///< The model rejects these values, but may accept others.
  PPC_CANCELLED,
} ppc_error_kind;

/// Creates an error for a callback to return. ppc then owns it.
ppc_error* ppc_error_new(ppc_error_kind kind, const char* message);
ppc_error_kind ppc_error_kind_of(const ppc_error* error);
/// Returns the formatted message.
const char* ppc_error_message(const ppc_error* error);
void ppc_error_free(ppc_error* error);

typedef struct ppc_cancel ppc_cancel;

ppc_error* ppc_cancel_new(ppc_cancel** cancel);
/// Cancels the work that was given this flag. Safe from any thread, a callback or a signal handler.
void ppc_cancel_raise(ppc_cancel* cancel);
void ppc_cancel_free(ppc_cancel* cancel);

typedef struct ppc_rng ppc_rng;

/// Generators with the same `seed` and different `stream` are independent.
ppc_error* ppc_rng_new(uint64_t seed, uint64_t stream, ppc_rng** rng);
void ppc_rng_free(ppc_rng* rng);

// ---- Programs

/// A scalar, vector, matrix or array. Ints are stored as doubles.
typedef struct {
  size_t rank;  ///< 0 for a scalar.
  const int64_t* shape;
  size_t count;          ///< The product of `shape`.
  const double* values;  ///< In row-major order.
} ppc_array;

/// The body of a function that a program declares, with a `real` result, and does not define. Unless
/// `gradients[k]` is null, it holds zeros to replace with the derivatives by `arguments[k].values`.
/// It must depend on its arguments alone: a call may be repeated or dropped, and threads may call at once.
/// An error of kind `PPC_REJECTED` rejects the point, and any other ends the run.
typedef struct {
  const char* name;
  ppc_error* (*call)(void* user, const ppc_array* arguments, size_t count, double* result,
                     double* const* gradients);
  void* user;
} ppc_host_function;

typedef struct {
  size_t size;
  const char* const* include_paths;
  size_t include_path_count;
  const ppc_host_function* host_functions;
  size_t host_function_count;
} ppc_program_options;

void ppc_program_defaults(ppc_program_options* options, size_t size);

/// A parsed and type-checked Stan program.
typedef struct ppc_program ppc_program;

ppc_error* ppc_program_from_file(const char* file, const ppc_program_options* options, ppc_program** program);
/// `name`, such as "model.stan", is the file name in messages.
ppc_error* ppc_program_from_source(const char* source, const char* name, const ppc_program_options* options,
                                   ppc_program** program);
/// Returns the formatted warnings, or an empty string.
const char* ppc_program_warnings(const ppc_program* program);
void ppc_program_free(ppc_program* program);

// ---- Data

/// Named values: a model's data, or starting values. Field 2 of a tuple `t` is named `t.2`.
typedef struct ppc_data ppc_data;

ppc_error* ppc_data_new(ppc_data** data);
ppc_error* ppc_data_from_json(const char* json, ppc_data** data);
/// Merges JSON files, R dumps and tables. From tables it reads the columns that `program` declares.
ppc_error* ppc_data_from_files(const ppc_program* program, const char* const* files, size_t count,
                               ppc_data** data);

typedef struct {
  size_t size;
  const char* const* imputed;  ///< The variables to mark as `ppc_data_impute` does.
  size_t imputed_count;
  bool drop_incomplete;  ///< Leaves out each row of a table that lacks the value of any other variable.
} ppc_data_options;

void ppc_data_defaults(ppc_data_options* options, size_t size);
/// The same as `ppc_data_from_files`, with options for missing values.
ppc_error* ppc_data_read(const ppc_program* program, const char* const* files, size_t count,
                         const ppc_data_options* options, ppc_data** data);
/// Makes the missing and NaN elements of the variable `name`, which `data` must have, parameters of a model.
/// Ints with missing elements are set as reals. Setting the variable again undoes this.
ppc_error* ppc_data_impute(ppc_data* data, const char* name);
/// These two functions add or replace a variable. Their arguments are as in `ppc_array`.
ppc_error* ppc_data_set_reals(ppc_data* data, const char* name, size_t rank, const int64_t* shape,
                              size_t count, const double* values);
ppc_error* ppc_data_set_ints(ppc_data* data, const char* name, size_t rank, const int64_t* shape,
                             size_t count, const int* values);
void ppc_data_free(ppc_data* data);

// ---- Models

typedef struct {
  size_t size;
  uint64_t seed;  ///< For random draws in transformed data.
  bool optimize;  ///< False turns off every optional pass.
  /// Receives each line that the model prints, from any thread. Null discards them.
  void (*print)(void* user, const char* line);
  void* user;
  const ppc_cancel* cancel;  ///< Cancels transformed data, evaluators and functions.
} ppc_model_options;

void ppc_model_defaults(ppc_model_options* options, size_t size);

/// A program bound to its data. Machine code is generated lazily.
typedef struct ppc_model ppc_model;

/// Checks the data, which may be null if there are none, and runs transformed data.
ppc_error* ppc_model_new(const ppc_program* program, const ppc_data* data, const ppc_model_options* options,
                         ppc_model** model);
/// Creates a model with the same program and options and new data. Identical machine code is reused.
ppc_error* ppc_model_with_data(const ppc_model* model, const ppc_data* data, uint64_t seed,
                               ppc_model** rebound);
/// Returns a formatted summary of the source of each data variable, with the imputed values and dropped rows.
const char* ppc_model_data_account(const ppc_model* model);
void ppc_model_free(ppc_model* model);

typedef enum { PPC_PARAMETERS = 1, PPC_TRANSFORMED_PARAMETERS, PPC_GENERATED_QUANTITIES } ppc_block;

/// A variable of the output, or one innermost field of a tuple.
typedef struct {
  const char* name;
  ppc_block block;
  bool is_integer;
  size_t rank;
  const int64_t* shape;
  /// An element's column is this plus the sum of its indices, counted from 0, times `strides`.
  size_t first_column;
  const int64_t* strides;
} ppc_variable;

/// Returns the number of coordinates of an unconstrained point.
size_t ppc_model_dimension(const ppc_model* model);
/// Gets the name of an unconstrained coordinate, in the format of a column name.
ppc_error* ppc_model_coordinate_name(const ppc_model* model, size_t coordinate, const char** name);
/// Returns the number of columns up to the end of the block `last`.
size_t ppc_model_column_count(const ppc_model* model, ppc_block last);
/// Names and order are as in Stan CSV: `m.2.1` follows `m.1.1`.
ppc_error* ppc_model_column_name(const ppc_model* model, size_t column, const char** name);
size_t ppc_model_variable_count(const ppc_model* model);
ppc_error* ppc_model_variable(const ppc_model* model, size_t index, ppc_variable* variable);

// ---- Evaluating a model

/// Scratch memory for one thread. Each function's `dimension` is the size of its points, gradients,
/// directions and products. At a rejected point the log density is minus infinity, and its derivatives are
/// meaningless.
typedef struct ppc_evaluator ppc_evaluator;

/// Flags that change the log density from the one that samplers use.
enum { PPC_WITH_CONSTANTS = 1, PPC_WITHOUT_JACOBIAN = 2 };

/// Long loops are divided among `threads`, at least 1, which does not change any result.
ppc_error* ppc_evaluator_new(const ppc_model* model, unsigned flags, int threads, ppc_evaluator** evaluator);
void ppc_evaluator_free(ppc_evaluator* evaluator);

ppc_error* ppc_log_density(ppc_evaluator* evaluator, size_t dimension, const double* point, double* value);
ppc_error* ppc_gradient(ppc_evaluator* evaluator, size_t dimension, const double* point, double* value,
                        double* gradient);
/// The Jacobian-vector product, by forward mode.
ppc_error* ppc_directional_derivative(ppc_evaluator* evaluator, size_t dimension, const double* point,
                                      const double* direction, double* derivative);
/// These two are exact, unless the model uses a solver, a decomposition or a host function: then they are
/// good to about eight digits. `matrix` has `dimension` squared elements.
ppc_error* ppc_hessian_product(ppc_evaluator* evaluator, size_t dimension, const double* point,
                               const double* direction, double* product);
ppc_error* ppc_hessian(ppc_evaluator* evaluator, size_t dimension, const double* point, double* matrix);
/// Evaluates a point in unoptimised code. If it is rejected, an error of kind `PPC_REJECTED` has the location
/// and the cause.
ppc_error* ppc_check_point(ppc_evaluator* evaluator, size_t dimension, const double* point);

/// Fills the `count` columns up to `last`, which is not `PPC_GENERATED_QUANTITIES`.
ppc_error* ppc_constrain(ppc_evaluator* evaluator, size_t dimension, const double* point, ppc_block last,
                         size_t count, double* values);
/// Fills all `count` columns.
ppc_error* ppc_generate(ppc_evaluator* evaluator, size_t dimension, const double* point, ppc_rng* rng,
                        size_t count, double* values);
/// `values` holds the `count` columns of the parameters.
ppc_error* ppc_unconstrain(ppc_evaluator* evaluator, size_t count, const double* values, size_t dimension,
                           double* point);
/// Overwrites the coordinates of each parameter that `values` names, and keeps the rest of `point`.
ppc_error* ppc_unconstrain_data(ppc_evaluator* evaluator, const ppc_data* values, size_t dimension,
                                double* point);

// ---- Calling a program's functions

/// The `functions` block, which needs no data. Each function is compiled lazily.
typedef struct ppc_functions ppc_functions;
/// What a function returned: nothing for `void`, a tuple's innermost fields in order, or else one array.
typedef struct ppc_results ppc_results;

ppc_error* ppc_functions_new(const ppc_program* program, const ppc_model_options* options,
                             ppc_functions** functions);
/// Ranks resolve overloads, and integral values prefer `int`. `rng` is required for `_rng` functions, and may
/// be null for others.
ppc_error* ppc_functions_call(const ppc_functions* functions, const char* name, const ppc_array* arguments,
                              size_t count, ppc_rng* rng, ppc_results** results);
void ppc_functions_free(ppc_functions* functions);

size_t ppc_results_count(const ppc_results* results);
ppc_error* ppc_results_get(const ppc_results* results, size_t index, ppc_array* array);
void ppc_results_free(ppc_results* results);

// ---- Inference

/// A log density that the host implements. Threads may call it concurrently, but each with a different
/// `chain` (or path), from 0. Minus infinity, or an error of kind `PPC_REJECTED`, rejects the point. Any
/// other error ends the run.
typedef struct {
  size_t dimension;
  ppc_error* (*gradient)(void* user, int chain, const double* point, double* value, double* gradient);
  void* user;
} ppc_density;

typedef struct {
  int chain;  ///< The index of the chain or path, from 0.
  bool warmup;
  int iteration;  ///< From 0, in each phase.
  int planned;    ///< The length of this phase, which may increase. For a search, the iteration limit.
  double log_density;
} ppc_progress;

/// Every method reads the first group, and ignores the options of other methods.
typedef struct {
  size_t size;
  uint64_t seed;       ///< The results depend on this, and not on `threads`.
  int threads;         ///< 0 uses every processor.
  int chains;          ///< The number of chains, or of Pathfinder's paths.
  int draws;           ///< The number of draws per chain, or from an approximation.
  double init_radius;  ///< Random unconstrained initial points are within this distance of zero.
  /// For a model: constrained initial values, which may be partial. None, one set for all chains, or one per
  /// chain. A name that is not an output variable is an error.
  const ppc_data* const* inits;
  size_t init_count;
  /// For a density: concatenated initial points. None, one for all chains, or one per chain.
  const double* starts;
  size_t start_count;
  /// Called after every transition, optimizer iteration or generated draw. Calls for different chains may be
  /// concurrent.
  void (*progress)(void* user, const ppc_progress* progress);
  void* user;
  /// Cancelled sampling returns the draws so far, and other methods an error of kind `PPC_CANCELLED`.
  const ppc_cancel* cancel;

  // Sampling.
  int warmup;  ///< If negative, the adaptation chooses.
  int thin;
  int max_depth;
  int until_ess;       ///< Unless 0, sampling continues until every parameter has this ESS and a good R-hat.
  int first_chain_id;  ///< Chooses the random streams, so that chains may run in separate processes.
  bool stan_adaptation;  ///< Stan's warm-up, in place of the pooled one.
  double target_acceptance;

  // Optimization.
  /// Whether `ppc_optimize` seeks the mode on the unconstrained scale, as Laplace always does.
  bool jacobian;
  int max_iterations;
} ppc_inference_options;

void ppc_inference_defaults(ppc_inference_options* options, size_t size);

typedef struct {
  double log_density;
  int iterations;
  bool converged;
} ppc_mode;

/// Draws, with their summaries and a verdict. Those of a density have the columns `x.1`, `x.2` and so on.
typedef struct ppc_fit ppc_fit;

/// NUTS.
ppc_error* ppc_sample(const ppc_model* model, const ppc_inference_options* options, ppc_fit** fit);
ppc_error* ppc_sample_density(const ppc_density* density, const ppc_inference_options* options,
                              ppc_fit** fit);
/// Finds a local maximum, and writes its unconstrained `point`.
ppc_error* ppc_optimize(const ppc_model* model, const ppc_inference_options* options, size_t dimension,
                        double* point, ppc_mode* mode);
ppc_error* ppc_optimize_density(const ppc_density* density, const ppc_inference_options* options,
                                size_t dimension, double* point, ppc_mode* mode);
/// Finds a mode, and draws from the Gaussian that has the Hessian there.
ppc_error* ppc_laplace(const ppc_model* model, const ppc_inference_options* options, ppc_fit** fit);
ppc_error* ppc_laplace_density(const ppc_density* density, const ppc_inference_options* options,
                               ppc_fit** fit);
ppc_error* ppc_pathfinder(const ppc_model* model, const ppc_inference_options* options, ppc_fit** fit);
ppc_error* ppc_pathfinder_density(const ppc_density* density, const ppc_inference_options* options,
                                  ppc_fit** fit);
/// Runs generated quantities for each of `draws`, which must have the model's parameters.
ppc_error* ppc_generate_from(const ppc_model* model, const ppc_fit* draws,
                             const ppc_inference_options* options, ppc_fit** fit);
void ppc_fit_free(ppc_fit* fit);

size_t ppc_fit_chain_count(const ppc_fit* fit);
/// Returns the number of draws per chain.
size_t ppc_fit_draw_count(const ppc_fit* fit);
size_t ppc_fit_column_count(const ppc_fit* fit);
/// Names are as in Stan CSV. The method's columns, which end in `__`, come first.
ppc_error* ppc_fit_column_name(const ppc_fit* fit, size_t column, const char** name);
/// Returns the values, indexed by chain, then draw, then column.
const double* ppc_fit_values(const ppc_fit* fit);
bool ppc_fit_was_cancelled(const ppc_fit* fit);
/// Writes Stan CSV into an existing directory, and never overwrites a file.
ppc_error* ppc_fit_save(const ppc_fit* fit, const char* directory);

/// A diagnostic that does not apply is NaN.
typedef struct {
  const char* name;  ///< In Stan syntax, such as `m[1,2]`.
  double mean;
  double mcse;  ///< The Monte Carlo standard error of the mean.
  double sd;
  double quantiles[3];  ///< At 2.5%, 50% and 97.5%.
  double ess_bulk;
  double ess_tail;
  double rhat;
} ppc_summary;

/// There is one summary for `lp__` and for each of the model's columns, or none if there are no draws.
size_t ppc_fit_summary_count(const ppc_fit* fit);
ppc_error* ppc_fit_summary(const ppc_fit* fit, size_t index, ppc_summary* summary);
/// Returns the table that the command line prints.
const char* ppc_fit_summary_text(const ppc_fit* fit);
/// Returns whether there are draws, and no serious finding.
bool ppc_fit_is_trusted(const ppc_fit* fit);
/// Returns the formatted findings, or the checks that passed.
const char* ppc_fit_verdict_text(const ppc_fit* fit);

// NOLINTEND(modernize-use-using, readability-identifier-naming)
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
