// Fuzzes resuming from a checkpoint. The input is the payload after the checksum, which is recomputed.
#include <fmt/core.h>

#include <algorithm>

#include "fuzz/support.h"
#include "ppc/model.h"
#include "ppc/run.h"
#include "support/fingerprint.h"
#include "support/read_text.h"

namespace ppc::fuzzing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int kDrawCount = 8;

/// A short run, whose funnel and correlation populate every field of a checkpoint.
struct ReferenceRun {
  ReferenceRun() {
    fs::create_directory(directory);
    RunOptions options;
    options.chains = 2;
    options.draws = kDrawCount;
    options.threads = 1;
    run(model, options, directory);
    const std::string file = read_text(directory / "checkpoint.bin");
    format = file.substr(0, file.find('\n'));
    fields = file.substr(file.find('\n', format.size() + 1) + 1);
    elide_rng_states();
  }

  /// Nearly all the bytes are the digits of random generator states, so placeholders replace most of those.
  void elide_rng_states() {
    constexpr std::string_view kDigits = "0123456789 ";
    constexpr std::size_t kKeptDigitCount = 8;
    for (std::size_t offset = 0; (offset = fields.find_first_of(kDigits, offset + 1)) != std::string::npos;) {
      const std::size_t length = std::min(fields.find_first_not_of(kDigits, offset), fields.size()) - offset;
      if (length < 1000) continue;
      elided.push_back(fields.substr(offset + kKeptDigitCount, length - 2 * kKeptDigitCount));
      fields.replace(offset + kKeptDigitCount, elided.back().size(), format_placeholder(elided.size() - 1));
    }
  }

  [[nodiscard]] std::string make_checkpoint(std::string text) const {
    for (std::size_t k = 0; k < elided.size(); ++k) {
      if (const std::size_t offset = text.find(format_placeholder(k)); offset != std::string::npos) {
        text.replace(offset, format_placeholder(k).size(), elided[k]);
      }
    }
    return fmt::format("{}\n{}\n{}", format, fingerprint(text), text);
  }

  static std::string format_placeholder(std::size_t k) { return fmt::format("<{}>", k); }

  Model model{Program::from_source(R"(
    parameters { real<lower=0> tau; vector[4] theta; real a; real b; }
    model { tau ~ lognormal(0, 1); theta ~ normal(0, tau); a ~ std_normal(); b ~ normal(a, 0.1); }
    generated quantities { real y = normal_rng(a, tau); })"),
              {}};
  fs::path directory = get_scratch_directory() / "reference";
  std::string format;
  std::string fields;
  std::vector<std::string> elided;
};

const ReferenceRun& get_reference_run() {
  static const ReferenceRun run;
  return run;
}

}  // namespace

void fuzz(std::string_view input) {
  const ReferenceRun& reference = get_reference_run();
  const fs::path directory = get_scratch_directory() / "resumed";
  fs::remove_all(directory);
  fs::copy(reference.directory, directory);
  write_scratch_file(directory / "checkpoint.bin", reference.make_checkpoint(std::string(input)));

  RunOptions options = read_saved_run(directory).options;
  const Deadline deadline(100ms);
  options.cancel = deadline.flag();
  options.threads = 1;
  options.draws = std::min(options.draws, kDrawCount) + 2;
  resume(reference.model, options, directory);
}

/// Starts from a freshly written checkpoint, so that no stored seed becomes stale, and mostly preserves the
/// field offsets.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
  constexpr std::size_t kFieldBytes = 8;
  if (size < kFieldBytes || seed % 16 == 0)
    size = get_reference_run().fields.copy(reinterpret_cast<char*>(data), capacity);
  if (size < kFieldBytes || seed % 16 == 1) return LLVMFuzzerMutate(data, size, capacity);
  LLVMFuzzerMutate(data + seed / 16 % (size - kFieldBytes + 1), kFieldBytes, kFieldBytes);
  return size;
}

}  // namespace ppc::fuzzing
