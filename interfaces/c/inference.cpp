// Every inference method, on a model and on a host's density.
#include <fmt/core.h>

#include <limits>
#include <utility>

#include "interfaces/c/fit.h"
#include "interfaces/c/handles.h"
#include "ppc/methods.h"

using namespace ppc;
using namespace ppc::c;

namespace {

ppc_inference_options get_inference_defaults() {
  const RunOptions run;
  return {.threads = run.threads,
          .chains = run.chains,
          .draws = run.draws,
          .init_radius = run.init_radius,
          .warmup = -1,
          .thin = run.thin,
          .max_depth = run.max_depth,
          .first_chain_id = run.first_chain_id,
          .target_acceptance = run.target_acceptance,
          .max_iterations = SearchOptions().max_iterations};
}

/// One chain's view of a host's density.
class HostDensity final : public Density {
 public:
  HostDensity(const ppc_density& density, int chain) : density_(density), chain_(chain) {}

  [[nodiscard]] std::size_t dimension() const override { return density_.dimension; }

  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    double value = 0;
    ppc_error* error = density_.gradient(density_.user, chain_, point.data(), &value, gradient.data());
    if (error == nullptr) return value;
    if (ppc_error_kind_of(error) != PPC_REJECTED) throw_if_failed(error);
    ppc_error_free(error);
    return -std::numeric_limits<double>::infinity();
  }

 private:
  ppc_density density_;
  int chain_;
};

/// Converts the caller's options to those of each method. It must outlive the converted options.
class InferenceRequest {
 public:
  InferenceRequest(const ppc_model* model, const ppc_inference_options* options)
      : given(read_options(options, get_inference_defaults())) {
    if (given.start_count > 0)
      throw Error(DiagnosticCode::Argument, "a model takes `inits`, and not `starts`");
    for (const ppc_data* init : make_span(given.inits, given.init_count, "`inits`")) {
      check_starts(unwrap(model), inits_.emplace_back(non_null(init, "one of `inits`")->data));
    }
  }

  InferenceRequest(const ppc_density* density, const ppc_inference_options* options)
      : given(read_options(options, get_inference_defaults())) {
    non_null(non_null(density, "`density`")->gradient, "the density's `gradient`");
    if (given.init_count > 0)
      throw Error(DiagnosticCode::Argument, "a density takes `starts`, and not `inits`");
    if (given.start_count > 1 && std::cmp_not_equal(given.start_count, given.chains)) {
      throw Error(DiagnosticCode::Argument, "there must be one start for all chains, or one for each");
    }
    if (given.chains < 1) throw Error(DiagnosticCode::Argument, "there must be at least one chain");
    for (int chain = 0; chain < given.chains; ++chain) densities_.emplace_back(*density, chain);
    starts_ = make_span(given.starts, given.start_count * density->dimension, "`starts`");
  }

  [[nodiscard]] Density& density(int chain = 0) { return densities_.at(chain); }
  [[nodiscard]] auto density_of() {
    return [this](int chain) -> Density& { return density(chain); };
  }

  [[nodiscard]] RunOptions run_options() const {
    RunOptions run;
    run.seed = given.seed;
    run.threads = given.threads;
    run.chains = given.chains;
    run.draws = given.draws;
    run.init_radius = given.init_radius;
    run.inits = inits_;
    run.cancel = get_cancel_flag(given.cancel);
    if (given.warmup >= 0) run.warmup = given.warmup;
    run.thin = given.thin;
    run.max_depth = given.max_depth;
    if (given.until_ess != 0) run.until_ess = given.until_ess;
    run.first_chain_id = given.first_chain_id;
    if (given.stan_adaptation) run.adaptation = Adaptation::Stan;
    run.target_acceptance = given.target_acceptance;
    return run;
  }

  [[nodiscard]] RunCallbacks run_callbacks() const { return {.on_start = on_start(), .on_draw = on_draw()}; }

  [[nodiscard]] PathfinderOptions search_options() const {
    PathfinderOptions search;
    search.seed = given.seed;
    search.threads = given.threads;
    search.paths = given.chains;
    search.draws = given.draws;
    search.init_radius = given.init_radius;
    search.on_start = on_start();
    search.cancel = get_cancel_flag(given.cancel);
    search.max_iterations = given.max_iterations;
    search.on_iterate = [this](const Iterate& step) {
      report({step.path, false, step.iteration, given.max_iterations, step.log_density});
    };
    return search;
  }

  [[nodiscard]] ModelSearch model_search(bool jacobian = true) const {
    return {.inits = inits_, .jacobian = jacobian};
  }

  [[nodiscard]] GenerateOptions generate_options() const {
    return {.seed = given.seed,
            .threads = given.threads,
            .cancel = get_cancel_flag(given.cancel),
            .on_draw = on_draw()};
  }

