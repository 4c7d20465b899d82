#pragma once
#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ppc/error.h"
#include "ppc/ppc.h"

/// Argument validation and exception translation for the C interface. The checks throw an `Error` that names
/// the argument.
namespace ppc::c {

/// Converts the current exception to a `ppc_error`.
[[nodiscard]] ppc_error* translate_current_exception() noexcept;

/// Runs `body`, and returns its exception as an error, or null.
ppc_error* catch_errors(const auto& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return translate_current_exception();
  }
}

/// Throws an exception that becomes an error of kind `PPC_REJECTED`, with the formatted text `rejection`.
void throw_if_rejected(const std::optional<std::string>& rejection);
/// Frees a callback's `error` and throws it. A rejection becomes `std::domain_error`, the convention of host
/// functions.
void throw_if_failed(ppc_error* error);

[[noreturn]] void throw_null(const char* name);
void check_index(std::size_t index, std::size_t count);

template <class T>
T* non_null(T* pointer, const char* name) {
  if (pointer == nullptr) throw_null(name);
  return pointer;
}

/// `elements` may be null if `count` is 0.
template <class T>
std::span<T> make_span(T* elements, std::size_t count, const char* name) {
  return {count == 0 ? elements : non_null(elements, name), count};
}

template <class T>
const T& get_element(const std::vector<T>& elements, std::size_t index) {
  check_index(index, elements.size());
  return elements[index];
}

/// Sets `*handle` to a new handle for the result of `make`, or to null on error.
template <class Handle>
ppc_error* create_handle(Handle** handle, const auto& make) {
  return catch_errors([&] {
    *non_null(handle, "the output pointer") = nullptr;
    *handle = new Handle(make());
  });
}

/// Writes as much of `defaults` as the caller's version of the struct has.
template <class Options>
void fill_options(Options* options, std::size_t size, Options defaults) {
  defaults.size = size;
  if (options != nullptr) std::memcpy(options, &defaults, std::min(size, sizeof defaults));
}

void check_options_size(std::size_t size, std::size_t supported_size);

/// Returns the caller's options, with `defaults` for the members that its version of the struct lacks.
template <class Options>
Options read_options(const Options* options, Options defaults) {
  if (options == nullptr) return defaults;
  check_options_size(options->size, sizeof defaults);
  std::memcpy(&defaults, options, options->size);
  return defaults;
}

}  // namespace ppc::c
