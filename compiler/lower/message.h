#pragma once
#include <string_view>

#include "compiler/lower/context.h"

namespace ppc::lower {

/// Text with placeholders, and the IR values that fill them at run time.
class Message {
 public:
  explicit Message(ir::Builder& b) : b_(b) {}

  Message& add(std::string_view literal);
  /// Appends a scalar, with all its digits.
  Message& add(ir::Value value);
  /// Appends a value of any type, as `print` formats it.
  Message& add(const ast::Type& type, const Leaves& leaves);
  /// Appends the source name, such as `y[3]`, or `fallback` if there is none.
  Message& name(const Tensor& tensor, std::string_view fallback);
  /// Appends `3`, or `3 x 2`.
  Message& shape(const Tensor& tensor);

  /// Emits a call of a host kernel that takes text.
  void send(const Context& context, const abi::Kernel& kernel) const;

  [[nodiscard]] bool fits_in_check() const;
  [[nodiscard]] const decltype(Site::text)& text() const { return text_; }
  [[nodiscard]] const std::vector<ir::Value>& values() const { return values_; }

 private:
  ir::Builder& b_;
  decltype(Site::text) text_;
  std::vector<ir::Value> values_;
};

}  // namespace ppc::lower
