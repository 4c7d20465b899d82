#pragma once
#include <string>
#include <vector>

#include "compiler/frontend/frontend.h"
#include "tests/support/messages.h"
#include "tests/support/scratch.h"

namespace ppc::test {

inline ast::Program read_source(std::string text) {
  return read_program({"model.stan", std::move(text)}, {});
}

inline std::string get_error_message(const std::string& text) {
  return catch_error_message([&] { read_source(text); });
}

/// A temporary directory for included files.
struct IncludeDirectory : Scratch {
  [[nodiscard]] std::string get_include_error(const std::string& text,
                                              const std::vector<fs::path>& include_paths = {}) const {
    return catch_error_message(
        [&] { (void)read_program({scratch_directory / "model.stan", text}, {include_paths}); });
  }
};

}  // namespace ppc::test
