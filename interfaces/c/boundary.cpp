#include "interfaces/c/boundary.h"

#include <fmt/core.h>

struct ppc_error {
  ppc_error_kind kind;
  std::string message;
};

namespace ppc::c {
namespace {

/// Returned when an error cannot be allocated.
ppc_error out_of_memory{PPC_FAILED, "out of memory"};

class Rejected : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

}  // namespace

ppc_error* translate_current_exception() noexcept {
  try {
    throw;
  } catch (const Rejected& error) {
    return ppc_error_new(PPC_REJECTED, error.what());
  } catch (const Cancelled& error) {
    return ppc_error_new(PPC_CANCELLED, error.what());
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  } catch (const std::exception& error) {
    return ppc_error_new(PPC_FAILED, error.what());
  } catch (...) {
    return ppc_error_new(PPC_FAILED, "a callback threw an exception");
  }
}

void throw_if_rejected(const std::optional<std::string>& rejection) {
  if (rejection) throw Rejected(*rejection);
}

void throw_if_failed(ppc_error* error) {
  if (error == nullptr) return;
  const std::unique_ptr<ppc_error, decltype(&ppc_error_free)> owner(error, ppc_error_free);
  if (error->kind == PPC_REJECTED) throw std::domain_error(error->message);
  if (error->kind == PPC_CANCELLED) throw Cancelled();
  throw std::runtime_error(error->message);  // An `Error` would add a label to the callback's text.
}

void throw_null(const char* name) { throw Error(DiagnosticCode::Argument, fmt::format("{} is null", name)); }

void check_index(std::size_t index, std::size_t count) {
  if (index >= count)
    throw Error(DiagnosticCode::Argument, fmt::format("the index is {}, but must be below {}", index, count));
}

void check_options_size(std::size_t size, std::size_t supported_size) {
  if (size <= sizeof size || size > supported_size || size % sizeof size != 0) {
    throw Error(DiagnosticCode::Argument,
                fmt::format("the options have a `size` of {} bytes, but this version of ppc supports {}",
                            size, supported_size),
                "fill them with their `_defaults` function, or upgrade ppc");
  }
}

}  // namespace ppc::c

ppc_error* ppc_error_new(ppc_error_kind kind, const char* message) {
  try {
    return new ppc_error{kind, message != nullptr ? message : ""};
  } catch (const std::bad_alloc&) {
    return &ppc::c::out_of_memory;
  }
}

ppc_error_kind ppc_error_kind_of(const ppc_error* error) {
  return error != nullptr ? error->kind : PPC_NO_ERROR;
}

const char* ppc_error_message(const ppc_error* error) {
  return error != nullptr ? error->message.c_str() : nullptr;
}

void ppc_error_free(ppc_error* error) {
  if (error != &ppc::c::out_of_memory) delete error;
}
