// The primitives that the C library provides.
#include <cmath>

#include "stdlib/kernels/families.h"

namespace ppc::abi {
namespace {

Primitive mark_as_libm(Primitive entry) {
  entry.in_libm = true;
  return entry;
}

Primitive make_unary(std::string_view name, double (*function)(double)) {
  return mark_as_libm(make_primitive(name, function));
}

Primitive make_binary(std::string_view name, double (*function)(double, double)) {
  return mark_as_libm(make_primitive(name, function));
}

Primitive make_ternary(std::string_view name, double (*function)(double, double, double)) {
  return mark_as_libm(make_primitive(name, function));
}

}  // namespace

std::span<const Primitive> get_libm_primitives() {
  static const std::array kTable{
      make_unary("acos", std::acos),   make_unary("acosh", std::acosh),   make_unary("asin", std::asin),
      make_unary("asinh", std::asinh), make_unary("atan", std::atan),     make_unary("atanh", std::atanh),
      make_unary("cbrt", std::cbrt),   make_unary("cos", std::cos),       make_unary("cosh", std::cosh),
      make_unary("erf", std::erf),     make_unary("erfc", std::erfc),     make_unary("exp2", std::exp2),
      make_unary("expm1", std::expm1), make_unary("log10", std::log10),   make_unary("log2", std::log2),
      make_unary("sin", std::sin),     make_unary("sinh", std::sinh),     make_unary("tan", std::tan),
      make_unary("tanh", std::tanh),   make_unary("tgamma", std::tgamma), make_binary("atan2", std::atan2),
      make_binary("fmod", std::fmod),  make_binary("hypot", std::hypot),  make_binary("pow", std::pow),
      make_ternary("fma", std::fma),
  };
  return kTable;
}

}  // namespace ppc::abi
