// The file has a line that names the format, a line with the checksum of the rest, and then the fields in the
// order in which `Archive` lists them. Numbers are little-endian, and a sequence follows its length.
#include "runtime/storage/checkpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <locale>
#include <sstream>

#include "support/fingerprint.h"
#include "support/read_text.h"

namespace ppc {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormatName = "ppc checkpoint ";
constexpr int kFormatVersion = 2;  // Increment it on any change to the fields.
constexpr int kMinFormatVersion = 1;
static_assert(std::endian::native == std::endian::little);

/// Serializes or deserializes fields, so that one list of them serves both directions.
class Archive {
 public:
  /// Constructs a serializer, which does not modify the fields.
  Archive() = default;
  Archive(std::string_view input, int version) : input_(input), version_(version) {}

  void operator()(auto&... fields) { (transfer(fields), ...); }

  std::string output;

 private:
  template <class T>
    requires std::is_scalar_v<T>
  void transfer(T& x) {
    if (!input_) {
      output.append(reinterpret_cast<const char*>(&x), sizeof x);
    } else {
      require_bytes(sizeof x);
      input_->copy(reinterpret_cast<char*>(&x), sizeof x);
      input_->remove_prefix(sizeof x);
    }
  }

  template <std::ranges::range Sequence>
  void transfer(Sequence& sequence) {
    std::uint64_t size = sequence.size();
    transfer(size);
    if (input_) {
      require_bytes(size);
      sequence.resize(size);
    }
    for (auto& element : sequence) transfer(element);
  }

  template <class T>
  void transfer(std::optional<T>& x) {
    bool present = x.has_value();
    transfer(present);
    if (present) transfer(x ? *x : x.emplace());
  }

  void transfer(bool& flag) {
    std::uint8_t byte = flag ? 1 : 0;
    transfer(byte);
    if (input_) flag = byte != 0;
  }

  void transfer(Rng& rng) {
    std::stringstream stream;
    stream.imbue(std::locale::classic());  // The global locale may group digits.
    if (!input_) stream << rng;
    std::string text = stream.str();
    transfer(text);
    if (!input_) return;
    stream.str(text);
    if (!(stream >> rng)) throw Error(DiagnosticCode::File, "the checkpoint's random stream is corrupt");
  }

  void transfer(RunOptions& options) {
    for_each_run_option([&](const RunOptionInfo& info, auto member) {
      if (info.policy != ResumePolicy::NotStored) transfer(options.*member);
    });
  }

  void transfer(StanAdaptationOptions& s) {
    (*this)(s.init_buffer, s.window, s.term_buffer, s.gamma, s.kappa, s.t0);
  }

  void transfer(ChainReport& r) {
    (*this)(r.warmup, r.draws, r.warmup_seconds, r.sampling_seconds, r.restarts, r.failed_generations,
            r.first_failed_generation);
    if (version_ >= 2) (*this)(r.restart_log, r.secondary_modes, r.reparameterization);
  }

  void transfer(Restart& r) {
    (*this)(r.iteration, r.old_log_density, r.new_log_density, r.max_log_mass_ratio);
  }

  void transfer(SecondaryMode& m) {
    (*this)(m.contains_chain, m.min_log_mass_ratio, m.max_log_mass_ratio, m.center, m.reference_center,
            m.coordinate, m.variable, m.value, m.reference_value);
  }

  void transfer(mcmc::Direction& d) { (*this)(d.axis, d.variance); }

  void transfer(mcmc::Group& g) { (*this)(g.scale, g.exponent, g.centred, g.members); }

  void transfer(mcmc::IndependenceMove& m) { (*this)(m.coordinates, m.mean, m.factor); }

  void transfer(mcmc::ExchangeMove::Candidate& c) { (*this)(c.coordinates, c.sign, c.weight); }

  void transfer(ChainSnapshot& s) {
    (*this)(s.report, s.point, s.gradient, s.log_density, s.step_size, s.jitter, s.scale, s.directions,
            s.refinement.max_halvings, s.refinement.tolerance, s.unreported_gradients, s.rng, s.values_rng);
    (*this)(s.kinetic_energy, s.groups);
    if (version_ >= 2)
      (*this)(s.is_harmonic, s.is_static, s.independence_move, s.exchange_move.candidates, s.original_point,
              s.reference_points);
  }

  void transfer(ChainRecord& m) {
    (*this)(m.offset.byte_count, m.offset.warmup_count, m.offset.draw_count);
    m.statistics.serialize(*this);
  }

  void transfer(Checkpoint& c) {
    (*this)(c.model_fingerprint, c.data_fingerprint, c.platform_fingerprint, c.options, c.init_count,
            c.chains, c.records);
  }

  void require_bytes(std::size_t bytes) const {
    if (input_ && input_->size() < bytes) throw Error(DiagnosticCode::File, "the checkpoint is truncated");
  }

