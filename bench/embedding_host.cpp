// A host of each interface, for embedding.py.
//   embedding_host gradients MODEL DATA POINTS LIBRARY   prints nanoseconds for C++, C and BridgeStan
//   embedding_host c++|c MODEL DATA                      fits the model
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "interfaces/bridgestan/bridgestan.h"
#include "ppc/evaluations.h"
#include "ppc/posterior.h"
#include "ppc/ppc.h"
#include "ppc/summary_table.h"

namespace {

void check(ppc_error* error) {
  if (error != nullptr) throw ppc::Error(ppc_error_message(error));
}

ppc::Model cpp_model(const char* source, const char* data) {
  return {ppc::Program::from_file(source), ppc::read_data(data)};
}

ppc_model* c_model(const char* source, const char* file) {
  ppc_program* program = nullptr;
  ppc_data* data = nullptr;
  ppc_model* model = nullptr;
  check(ppc_program_from_file(source, nullptr, &program));
  check(ppc_data_from_files(program, &file, 1, &data));
  check(ppc_model_new(program, data, nullptr, &model));
  return model;
}

/// Processor time for each call, in a batch.
double nanoseconds(int calls, const auto& call) {
  const std::clock_t start = std::clock();
  for (int k = 0; k < calls; ++k) call();
  return static_cast<double>(std::clock() - start) * 1e9 / CLOCKS_PER_SEC / calls;
}

/// The interfaces take turns at batches of a few milliseconds, so that a change in the machine meets them
/// all.
void time_gradients(const char* source, const char* data, const char* points, const char* library) {
  const std::unique_ptr<ppc::Evaluator> cpp = cpp_model(source, data).evaluator();
  ppc_evaluator* c = nullptr;
  check(ppc_evaluator_new(c_model(source, data), 0, 1, &c));
  void* bridge = dlopen(library, RTLD_NOW);
  if (bridge == nullptr) throw ppc::Error(dlerror());
  auto* construct = reinterpret_cast<decltype(&bs_model_construct)>(dlsym(bridge, "bs_model_construct"));
  auto* evaluate =
      reinterpret_cast<decltype(&bs_log_density_gradient)>(dlsym(bridge, "bs_log_density_gradient"));
  const bs_model* model = construct(data, 0, nullptr);

  const std::vector<double> point = ppc::read_points(points, cpp->dimension()).front();
  std::vector<double> gradient(point.size());
  std::array<double, 3> values{};
  const auto in_cpp = [&] { values[0] = cpp->log_density_gradient(point, gradient); };
  const auto in_c = [&] { check(ppc_gradient(c, point.size(), point.data(), &values[1], gradient.data())); };
  const auto in_bridgestan = [&] {
    evaluate(model, true, true, point.data(), &values[2], gradient.data(), nullptr);
  };

  in_cpp();
  int calls = 1;
  while (nanoseconds(calls, in_cpp) * calls < 3e6) calls *= 2;
  std::array<double, 3> best{INFINITY, INFINITY, INFINITY};
  for (int round = 0; round < 100; ++round) {
    best = {std::min(best[0], nanoseconds(calls, in_cpp)), std::min(best[1], nanoseconds(calls, in_c)),
            std::min(best[2], nanoseconds(calls, in_bridgestan))};
  }
  if (std::ranges::count(values, values[0]) != 3) throw ppc::Error("the interfaces disagree");
  fmt::print("{}\n", fmt::join(best, " "));
}

void fit_in_cpp(const char* source, const char* data) {
  const ppc::Posterior posterior = ppc::sample_posterior(cpp_model(source, data), {});
  fmt::print("{}", ppc::summary_table(posterior.names(), posterior.summaries, {.abridge = true}));
}

void fit_in_c(const char* source, const char* data) {
  ppc_fit* fit = nullptr;
  check(ppc_sample(c_model(source, data), nullptr, &fit));
  fmt::print("{}", ppc_fit_summary_text(fit));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 6) {
    time_gradients(argv[2], argv[3], argv[4], argv[5]);
  } else if (argc == 4) {
    (std::string_view(argv[1]) == "c" ? fit_in_c : fit_in_cpp)(argv[2], argv[3]);
  } else {
    throw ppc::Error("run this through bench/embedding.py");
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
