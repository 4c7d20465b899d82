// The library as a guest in a process: many models and threads coexist, and memory stays flat. This prints
// only its complaints, so any other output is the library's.
#define _GNU_SOURCE
#include <malloc.h>
#include <math.h>
#include <ppc/ppc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void require(bool condition, const char* complaint) {
  if (condition) return;
  fprintf(stderr, "%s\n", complaint);
  exit(EXIT_FAILURE);
}

static void succeeds(ppc_error* error) { require(error == nullptr, ppc_error_message(error)); }

static void fails(ppc_error* error) {
  require(error != nullptr, "an error was expected");
  ppc_error_free(error);
}

static ppc_model* compile(const char* source) {
  ppc_program* program;
  ppc_model* model;
  succeeds(ppc_program_from_source(source, "guest.stan", nullptr, &program));
  succeeds(ppc_model_new(program, nullptr, nullptr, &model));
  ppc_program_free(program);
  return model;
}

/// Each number gives other names and other code.
static ppc_model* numbered_model(int number) {
  char source[300];
  snprintf(source, sizeof source,
           "transformed data { real centre = %d; print(centre); } parameters { real x%d; }"
           "model { if (x%d < -100) reject(\"low\"); x%d ~ normal(centre, 1); }",
           number, number, number, number);
  return compile(source);
}

static void check_model(const ppc_model* model, int number) {
  const double zero = 0, low = -200;
  double value, slope;
  ppc_evaluator* evaluator;
  succeeds(ppc_evaluator_new(model, 0, 1, &evaluator));
  succeeds(ppc_gradient(evaluator, 1, &zero, &value, &slope));
  require(slope == number, "a model has another's gradient");
  fails(ppc_check_point(evaluator, 1, &low));
  ppc_evaluator_free(evaluator);
}

enum { kThreads = 8, kModelsEach = 8 };
static ppc_model* models[kThreads * kModelsEach];
static pthread_barrier_t barrier;

/// Compiles its share, uses everyone's while their code is being made, and frees its share.
static void* work(void* share) {
  ppc_model** own = share;
  for (int k = 0; k < kModelsEach; ++k) own[k] = numbered_model((int)(own - models) + k);
  pthread_barrier_wait(&barrier);
  for (int number = 0; number < kThreads * kModelsEach; ++number) check_model(models[number], number);
  pthread_barrier_wait(&barrier);
  for (int k = 0; k < kModelsEach; ++k) ppc_model_free(own[k]);
  return nullptr;
}

static void models_and_threads_coexist(void) {
  pthread_t threads[kThreads];
  pthread_barrier_init(&barrier, nullptr, kThreads);
  for (int k = 0; k < kThreads; ++k) pthread_create(&threads[k], nullptr, work, &models[k * kModelsEach]);
  for (int k = 0; k < kThreads; ++k) pthread_join(threads[k], nullptr);
}

static void troubles_are_not_printed(void) {
  ppc_program* program;
  fails(ppc_program_from_source("model { ? }", "guest.stan", nullptr, &program));
  // It has an old spelling, a solver that gives up, and a posterior that no sampler can explore.
  ppc_model* model = compile(
      "functions { vector blow_up(real t, vector y) { return y^2; } } parameters { real x; }"
      "model { increment_log_prob(0); print(x); }"
      "generated quantities { real y = ode_bdf(blow_up, [1]', 0, {2.0})[1, 1]; }");
  ppc_inference_options options;
  ppc_inference_defaults(&options, sizeof options);
  options.warmup = options.draws = 10;
  options.max_depth = 3;
  ppc_fit* fit;
  succeeds(ppc_sample(model, &options, &fit));
  require(!ppc_fit_is_trusted(fit), "the troubles were not met");
  ppc_fit_free(fit);
  ppc_model_free(model);
}

typedef struct {
  double allocated;  ///< Bytes that malloc has handed out.
  double mapped;     ///< Bytes outside its heap, such as machine code.
} Memory;

static Memory memory_after_rounds(int first, int last) {
  for (int number = first; number < last; ++number) {
    ppc_model* model = numbered_model(number);
    check_model(model, number);
    ppc_model_free(model);
  }
  double pages = 0;
  FILE* statm = fopen("/proc/self/statm", "r");
  require(statm != nullptr && fscanf(statm, "%lf", &pages) == 1, "cannot read the size of the process");
  fclose(statm);
  const struct mallinfo2 heap = mallinfo2();
  return (Memory){heap.uordblks + heap.hblkhd, pages * 4096 - heap.arena};
}

/// The limit is under the smallest block that malloc gives, for each round.
static void memory_stays_flat(void) {
  const int rounds = 1000;
  const Memory before = memory_after_rounds(0, 100);
  const Memory after = memory_after_rounds(100, 100 + rounds);
  char growth[100];
  snprintf(growth, sizeof growth, "%.0f more bytes are allocated, and %.0f more mapped",
           after.allocated - before.allocated, after.mapped - before.mapped);
  require(fmax(after.allocated - before.allocated, after.mapped - before.mapped) < 30 * rounds, growth);
}

int main(void) {
  memory_stays_flat();
  models_and_threads_coexist();
  troubles_are_not_printed();
  return EXIT_SUCCESS;
}