  /// Returns the point of `mode`. Throws `Error` unless its search converged.
  [[nodiscard]] std::span<const double> get_converged_point(const Mode& mode) const {
    if (mode.converged) return mode.point;
    throw Error(std::vector{make_unconverged_finding(mode, search_options()).to_diagnostic(),
                            Diagnostic{.code = DiagnosticCode::Convergence,
                                       .message = "there is no mode at which to fit a Gaussian"}});
  }

  const ppc_inference_options given;

 private:
  void report(const ppc_progress& progress) const {
    if (given.progress != nullptr) given.progress(given.user, &progress);
  }

  [[nodiscard]] std::function<void(const Draw&)> on_draw() const {
    return [this](const Draw& draw) {
      report({draw.chain, draw.warmup, draw.iteration, draw.planned, draw.transition.log_density});
    };
  }

  [[nodiscard]] StartHook on_start() const {
    if (starts_.empty()) return {};
    return [this](int chain, std::span<double> point) {
      std::ranges::copy(starts_.subspan(chain % given.start_count * point.size(), point.size()),
                        point.begin());
      return std::nullopt;
    };
  }

  std::vector<Data> inits_;
  std::vector<HostDensity> densities_;
  std::span<const double> starts_;
};

/// Validates `point` and `result` before it runs `search`.
void find_mode(std::size_t expected_size, std::span<double> point, ppc_mode* result, const auto& search) {
  non_null(result, "`mode`");
  if (point.size() != expected_size) {
    throw Error(DiagnosticCode::Argument,
                fmt::format("the point has {} elements, but needs {}", point.size(), expected_size));
  }
  const auto mode = search();
  std::ranges::copy(mode.point, point.begin());
  *result = {mode.log_density, mode.iterations, mode.converged};
}

}  // namespace

void ppc_inference_defaults(ppc_inference_options* options, size_t size) {
  fill_options(options, size, get_inference_defaults());
}

ppc_error* ppc_sample(const ppc_model* model, const ppc_inference_options* options, ppc_fit** fit) {
  return create_handle(fit, [&] {
    const InferenceRequest request(model, options);
    return sample_posterior(unwrap(model), request.run_options(), request.run_callbacks());
  });
}

ppc_error* ppc_sample_density(const ppc_density* density, const ppc_inference_options* options,
                              ppc_fit** fit) {
  return create_handle(fit, [&] {
    InferenceRequest request(density, options);
    return sample_posterior(request.density_of(), request.run_options(), request.run_callbacks());
  });
}

ppc_error* ppc_optimize(const ppc_model* model, const ppc_inference_options* options, size_t dimension,
                        double* point, ppc_mode* mode) {
  return catch_errors([&] {
    const InferenceRequest request(model, options);
    find_mode(unwrap(model).dimension(), make_span(point, dimension, "`point`"), mode, [&] {
      return optimize(model->model, request.search_options(), request.model_search(request.given.jacobian));
    });
  });
}

ppc_error* ppc_optimize_density(const ppc_density* density, const ppc_inference_options* options,
                                size_t dimension, double* point, ppc_mode* mode) {
  return catch_errors([&] {
    InferenceRequest request(density, options);
    find_mode(density->dimension, make_span(point, dimension, "`point`"), mode,
              [&] { return optimize(request.density(), request.search_options()); });
  });
}

ppc_error* ppc_laplace(const ppc_model* model, const ppc_inference_options* options, ppc_fit** fit) {
  return create_handle(fit, [&] {
    const InferenceRequest request(model, options);
    const Optimum mode = optimize(unwrap(model), request.search_options(), request.model_search());
    return laplace(model->model, request.get_converged_point(mode), request.given.draws,
                   request.search_options());
  });
}

ppc_error* ppc_laplace_density(const ppc_density* density, const ppc_inference_options* options,
                               ppc_fit** fit) {
  return create_handle(fit, [&] {
    InferenceRequest request(density, options);
    const Mode mode = optimize(request.density(), request.search_options());
    return to_posterior(laplace(request.density(), request.get_converged_point(mode), {}, request.given.draws,
                                request.search_options()),
                        Approximator::Laplace, request.given.seed);
  });
}

ppc_error* ppc_pathfinder(const ppc_model* model, const ppc_inference_options* options, ppc_fit** fit) {
  return create_handle(fit, [&] {
    const InferenceRequest request(model, options);
    return pathfinder(unwrap(model), request.search_options(), request.model_search());
  });
}

ppc_error* ppc_pathfinder_density(const ppc_density* density, const ppc_inference_options* options,
                                  ppc_fit** fit) {
  return create_handle(fit, [&] {
    InferenceRequest request(density, options);
    return to_posterior(pathfinder(request.density_of(), request.search_options()), Approximator::Pathfinder,
                        request.given.seed);
  });
}

ppc_error* ppc_generate_from(const ppc_model* model, const ppc_fit* draws,
                             const ppc_inference_options* options, ppc_fit** fit) {
  return create_handle(fit, [&] {
    const InferenceRequest request(model, options);
    return generate(unwrap(model), non_null(draws, "`draws`")->posterior.fit(), request.generate_options());
  });
}
