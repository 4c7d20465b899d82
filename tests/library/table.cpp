#include "tests/library/table.h"

#include <algorithm>
#include <fstream>
#include <functional>
#include <numeric>
#include <sstream>
#include <stdexcept>

namespace ppc::test {
namespace {

std::string trim(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') - first + 1);
}

std::istringstream tokenize(std::string text) {
  std::ranges::replace_if(text, [](char c) { return std::string_view("[]{},").contains(c); }, ' ');
  return std::istringstream(text);
}

/// Unlike `std::stod`, this accepts subnormal numbers.
double parse_double(const std::string& token) {
  char* end = nullptr;
  const double value = std::strtod(token.c_str(), &end);
  if (token.empty() || *end != '\0') throw std::runtime_error("expected a number, found '" + token + "'");
  return value;
}

Variable parse_variable(const std::string& declaration) {
  const std::size_t space = declaration.rfind(' ');
  Variable variable{.type = declaration.substr(0, space), .name = declaration.substr(space + 1)};
  std::istringstream tokens = tokenize(variable.type);
  for (std::string token; tokens >> token;) {
    if (std::isdigit(token[0]) != 0) variable.sizes.push_back(std::stoi(token));
    if (token == "int") variable.is_int = true;
  }
  return variable;
}

Row parse_row(const Line& line, const Case& owner) {
  Row row{.line = line};
  std::istringstream tokens = tokenize(line.text);
  const auto next = [&] {
    std::string token;
    tokens >> token;
    return token;
  };
  for (const Variable& argument : owner.arguments) {
    for (int k = 0; k < argument.count(); ++k)
      (argument.is_int ? row.ints : row.reals).push_back(parse_double(next()));
  }
  if (next() != "->") throw std::runtime_error("expected '->' after the arguments");
  std::string token = next();
  if (token == "rejects" || token == "fails") {
    row.outcome = token == "rejects" ? Row::Outcome::Rejects : Row::Outcome::Fails;
    row.message = trim(line.text.substr(line.text.find(token) + token.size()));
    return row;
  }
  for (int k = 0; k < owner.result.count(); ++k, token = next()) row.result.push_back(parse_double(token));
  if (token == "edge") {
    row.outcome = Row::Outcome::Edge;
    token = next();
  } else if (token == "gradient") {
    for (token = next(); row.gradient.size() < row.reals.size(); token = next()) {
      row.gradient.push_back(token == "_" ? std::nullopt : std::optional(parse_double(token)));
    }
  }
  if (!token.empty()) throw std::runtime_error("unexpected '" + token + "' after the result");
  return row;
}

void parse_line(const Line& line, std::vector<Case>& cases) {
  const std::string key = line.text.substr(0, line.text.find(':'));
  const std::string rest = trim(line.text.substr(std::min(key.size() + 1, line.text.size())));
  if (key == "call") {
    cases.push_back({.call = rest});
    return;
  }
  if (cases.empty()) throw std::runtime_error("expected 'call:'");
  Case& current = cases.back();
  if (key == "arguments") {
    std::istringstream list(rest);
    for (std::string declaration; std::getline(list, declaration, ';');)
      current.arguments.push_back(parse_variable(trim(declaration)));
  } else if (key == "result") {
    current.result = parse_variable(rest + " " + current.result.name);
  } else if (key == "tolerance") {
    current.tolerance = parse_double(rest);
  } else {
    current.rows.push_back(parse_row(line, current));
  }
}

}  // namespace

int Variable::count() const { return std::reduce(sizes.begin(), sizes.end(), 1, std::multiplies()); }

std::vector<std::filesystem::path> list_table_files(const std::string& directory) {
  const std::filesystem::directory_iterator entries(PPC_SOURCE_DIR "/tests/library/" + directory);
  std::vector<std::filesystem::path> files(begin(entries), end(entries));
  std::ranges::sort(files);
  return files;
}

std::vector<Line> read_lines(const std::filesystem::path& file) {
  std::ifstream input(file);
  std::vector<Line> lines;
  int count = 0;
  for (std::string text; std::getline(input, text);) {
    ++count;
    text = trim(text);
    if (text.empty() || text.starts_with('#')) continue;
    lines.push_back({file.filename().string() + ":" + std::to_string(count), text});
  }
  if (lines.empty()) throw std::runtime_error(file.string() + " is missing or empty");
  return lines;
}

std::vector<Case> read_cases(const std::filesystem::path& file) {
  std::vector<Case> cases;
  for (const Line& line : read_lines(file)) {
    try {
      parse_line(line, cases);
    } catch (const std::exception& error) {
      throw std::runtime_error(line.location + ": " + error.what());
    }
  }
  return cases;
}

}  // namespace ppc::test
