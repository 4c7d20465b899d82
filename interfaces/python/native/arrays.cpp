#include "interfaces/python/native/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <array>

#include "ppc/error.h"

namespace ppc::python {
namespace {

nb::object steal_or_throw(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

PyArrayObject* as_array(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

template <class T>
std::span<T> get_elements(nb::handle array) {
  return {static_cast<T*>(PyArray_DATA(as_array(array))),
          static_cast<std::size_t>(PyArray_SIZE(as_array(array)))};
}

nb::object new_array(Shape shape, int type) {
  return steal_or_throw(PyArray_SimpleNew(static_cast<int>(shape.size()), shape.data(), type));
}

nb::object convert(nb::handle numbers, int type) {
  return steal_or_throw(PyArray_FROMANY(numbers.ptr(), type, 0, 0, NPY_ARRAY_IN_ARRAY));
}

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
}

Reals new_reals(Shape shape) {
  nb::object array = new_array(shape, NPY_DOUBLE);
  const std::span<double> values = get_elements<double>(array);
  return {std::move(array), values};
}

Reals new_reals(std::size_t size) { return new_reals(std::array{static_cast<std::int64_t>(size)}); }

nb::object copy_to_array(std::span<const double> values, Shape shape) {
  Reals copy = new_reals(shape);
  std::ranges::copy(values, copy.values.begin());
  return std::move(copy.array);
}

nb::object copy_to_array(std::span<const double> values) {
  return copy_to_array(values, std::array{std::ssize(values)});
}

nb::object view_as_array(const double* values, Shape shape, nb::handle owner) {
  if (values == nullptr) return new_array(shape, NPY_DOUBLE);
  nb::object array =
      steal_or_throw(PyArray_New(&PyArray_Type, static_cast<int>(shape.size()), shape.data(), NPY_DOUBLE,
                                 nullptr, const_cast<double*>(values), 0, NPY_ARRAY_CARRAY_RO, nullptr));
  if (PyArray_SetBaseObject(as_array(array), owner.inc_ref().ptr()) < 0) throw nb::python_error();
  return array;
}

Reals as_vector(nb::handle numbers, const char* name) {
  const bool is_ready = PyArray_CheckExact(numbers.ptr()) && PyArray_TYPE(as_array(numbers)) == NPY_DOUBLE &&
                        PyArray_ISCARRAY_RO(as_array(numbers));
  const bool is_subclass = PyArray_Check(numbers.ptr()) && !PyArray_CheckExact(numbers.ptr());
  if (is_subclass && nb::cast<bool>(nb::module_::import_("numpy.ma").attr("is_masked")(numbers)))
    throw Error(DiagnosticCode::Argument, std::string("the ") + name + " has masked elements");
  nb::object array = is_ready ? nb::borrow(numbers) : convert(numbers, NPY_DOUBLE);
  if (const int axes = PyArray_NDIM(as_array(array)); axes != 1)
    throw Error(DiagnosticCode::Argument,
                std::string("the ") + name + " must have one axis, but has " + std::to_string(axes));
  const std::span<double> values = get_elements<double>(array);
  return {std::move(array), values};
}

DataValue to_value(nb::handle numbers) {
  const bool is_integer = PyArray_Check(numbers.ptr()) && PyArray_ISSIGNED(as_array(numbers));
  const nb::object array = convert(numbers, is_integer ? NPY_INT64 : NPY_DOUBLE);
  const npy_intp* const sizes = PyArray_DIMS(as_array(array));
  DataValue value{.shape = {sizes, sizes + PyArray_NDIM(as_array(array))}};
  if (is_integer) {
    const std::span<const std::int64_t> integers = get_elements<std::int64_t>(array);
    value.reals.assign(integers.begin(), integers.end());
    if (std::ranges::any_of(value.reals, [](double x) { return std::abs(x) >= 0x1p53; }))
      value.integers.assign(integers.begin(), integers.end());
  } else {
    const std::span<const double> reals = get_elements<double>(array);
    value.reals.assign(reals.begin(), reals.end());
  }
  return value;
}

nb::object from_value(const DataValue& value) {
  if (value.integers.empty()) return copy_to_array(value.reals, value.shape);
  nb::object array = new_array(value.shape, NPY_INT64);
  std::ranges::copy(value.integers, get_elements<std::int64_t>(array).begin());
  return array;
}

nb::str to_str(std::string_view text) {
  return nb::borrow<nb::str>(
      steal_or_throw(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace")));
}

}  // namespace ppc::python
