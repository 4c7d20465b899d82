// BridgeStan's calling conventions, around `SharedModel`.
#include "interfaces/bridgestan/runtime.h"

#include <cstring>

#include "interfaces/bridgestan/shared_model.h"
#include "ppc/error.h"

struct bs_model : ppc::bridgestan::SharedModel {
  using SharedModel::SharedModel;

  /// Returns a span of `dimension()` elements.
  template <class T>
  std::span<T> span(T* elements) const {
    return {elements, dimension()};
  }
};

struct bs_rng : ppc::Rng {
  using Rng::Rng;
};

namespace ppc::bridgestan {
namespace {

int catch_errors(char** error, const auto& action) noexcept {
  try {
    action();
    return 0;
  } catch (const std::exception& exception) {
    if (error != nullptr) *error = strdup(exception.what());
    return -1;
  }
}

Data read_json(const char* text, const std::string& origin) {
  return text == nullptr || *text == '\0' ? Data() : parse_json_data(text, origin);
}

bs_model* model_construct(const EmbeddedProgram* source, const char* data, unsigned seed, char** error) {
  bs_model* model = nullptr;
  catch_errors(error, [&] {
    const Program program = Program::from_bundle({source->bundle, source->bundle_size});
    const bool is_file = data != nullptr && std::string_view(data).ends_with(".json");
    const auto print_line = [print = source->print](std::string_view line) {
      const std::string text = std::string(line) + '\n';
      print(text.c_str(), text.size());
    };
    model = new bs_model(source->name, Model(program, is_file ? read_data(data) : read_json(data, "data"),
                                             {.seed = seed, .print = print_line}));
  });
  return model;
}

bs_rng* rng_construct(unsigned seed, char** error) {
  bs_rng* rng = nullptr;
  catch_errors(error, [&] { rng = new bs_rng(seed, 0); });
  return rng;
}

int param_constrain(const bs_model* model, bool transformed, bool generated, const double* point,
                    double* values, bs_rng* rng, char** error) {
  const Columns columns{transformed, generated};
  return catch_errors(
      error, [&] { model->constrain(columns, model->span(point), rng, {values, model->count(columns)}); });
}

int param_unconstrain(const bs_model* model, const double* values, double* point, char** error) {
  return catch_errors(error,
                      [&] { model->unconstrain(std::span(values, model->count({})), model->span(point)); });
}

int param_unconstrain_json(const bs_model* model, const char* json, double* point, char** error) {
  return catch_errors(error, [&] { model->unconstrain(read_json(json, "values"), model->span(point)); });
}

int param_initialize(const bs_model* model, const char* json, bs_rng* rng, double radius, int max_attempts,
                     bool jacobian, double* point, char** error) {
  return catch_errors(error, [&] {
    if (rng == nullptr)
      throw Error(DiagnosticCode::Argument, "a starting point needs a random number generator");
    model->initialize(read_json(json, "values"), *rng, radius, max_attempts, jacobian, model->span(point));
  });
}

int log_density(const bs_model* model, bool propto, bool jacobian, const double* point, double* value,
                char** error) {
  return catch_errors(error, [&] { *value = model->log_density({propto, jacobian}, model->span(point)); });
}

int log_density_gradient(const bs_model* model, bool propto, bool jacobian, const double* point,
                         double* value, double* gradient, char** error) {
  return catch_errors(error, [&] {
    *value = model->log_density_gradient({propto, jacobian}, model->span(point), model->span(gradient));
  });
}

int log_density_hessian(const bs_model* model, bool propto, bool jacobian, const double* point, double* value,
                        double* gradient, double* hessian, char** error) {
  return catch_errors(error, [&] {
    const std::vector at(point, point + model->dimension());  // Either output may alias `point`.
    *value = model->log_density_gradient({propto, jacobian}, at, model->span(gradient));
    model->evaluator({propto, jacobian}).hessian(at, {hessian, model->dimension() * model->dimension()});
  });
}

int log_density_hessian_vector_product(const bs_model* model, bool propto, bool jacobian, const double* point,
                                       const double* direction, double* value, double* product,
                                       char** error) {
  return catch_errors(error, [&] {
    *value = model->log_density({propto, jacobian}, model->span(point));
    model->evaluator({propto, jacobian})
        .hessian_product(model->span(point), model->span(direction), model->span(product));
  });
}

constexpr RuntimeFunctions kFunctions{
    .model_construct = model_construct,
    .model_destruct = [](bs_model* model) { delete model; },
    .rng_construct = rng_construct,
    .rng_destruct = [](bs_rng* rng) { delete rng; },
    .name = [](const bs_model* model) { return model->name().c_str(); },
    .model_info = [](const bs_model* model) { return model->info().c_str(); },
    .param_names = [](const bs_model* model, bool transformed,
                      bool generated) { return model->names({transformed, generated}).c_str(); },
    .param_unc_names = [](const bs_model* model) { return model->unconstrained_names().c_str(); },
    .param_num = [](const bs_model* model, bool transformed,
                    bool generated) { return static_cast<int>(model->count({transformed, generated})); },
    .param_unc_num = [](const bs_model* model) { return static_cast<int>(model->dimension()); },
    .param_constrain = param_constrain,
    .param_unconstrain = param_unconstrain,
    .param_unconstrain_json = param_unconstrain_json,
    .param_initialize = param_initialize,
    .log_density = log_density,
    .log_density_gradient = log_density_gradient,
    .log_density_hessian = log_density_hessian,
    .log_density_hessian_vector_product = log_density_hessian_vector_product,
};

}  // namespace
}  // namespace ppc::bridgestan

const RuntimeFunctions* ppc_bridgestan_runtime(int format) {
  return format == PPC_BRIDGESTAN_FORMAT ? &ppc::bridgestan::kFunctions : nullptr;
}
