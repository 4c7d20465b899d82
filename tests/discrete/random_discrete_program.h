#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace ppc::test {

/// A random model with integer parameters, and a form of it that an enumeration can evaluate.
struct RandomDiscreteProgram {
  std::string source;
  /// Has no integer parameters. Its last coordinates give the values of the integers instead.
  std::string joint_source;
  std::string data;
  std::vector<std::pair<int, int>> bounds;  ///< Of each integer, in column order.
};

[[nodiscard]] RandomDiscreteProgram make_random_discrete_program(std::uint64_t seed);

}  // namespace ppc::test
