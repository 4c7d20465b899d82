#include "interfaces/cli/starts.h"

#include "interfaces/console/inputs.h"

namespace ppc::cli {

Starts::Starts(const std::vector<std::string>& arguments, const Model& model) {
  if (arguments.size() == 1) {
    if (const auto number = parse_number(arguments[0])) {
      radius = *number;
      return;
    }
    from_pathfinder = arguments[0] == "pathfinder";
    if (from_pathfinder) return;
  }
  for (const std::string& file : arguments) values.push_back(read_inits(model, file));
}

}  // namespace ppc::cli
