#include "interfaces/cmdstan/arguments.h"

#include <doctest/doctest.h>

#include <iterator>
#include <sstream>

#include "ppc/error.h"

namespace ppc::cmdstan {
namespace {

Arguments parse(const std::string& line) {
  std::istringstream stream(line);
  return parse_arguments(std::vector<std::string>(std::istream_iterator<std::string>(stream), {}));
}

TEST_CASE("an argument belongs to the innermost open group that defines it") {
  const Arguments arguments = parse(
      "id=3 random seed=4294967295 data file=d.json output file=o.csv method=sample num_samples=1e+05 "
      "algorithm=hmc engine=nuts max_depth=7 stepsize=0.5 adapt engaged=0 thin=2 thin=3 init=0");
  CHECK(arguments.get<std::string>("data/file") == "d.json");
  CHECK(arguments.get<std::string>("output/file") == "o.csv");
  CHECK(arguments.get<std::int64_t>("seed") == 4294967295);
  CHECK(arguments.get<int>("num_samples") == 100000);
  CHECK(arguments.get<int>("max_depth") == 7);
  CHECK(arguments.get<double>("stepsize") == 0.5);
  CHECK(arguments.get<int>("thin") == 3);
  CHECK_FALSE(arguments.get<bool>("engaged"));
}

TEST_CASE("an argument that repeats its default is still given") {
  CHECK(parse("sample adapt delta=0.8").if_given<double>("delta") == 0.8);
  CHECK_FALSE(parse("sample adapt").given("delta"));
}

TEST_CASE("the tree holds only the chosen alternatives") {
  const std::string text =
      format_settings(parse("output refresh=0 optimize algorithm=newton iter=5").settings);
  CHECK(
      text.starts_with("method = optimize\n  optimize\n    algorithm = newton\n    jacobian = false "
                       "(Default)\n    iter = 5\n"));
}

TEST_CASE("bad arguments are rejected by name") {
  for (const auto& [line, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "no method"},
           {"sample optimize", "both sample and optimize"},
           {"sample delta=0.9", "`delta=0.9` is not an argument"},
           {"sample adapt delta=2", "delta must be a number from 0 to 1"},
           {"sample thin=0", "thin must be an integer of at least 1"},
           {"sample thin=1.5", "thin must be an integer"},
           {"sample thin=nan", "thin must be an integer"},
           {"sample thin=3000000000", "from 1 to 2147483647"},
           {"sample id=2147483647", "id must be an integer from 0 to"},
           {"sample thin", "thin needs a value"},
           {"sample adapt=1", "adapt takes no value"},
           {"sample save_warmup=yes", "0, 1, false or true"},
           {"optimize algorithm=cg", "one of lbfgs, bfgs, newton"},
           {"optimize algorithm=bfgs history_size=3", "`history_size=3`"},
           {"method=variational eta=1", "Pathfinder"},
           {"sample algorithm=hmc engine=static", "static HMC"},
           {"opencl device=0 sample", "OpenCL"}}) {
    const std::string arguments = line;
    CAPTURE(arguments);
    CHECK_THROWS_WITH_AS(parse(arguments), doctest::Contains(message), Error);
  }
}

}  // namespace
}  // namespace ppc::cmdstan