  std::optional<std::string_view> input_;
  int version_ = kFormatVersion;
};

std::string_view consume_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

bool is_within(std::int64_t x, std::int64_t max) { return x >= 0 && x <= max; }

bool is_valid(const ChainSnapshot& chain, std::size_t dimension) {
  constexpr int kMaxHalvings = 30;
  const auto is_coordinate = [&](std::size_t k) { return k < dimension; };
  const auto is_group_valid = [&](const mcmc::Group& group) {
    return is_coordinate(group.scale) && std::ranges::all_of(group.members, is_coordinate);
  };
  const auto is_direction_valid = [&](const mcmc::Direction& d) { return d.axis.size() == dimension; };
  const auto is_mode_valid = [&](const SecondaryMode& mode) {
    return mode.center.size() == dimension && mode.reference_center.size() == dimension &&
           is_coordinate(mode.coordinate);
  };
  const auto is_point_valid = [&](const std::vector<double>& point) { return point.size() == dimension; };
  const auto is_candidate_valid = [&](const mcmc::ExchangeMove::Candidate& candidate) {
    return !candidate.coordinates.empty() && std::ranges::all_of(candidate.coordinates, is_coordinate);
  };
  const auto& [coordinates, mean, factor] = chain.independence_move;
  return std::ranges::all_of(chain.exchange_move.candidates, is_candidate_valid) &&
         std::ranges::all_of(coordinates, is_coordinate) && mean.size() == coordinates.size() &&
         factor.size() == mean.size() * mean.size() &&
         std::ranges::all_of(chain.report.secondary_modes, is_mode_valid) &&
         (chain.original_point.empty() || is_point_valid(chain.original_point)) &&
         std::ranges::all_of(chain.reference_points, is_point_valid) && chain.point.size() == dimension &&
         chain.gradient.size() == dimension && chain.scale.size() == dimension &&
         std::ranges::all_of(chain.groups, is_group_valid) &&
         std::ranges::all_of(chain.directions, is_direction_valid) &&
         is_within(chain.refinement.max_halvings, kMaxHalvings) &&
         is_within(chain.unreported_gradients, std::numeric_limits<std::int64_t>::max() / 2);
}

bool are_counts_consistent(const ChainReport& report, const ChainRecord& record, int draws) {
  const TransitionStatistics& statistics = record.statistics;
  return report.draws == draws && record.offset.draw_count == draws &&
         is_within(record.offset.warmup_count, report.warmup) &&
         is_within(report.failed_generations, draws) && is_within(statistics.transitions, draws) &&
         is_within(statistics.depth_limited, draws) &&
         std::ranges::all_of(statistics.divergences,
                             [&](int k) { return is_within(k, statistics.transitions - 1); });
}

/// The checksum detects only accidental corruption, and resuming uses these sizes and counts as indices.
bool is_valid(const Checkpoint& checkpoint) {
  const RunOptions& options = checkpoint.options;
  const std::vector<ChainSnapshot>& chains = checkpoint.chains;
  if (!is_within(static_cast<int>(options.adaptation), static_cast<int>(Adaptation::None)) ||
      !is_within(static_cast<int>(options.metric), static_cast<int>(MetricForm::Dense)) ||
      checkpoint.records.size() != chains.size() ||
      (!chains.empty() && std::ssize(chains) != options.chains)) {
    return false;
  }
  for (std::size_t k = 0; k < chains.size(); ++k) {
    if (!is_valid(chains[k], chains[0].point.size()) ||
        !are_counts_consistent(chains[k].report, checkpoint.records[k], chains[0].report.draws)) {
      return false;
    }
  }
  return true;
}

}  // namespace

void throw_corrupt_checkpoint_error(const fs::path& file) {
  throw Error(DiagnosticCode::File,
              fmt::format("{} is corrupt, so the run cannot be resumed", file.string()));
}

void write_checkpoint(const fs::path& file, const Checkpoint& checkpoint, Durability durability) {
  Archive archive;
  archive(const_cast<Checkpoint&>(checkpoint));
  write_file(
      file,
      fmt::format("{}{}\n{}\n{}", kFormatName, kFormatVersion, fingerprint(archive.output), archive.output),
      durability);
}

Checkpoint read_checkpoint(const fs::path& file) {
  const std::string contents = read_text(file);
  std::string_view rest = contents;
  const std::string_view format = consume_line(rest);
  const std::string_view checksum = consume_line(rest);
  int version = kFormatVersion;
  while (version >= kMinFormatVersion && format != fmt::format("{}{}", kFormatName, version)) --version;
  if (format.starts_with(kFormatName) && version < kMinFormatVersion) {
    throw Error(
        DiagnosticCode::File,
        fmt::format("{} is in format {:.10}, but this version of ppc reads formats {} to {}", file.string(),
                    format.substr(kFormatName.size()), kMinFormatVersion, kFormatVersion),
        "resume with the version that began the run");
  }
  if (!format.starts_with(kFormatName) || checksum != fingerprint(rest)) throw_corrupt_checkpoint_error(file);
  Checkpoint checkpoint;
  Archive archive(rest, version);
  archive(checkpoint);
  if (!is_valid(checkpoint)) throw_corrupt_checkpoint_error(file);
  return checkpoint;
}

}  // namespace ppc
