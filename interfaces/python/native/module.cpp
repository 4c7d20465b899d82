#include "interfaces/python/native/module.h"

#include "ppc/version.h"

namespace ppc::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object exception =
        nb::module_::import_("ppc._messages").attr("Error")(to_str(format_error(error)));
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  }
}

}  // namespace
}  // namespace ppc::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace ppc::python;
  nb::set_leak_warnings(false);  // Python need not free what its daemon threads hold when it exits.
  nb::register_exception_translator(translate_error);
  import_numpy();
  find_main_thread();
  module.attr("version") = to_str(ppc::version());
  bind_program(module);
  bind_model(module);
  bind_posterior(module);
  bind_inference(module);
  bind_model_checks(module);
}
