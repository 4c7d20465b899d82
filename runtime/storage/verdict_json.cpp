#include "runtime/storage/verdict_json.h"

#include <fmt/format.h>
#include <rapidjson/istreamwrapper.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <optional>
#include <utility>

#include "ppc/fit.h"
#include "support/write_file.h"

namespace ppc {
namespace {

namespace fs = std::filesystem;

/// Returns the name and size of each file, in sorted order.
std::vector<std::string> describe_files(std::span<const fs::path> files) {
  std::vector<std::string> descriptions;
  std::error_code ignored;
  for (const fs::path& file : files)
    descriptions.push_back(
        fmt::format("{}, {} bytes", file.filename().string(), fs::file_size(file, ignored)));
  std::ranges::sort(descriptions);
  return descriptions;
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method): RapidJSON's API

/// Parses the output of `write_saved_verdict`. The objects at depth 2 are findings.
struct VerdictHandler : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, VerdictHandler> {
  bool StartObject() {
    if (++depth == 2) verdict.findings.emplace_back();
    return true;
  }
  bool EndObject(rapidjson::SizeType /*count*/) {
    --depth;
    return true;
  }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    key.assign(text, size);
    return true;
  }
  bool Uint(unsigned count) {
    if (key == "chains") verdict.chains = count;
    if (key == "draws") verdict.draws = count;
    if (key == "divergences") verdict.divergences = count;
    return true;
  }
  bool Bool(bool value) {
    if (depth == 2 && key == "serious") verdict.findings.back().serious = value;
    return true;
  }
  bool String(const char* data, rapidjson::SizeType size, bool /*copy*/) {
    const std::string text(data, size);
    if (depth == 1 && key == "files") files.push_back(text);
    if (depth < 2) return true;
    Finding& finding = verdict.findings.back();
    if (key == "kind") finding.kind = text;
    if (key == "problem") finding.problem = text;
    if (key == "help") finding.help = parse_finding_help(text);
    if (key == "variables") finding.variables.push_back(text);
    return true;
  }

  Verdict verdict;
  std::vector<std::string> files;
  std::string key;
  int depth = 0;
};

// NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

/// Returns nothing if `file` is absent or invalid, or if it covers a chain that is not among `chains`.
std::optional<Verdict> read_verdict(const fs::path& file, const std::vector<std::string>& chains) {
  std::ifstream stream(file);
  rapidjson::IStreamWrapper input(stream);
  VerdictHandler handler;
  if (rapidjson::Reader().Parse<rapidjson::kParseIterativeFlag>(input, handler).IsError() ||
      handler.files.empty() || handler.files.size() != handler.verdict.chains ||
      !std::ranges::includes(chains, handler.files))
    return std::nullopt;
  return std::move(handler.verdict);
}

}  // namespace

void storage::write_findings(JsonWriter& json, std::span<const Finding> findings) {
  json.objects("findings", findings, [&](const Finding& finding) {
    json.field("kind", finding.kind);
    json.field("serious", finding.serious);
    json.field("problem", finding.problem);
    json.field("help", finding.help.format());
    json.field("variables", finding.variables);
  });
}

void storage::write_verdict(JsonWriter& json, const Verdict& verdict) {
  json.field("ok", verdict.ok());
  json.field("chains", verdict.chains);
  json.field("draws", verdict.draws);
  json.field("divergences", verdict.divergences);
  write_findings(json, verdict.findings);
}

void storage::write_saved_verdict(const fs::path& file, const Verdict& verdict,
                                  std::span<const fs::path> chains) {
  JsonWriter json;
  write_file(file, json.document([&] {
    write_verdict(json, verdict);
    json.field("files", describe_files(chains));
  }));
}

std::vector<storage::SavedVerdict> storage::read_saved_verdicts(std::span<const fs::path> chains) {
  std::map<fs::path, std::vector<fs::path>> directories;
  for (const fs::path& chain : chains) directories[chain.parent_path()].push_back(chain);
  std::vector<SavedVerdict> verdicts;
  for (const auto& [directory, files] : directories) {
    const std::vector<std::string> descriptions = describe_files(files);
    const auto try_read = [&](const fs::path& chain, std::string_view name) {
      if (auto verdict = read_verdict(directory / name, descriptions))
        verdicts.push_back({chain, std::move(*verdict)});
    };
    try_read(files.front(), kVerdictFile);
    for (const fs::path& chain : files)
      try_read(chain, fmt::format("{}_{}", chain.stem().string(), kVerdictFile));
  }
  return verdicts;
}

std::string format_verdict_json(const Verdict& verdict) {
  JsonWriter json;
  return json.document([&] { storage::write_verdict(json, verdict); });
}

}  // namespace ppc
