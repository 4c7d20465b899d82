#include "tests/data/support.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>

namespace ppc::test {

void DataFiles::add(const std::string& name, std::string_view text) {
  scratch_.write(name, text);
  const fs::path file = scratch_.scratch_directory / name;
  if (!std::ranges::contains(sources.files, file)) sources.files.push_back(file);
}

std::string DataFiles::bind(const std::string& declarations, const std::string& printed) {
  const Program program = Program::from_source(
      fmt::format("data {{\n{}\n}} transformed data {{ print({}); }}", declarations, printed));
  const std::string prefix = scratch_.scratch_directory.string() + "/";
  std::string output;
  try {
    const Model model(program, program.read_data(sources),
                      {.print = [&](std::string_view line) { output = line; }});
    account = boost::erase_all_copy(model.data_account(), prefix);
  } catch (const Error& error) {
    output = boost::erase_all_copy(std::string(error.what()), prefix);
  }
  return output;
}

std::size_t count_errors(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t offset = 0; (offset = text.find("error:", offset)) != std::string::npos; ++offset) ++count;
  return count;
}

}  // namespace ppc::test
