#pragma once
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "support/read_text.h"

namespace ppc::test {

using Strings = std::vector<std::string>;

inline Strings split(const std::string& text, char separator) {
  Strings parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

struct Csv {
  explicit Csv(const std::filesystem::path& file) : text(read_text(file)) {
    for (const std::string& line : split(text, '\n')) {
      if (!line.starts_with('#')) (header.empty() ? header : rows.emplace_back()) = split(line, ',');
    }
  }
  std::string text;
  Strings header;
  std::vector<Strings> rows;
};

}  // namespace ppc::test
