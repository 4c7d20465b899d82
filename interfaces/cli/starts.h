#pragma once
#include <string>
#include <vector>

#include "ppc/model.h"

namespace ppc::cli {

/// The parsed value of `--init`.
struct Starts {
  /// `arguments` is a radius, `pathfinder`, or files. Warns of values that `model` does not use.
  Starts(const std::vector<std::string>& arguments, const Model& model);

  double radius = 2;
  std::vector<Data> values;
  bool from_pathfinder = false;
};

}  // namespace ppc::cli
