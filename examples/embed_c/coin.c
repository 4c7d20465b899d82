// Compiles a model from a string, binds data from memory, takes a gradient, and samples.
#include <ppc/ppc.h>
#include <stdio.h>
#include <stdlib.h>

static const char source[] =
    "data { int N; array[N] int<lower=0, upper=1> heads; }\n"
    "parameters { real<lower=0, upper=1> bias; }\n"
    "model { heads ~ bernoulli(bias); }\n";

static void check(ppc_error* error) {
  if (error == nullptr) return;
  fprintf(stderr, "%s\n", ppc_error_message(error));
  ppc_error_free(error);
  exit(EXIT_FAILURE);
}

int main(void) {
  ppc_program* program;
  check(ppc_program_from_source(source, "coin.stan", nullptr, &program));

  const int heads[] = {1, 0, 1, 1, 1, 0, 1, 1};
  const int64_t shape[] = {8};
  ppc_data* data;
  check(ppc_data_new(&data));
  check(ppc_data_set_ints(data, "heads", 1, shape, 8, heads));  // N follows from the shape.

  ppc_model* model;
  check(ppc_model_new(program, data, nullptr, &model));

  const double log_odds = 0;
  double log_density, gradient;
  ppc_evaluator* evaluator;
  check(ppc_evaluator_new(model, 0, 1, &evaluator));
  check(ppc_gradient(evaluator, 1, &log_odds, &log_density, &gradient));
  printf("At even odds the log density is %.3f, with slope %.3f.\n", log_density, gradient);

  ppc_inference_options options;
  ppc_inference_defaults(&options, sizeof options);
  options.seed = 1;
  options.draws = 5000;
  ppc_fit* fit;
  check(ppc_sample(model, &options, &fit));
  ppc_summary bias;
  check(ppc_fit_summary(fit, 1, &bias));
  printf("The mean of %s is %.1f.\n%s", bias.name, bias.mean, ppc_fit_verdict_text(fit));

  ppc_fit_free(fit);
  ppc_evaluator_free(evaluator);
  ppc_model_free(model);
  ppc_data_free(data);
  ppc_program_free(program);
  return EXIT_SUCCESS;
}
