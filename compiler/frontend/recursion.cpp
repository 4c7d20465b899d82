#include "compiler/frontend/recursion.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <unordered_map>

namespace ppc::frontend {

void mark_recursive(const std::vector<std::unique_ptr<ast::Function>>& functions, const Callees& callees) {
  std::unordered_map<const ast::Function*, std::size_t> numbers;
  for (const auto& function : functions) numbers.emplace(function.get(), numbers.size());
  boost::adjacency_list<> calls(functions.size());
  for (const auto& [caller, called] : callees) {
    for (const ast::Function* callee : called) {
      if (numbers.contains(caller) && numbers.contains(callee))
        add_edge(numbers[caller], numbers[callee], calls);
    }
  }
  std::vector<std::size_t> components(functions.size());
  strong_components(calls, components.data());
  for (const auto call : boost::make_iterator_range(edges(calls))) {
    const std::size_t caller = source(call, calls);
    functions[caller]->recursive |= components[caller] == components[target(call, calls)];
  }
}

}  // namespace ppc::frontend
