#pragma once
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ppc/fit.h"
#include "ppc/model.h"

/// Input handling that the command line and the CmdStan stand-in share.
namespace ppc::cli {

/// Returns nothing unless all of `text` is a number.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// Returns a default seed. It has 31 bits, so that R can read it as an integer.
[[nodiscard]] std::uint32_t generate_seed();

/// Reads initial values, and warns of those that `model` does not use.
[[nodiscard]] Data read_inits(const Model& model, const std::filesystem::path& file);

/// Calls `read_fit`, and shows its notes.
[[nodiscard]] Fit read_draws(const std::vector<std::string>& paths, const ReadOptions& options = {});

}  // namespace ppc::cli
