#include <algorithm>
#include <limits>

#include "interfaces/python/native/module.h"
#include "ppc/methods.h"

namespace ppc::python {
namespace {

/// A Python function from a point to its log density and gradient. It has no state, so chains share it.
class PythonDensity final : public Density {
 public:
  PythonDensity(nb::handle function, std::size_t dimension) : function_(function), dimension_(dimension) {}

  [[nodiscard]] std::size_t dimension() const override { return dimension_; }

  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    return run_with_gil([&] { return call(point, gradient); });
  }

 private:
  double call(std::span<const double> point, std::span<double> gradient) const {
    const nb::object result = function_(copy_to_array(point));
    const auto value = nb::cast<double>(result[0]);
    if (!(value > -std::numeric_limits<double>::infinity())) return value;
    const Reals given = as_vector(result[1], "gradient");
    if (given.values.size() != dimension_) {
      throw Error(DiagnosticCode::Argument, "the gradient has " + std::to_string(given.values.size()) +
                                                " elements, but the dimension is " +
                                                std::to_string(dimension_));
    }
    std::ranges::copy(given.values, gradient.begin());
    return value;
  }

  nb::handle function_;
  std::size_t dimension_;
};

/// The target of an inference method, and its options from a Python dictionary.
class Request {
 public:
  /// `target` is a model, or a function and its dimension.
  Request(nb::handle target, nb::dict options) : options_(std::move(options)) {
    if (nb::isinstance<SharedModel>(target)) {
      model = &nb::cast<SharedModel&>(target).model;
    } else {
      density.emplace(target[0], nb::cast<std::size_t>(target[1]));
    }
  }

  /// Leaves `field` as it is if the option is absent or None.
  template <class T>
  void read(const char* name, T& field) const {
    if (!options_.contains(name) || options_[name].is_none() || nb::try_cast(options_[name], field)) return;
    throw nb::type_error(
        (std::string("`") + name + "` cannot be " + nb::repr(options_[name]).c_str()).c_str());
  }

  /// Reads the options common to all methods, and the initial values: constrained for a model, and points for
  /// a density.
  void read_start(auto& options, std::vector<Data>& inits, StartHook& on_start) {
    options.cancel = &cancel;
    read("seed", options.seed);
    read("init_radius", options.init_radius);
    std::vector<Values> values;
    read("init_values", values);
    for (Values& set : values) inits.push_back(std::move(set.data));
    std::vector<std::vector<double>> points;
    read("init_points", points);
    if (points.empty()) return;
    on_start = [points](int index, std::span<double> point) {
      std::ranges::copy(std::span(points[index % points.size()]).first(point.size()), point.begin());
      return std::nullopt;
    };
  }

  void read_search(SearchOptions& options, ModelSearch& search) {
    read_start(options, search.inits, options.on_start);
    read("max_iterations", options.max_iterations);
    read("jacobian", search.jacobian);
  }

  template <class Enum>
  void read_choice(const char* name, Enum& field) const {
    int index = static_cast<int>(field);
    read(name, index);
    field = static_cast<Enum>(index);
  }

  const Model* model = nullptr;
  std::optional<PythonDensity> density;
  CancelFlag cancel = false;

 private:
  nb::dict options_;
};

/// The progress of each chain, for another thread to read.
class ProgressTracker {
 public:
  explicit ProgressTracker(int chains) : chains_(std::max(chains, 0)) {}

  void update(const Draw& draw) {
    Position& chain = chains_[draw.chain];
    chain.warmup.store(draw.warmup, std::memory_order_relaxed);
    chain.done.store(draw.iteration + 1, std::memory_order_relaxed);
    chain.planned.store(draw.planned, std::memory_order_relaxed);
  }

  [[nodiscard]] nb::list list() const {
    nb::list all;
    for (const Position& chain : chains_)
      all.append(nb::make_tuple(chain.warmup.load(), chain.done.load(), chain.planned.load()));
    return all;
  }

