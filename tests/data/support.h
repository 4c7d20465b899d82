#pragma once
#include <string>
#include <string_view>

#include "ppc/model.h"
#include "tests/support/messages.h"
#include "tests/support/scratch.h"

namespace ppc::test {

/// Data files in a temporary directory, and the options for reading them.
class DataFiles {
 public:
  /// Writes a file and adds it to `sources`, unless it is there already.
  void add(const std::string& name, std::string_view text);

  /// Binds the sources to a data block. Returns the output of `print(printed)`, or else the error message.
  /// The directory is removed from the paths in the message and in `account`.
  std::string bind(const std::string& declarations, const std::string& printed = "\"fits\"");

  DataSources sources;
  std::string account;

 private:
  Scratch scratch_;
};

[[nodiscard]] std::size_t count_errors(std::string_view text);

}  // namespace ppc::test
