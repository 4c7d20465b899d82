#pragma once
#include <doctest/doctest.h>

#include <memory>
#include <string>

#include "ppc/ppc.h"

namespace ppc::test {

/// Owns a handle of the C interface. `&handle` is an output argument that replaces it.
template <class T, void (*Free)(T*)>
class Handle {
 public:
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { Free(pointer_); }

  T** operator&() {
    Free(pointer_);
    return &pointer_;
  }
  operator T*() const { return pointer_; }

 private:
  T* pointer_ = nullptr;
};

using CCancel = Handle<ppc_cancel, ppc_cancel_free>;
using CData = Handle<ppc_data, ppc_data_free>;
using CEvaluator = Handle<ppc_evaluator, ppc_evaluator_free>;
using CFit = Handle<ppc_fit, ppc_fit_free>;
using CModel = Handle<ppc_model, ppc_model_free>;
using CProgram = Handle<ppc_program, ppc_program_free>;
using CRng = Handle<ppc_rng, ppc_rng_free>;

inline void require_success(ppc_error* error) {
  REQUIRE_MESSAGE(error == nullptr, std::string(ppc_error_message(error)));
}

inline void check_failure(ppc_error* error, const char* part, ppc_error_kind kind = PPC_FAILED) {
  INFO("expected: ", std::string(part));
  REQUIRE(error != nullptr);
  CHECK(ppc_error_message(error) == doctest::Contains(part));
  CHECK(ppc_error_kind_of(error) == kind);
  ppc_error_free(error);
}

/// The program and the data are freed before the model is used.
inline void compile(ppc_model** model, const char* source, const char* json = "{}",
                    const ppc_program_options* program_options = nullptr,
                    const ppc_model_options* options = nullptr) {
  CProgram program;
  CData data;
  require_success(ppc_program_from_source(source, "model.stan", program_options, &program));
  require_success(ppc_data_from_json(json, &data));
  require_success(ppc_model_new(program, data, options, model));
}

}  // namespace ppc::test