 private:
  struct alignas(64) Position {  // Aligned to a cache line, to avoid false sharing.
    std::atomic<bool> warmup = true;
    std::atomic<int> done = 0;
    std::atomic<int> planned = 0;
  };
  std::vector<Position> chains_;
};

RunOptions read_run(Request& request, RunCallbacks& callbacks) {
  RunOptions options;
  request.read_start(options, options.inits, callbacks.on_start);
  request.read("chains", options.chains);
  request.read("chain_id", options.first_chain_id);
  request.read("threads", options.threads);
  request.read("draws", options.draws);
  request.read("warmup", options.warmup);
  request.read("thin", options.thin);
  request.read("keep", options.keep);
  request.read("save_warmup", options.warmup_values);
  request.read("until_ess", options.until_ess);
  request.read("max_draws", options.max_draws);
  request.read("adapt_delta", options.target_acceptance);
  request.read("max_depth", options.max_depth);
  request.read("step_size", options.step_size);
  request.read("inverse_metrics", options.inverse_metrics);
  request.read_choice("adaptation", options.adaptation);
  request.read_choice("metric", options.metric);
  return options;
}

/// `on_tick` is called periodically with the chains' progress. `on_partial_result` receives the draws so far
/// if an exception ends the run.
Posterior sample(nb::handle target, nb::dict given, const nb::callable& on_tick,
                 const nb::callable& on_partial_result) {
  Request request(target, std::move(given));
  RunCallbacks callbacks;
  const RunOptions options = read_run(request, callbacks);
  bool from_pathfinder = false;
  request.read("init_pathfinder", from_pathfinder);
  ProgressTracker progress(options.chains);
  callbacks.on_draw = [&](const Draw& draw) { progress.update(draw); };
  const auto work = [&] {
    if (request.density)
      return sample_posterior([&](int) -> Density& { return *request.density; }, options, callbacks);
    if (from_pathfinder) callbacks.on_start = make_pathfinder_start_hook(*request.model, options);
    Posterior posterior = sample_posterior(*request.model, options, callbacks);
    if (posterior.cancelled && !request.cancel)
      throw Cancelled();  // By `shared_cancel_flag`, during compilation.
    return posterior;
  };
  return run_in_worker_thread(
      request.cancel, work, [&] { on_tick(progress.list()); },
      [&](Posterior partial) { on_partial_result(std::move(partial)); });
}

nb::tuple find_mode(nb::handle target, nb::dict given) {
  Request request(target, std::move(given));
  SearchOptions options;
  ModelSearch search;
  request.read_search(options, search);
  const Optimum found = run_in_worker_thread(request.cancel, [&] {
    if (!request.density) return optimize(*request.model, options, search);
    Optimum optimum{optimize(*request.density, options)};
    optimum.values = optimum.point;
    if (!optimum.converged) optimum.findings.push_back(make_unconverged_finding(optimum, options));
    return optimum;
  });
  return nb::make_tuple(copy_to_array(found.point), copy_to_array(found.values), found.log_density,
                        found.iterations, found.converged, to_list(found.findings));
}

Posterior run_laplace(nb::handle target, nb::dict given, nb::handle point) {
  Request request(target, std::move(given));
  SearchOptions options;
  ModelSearch search;
  request.read_search(options, search);
  int draws = 0;
  request.read("draws", draws);
  const Reals mode = as_vector(point, "mode");
  return run_in_worker_thread(request.cancel, [&] {
    if (!request.density) return laplace(*request.model, mode.values, draws, options, search);
    return to_posterior(laplace(*request.density, mode.values, {}, draws, options), Approximator::Laplace,
                        options.seed);
  });
}

Posterior run_pathfinder(nb::handle target, nb::dict given) {
  Request request(target, std::move(given));
  PathfinderOptions options;
  ModelSearch search;
  request.read_search(options, search);
  request.read("paths", options.paths);
  request.read("draws", options.draws);
  request.read("threads", options.threads);
  return run_in_worker_thread(request.cancel, [&] {
    if (!request.density) return pathfinder(*request.model, options, search);
    return to_posterior(pathfinder([&](int) -> Density& { return *request.density; }, options),
                        Approximator::Pathfinder, options.seed);
  });
}

Posterior run_generate(const SharedModel& self, const Posterior& draws, std::uint64_t seed, int threads) {
  CancelFlag cancel = false;
  return run_in_worker_thread(cancel, [&] {
    return generate(self.model, draws.fit(get_variable_names(self.model, Block::Parameters)),
                    {.seed = seed, .threads = threads, .cancel = &cancel});
  });
}

}  // namespace

void bind_inference(nb::module_& module) {
  module.def("sample", sample);
  module.def("optimize", find_mode);
  module.def("laplace", run_laplace);
  module.def("pathfinder", run_pathfinder);
  module.def("generate", run_generate);
}

}  // namespace ppc::python
