#pragma once
#include <exception>

namespace ppc {

/// Thrown while compiling second derivatives, on meeting a rule that holds to the first order only.
class NoSecondDerivative : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "the model has no exact second derivative";
  }
};

}  // namespace ppc
