#include "compiler/autodiff/variants.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ppc/error.h"

namespace ppc {

int get_or_create_variant(ir::Module& module, int function, std::string_view kind,
                          const std::vector<int>& differentiated,
                          const std::function<ir::Function()>& build) {
  const std::string name = fmt::format("{}_of_{}_{}", kind, function, fmt::join(differentiated, "_"));
  const auto index =
      std::ranges::find(module.functions, name, &ir::Function::name) - module.functions.begin();
  if (index == std::ssize(module.functions)) {
    ir::Function& variant = module.functions.emplace_back(name);
    variant = build();
    variant.name = name;
  }
  return static_cast<int>(index);
}

void call_derivative(ir::Builder& builder, const ir::Inst& call, int derivative,
                     std::vector<ir::Value> arguments, const std::vector<ir::Value>& shadows) {
  if (arguments.size() + shadows.size() > 64)
    throw Error(DiagnosticCode::Limit, "a recursive function has too many arguments");
  std::uint64_t written = call.written;
  for (ir::Value shadow : shadows) {
    written |= std::uint64_t{1} << arguments.size();
    arguments.push_back(shadow);
  }
  builder.call(derivative, std::move(arguments), written, call.site);
}

}  // namespace ppc
