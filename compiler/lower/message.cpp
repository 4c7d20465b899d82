#include "compiler/lower/message.h"

#include <algorithm>

namespace ppc::lower {

Message& Message::add(std::string_view literal) {
  text_.emplace_back(std::string(literal));
  return *this;
}

Message& Message::add(ir::Value value) {
  if (const auto constant = ir::get_constant_int(value)) return add(std::to_string(*constant));
  text_.emplace_back(
      Site::Placeholder{{value->type == ir::Type::Int ? ast::Base::Int : ast::Base::Real}, true});
  values_.push_back(value);
  return *this;
}

Message& Message::add(const ast::Type& type, const Leaves& leaves) {
  text_.emplace_back(Site::Placeholder{type});
  for (const Tensor& leaf : leaves) {
    values_.push_back(type.is_scalar() ? leaf.value : make_contiguous(b_, leaf).view.buffer);
    values_.append_range(leaf.shape);
  }
  return *this;
}

Message& Message::name(const Tensor& tensor, std::string_view fallback) {
  const Label& label = tensor.label;
  if (label.name.empty()) return add(fallback);
  Indices subscripts = label.subscripts ? label.subscripts(Indices(tensor.rank())) : Indices();
  while (!subscripts.empty() && subscripts.back() == nullptr) subscripts.pop_back();
  if (subscripts.empty()) return add(label.name);

  const bool is_formula = label.name.find_first_of(" +-*/^?\\") < label.name.find_first_of("([{");
  add(is_formula ? "(" + label.name + ")" : label.name);
  for (std::size_t k = 0; k < subscripts.size(); ++k) {
    add(k == 0 ? "[" : ", ");
    subscripts[k] == nullptr ? add(":") : add(b_.add(subscripts[k], b_.integer(1)));
  }
  return add("]");
}

Message& Message::shape(const Tensor& tensor) {
  for (std::size_t axis = 0; axis < tensor.rank(); ++axis)
    add(axis == 0 ? "" : " x ").add(tensor.shape[axis]);
  return *this;
}

void Message::send(const Context& context, const abi::Kernel& kernel) const {
  std::vector<ir::Value> arguments{b_.integer(context.site(this))};
  arguments.append_range(values_);
  b_.call(kernel, std::move(arguments), 0, context.site());
}

bool Message::fits_in_check() const {
  return values_.size() <= abi::kMaxFailureValues && std::ranges::none_of(values_, &ir::Inst::is_buffer);
}

}  // namespace ppc::lower
