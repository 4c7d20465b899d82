// The log density, its derivatives and the transforms. `Evaluator` checks the sizes.
#include "interfaces/c/handles.h"

using namespace ppc;
using namespace ppc::c;

struct ppc_evaluator {
  std::unique_ptr<Evaluator> evaluator;
  DensityTerms terms;
};

namespace {

Evaluator& get_evaluator(ppc_evaluator* evaluator) { return *non_null(evaluator, "`evaluator`")->evaluator; }

}  // namespace

ppc_error* ppc_evaluator_new(const ppc_model* model, unsigned flags, int threads, ppc_evaluator** evaluator) {
  return create_handle(evaluator, [&] {
    if (flags > (PPC_WITH_CONSTANTS | PPC_WITHOUT_JACOBIAN))
      throw Error(DiagnosticCode::Argument, "there is an unknown flag");
    if (threads < 1) throw Error(DiagnosticCode::Argument, "an evaluator needs at least one thread");
    const DensityTerms terms{.drop_constants = (flags & PPC_WITH_CONSTANTS) == 0,
                             .jacobian = (flags & PPC_WITHOUT_JACOBIAN) == 0};
    return ppc_evaluator{c::unwrap(model).evaluator(terms, threads), terms};
  });
}

void ppc_evaluator_free(ppc_evaluator* evaluator) { delete evaluator; }

ppc_error* ppc_log_density(ppc_evaluator* evaluator, size_t dimension, const double* point, double* value) {
  return catch_errors([&] {
    *non_null(value, "`value`") =
        get_evaluator(evaluator).log_density(make_span(point, dimension, "`point`"), evaluator->terms);
  });
}

ppc_error* ppc_gradient(ppc_evaluator* evaluator, size_t dimension, const double* point, double* value,
                        double* gradient) {
  return catch_errors([&] {
    *non_null(value, "`value`") = get_evaluator(evaluator).log_density_gradient(
        make_span(point, dimension, "`point`"), make_span(gradient, dimension, "`gradient`"));
  });
}

ppc_error* ppc_directional_derivative(ppc_evaluator* evaluator, size_t dimension, const double* point,
                                      const double* direction, double* derivative) {
  return catch_errors([&] {
    *non_null(derivative, "`derivative`") = get_evaluator(evaluator).directional_derivative(
        make_span(point, dimension, "`point`"), make_span(direction, dimension, "`direction`"));
  });
}

ppc_error* ppc_hessian_product(ppc_evaluator* evaluator, size_t dimension, const double* point,
                               const double* direction, double* product) {
  return catch_errors([&] {
    get_evaluator(evaluator).hessian_product(make_span(point, dimension, "`point`"),
                                             make_span(direction, dimension, "`direction`"),
                                             make_span(product, dimension, "`product`"));
  });
}

ppc_error* ppc_hessian(ppc_evaluator* evaluator, size_t dimension, const double* point, double* matrix) {
  return catch_errors([&] {
    get_evaluator(evaluator).hessian(make_span(point, dimension, "`point`"),
                                     make_span(matrix, dimension * dimension, "`matrix`"));
  });
}

ppc_error* ppc_check_point(ppc_evaluator* evaluator, size_t dimension, const double* point) {
  return catch_errors([&] {
    throw_if_rejected(get_evaluator(evaluator).explain_rejection(make_span(point, dimension, "`point`")));
  });
}

ppc_error* ppc_constrain(ppc_evaluator* evaluator, size_t dimension, const double* point, ppc_block last,
                         size_t count, double* values) {
  return catch_errors([&] {
    throw_if_rejected(get_evaluator(evaluator).constrain(make_span(point, dimension, "`point`"),
                                                         static_cast<Block>(last),
                                                         make_span(values, count, "`values`")));
  });
}

ppc_error* ppc_generate(ppc_evaluator* evaluator, size_t dimension, const double* point, ppc_rng* rng,
                        size_t count, double* values) {
  return catch_errors([&] {
    throw_if_rejected(get_evaluator(evaluator).generate(make_span(point, dimension, "`point`"),
                                                        non_null(rng, "`rng`")->rng,
                                                        make_span(values, count, "`values`")));
  });
}

ppc_error* ppc_unconstrain(ppc_evaluator* evaluator, size_t count, const double* values, size_t dimension,
                           double* point) {
  return catch_errors([&] {
    throw_if_rejected(get_evaluator(evaluator).unconstrain(make_span(values, count, "`values`"),
                                                           make_span(point, dimension, "`point`")));
  });
}

ppc_error* ppc_unconstrain_data(ppc_evaluator* evaluator, const ppc_data* values, size_t dimension,
                                double* point) {
  return catch_errors([&] {
    throw_if_rejected(get_evaluator(evaluator).unconstrain(non_null(values, "`values`")->data,
                                                           make_span(point, dimension, "`point`")));
  });
}
