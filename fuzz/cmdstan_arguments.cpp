// Fuzzes CmdStan's command line. The input is the arguments, separated by spaces.
#include "fuzz/support.h"
#include "interfaces/cmdstan/arguments.h"

namespace ppc::fuzzing {

void fuzz(std::string_view input) {
  const std::vector<std::string_view> arguments = split(input, ' ');
  (void)cmdstan::parse_arguments(std::vector<std::string>(arguments.begin(), arguments.end()));
}

}  // namespace ppc::fuzzing
