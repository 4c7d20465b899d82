#include "runtime/storage/run_json.h"

#include "ppc/stan_csv.h"
#include "support/json_writer.h"
#include "support/write_file.h"

namespace ppc {
namespace {

/// A choice is written as its name, and then its members under that name.
void write_fields(JsonWriter& json, const Settings& settings) {
  for (const Setting& setting : settings) {
    const auto members = [&] { write_fields(json, setting.members); };
    const auto write = [&]<class T>(const T& value) {
      if constexpr (std::same_as<T, std::monostate>) {
        json.field(setting.name, members);
      } else {
        json.field(setting.name, value);
      }
    };
    if (setting.is_choice) {
      const auto& chosen = std::get<std::string>(setting.value);
      json.field(setting.name, [&] {
        json.field("value", chosen);
        json.field(chosen, members);
      });
    } else {
      std::visit(write, setting.value);
    }
  }
}

}  // namespace

std::string_view get_metric_name(MetricForm form) {
  if (form == MetricForm::Unit) return "unit_e";
  return form == MetricForm::Dense ? "dense_e" : "diag_e";
}

std::vector<std::span<const double>> get_dense_metric_rows(const Tuning& tuning) {
  const std::size_t size = tuning.inverse_metric_diagonal.size();
  std::vector<std::span<const double>> rows(size);
  for (std::size_t i = 0; i < size; ++i)
    rows[i] = std::span(tuning.inverse_metric_dense).subspan(i * size, size);
  return rows;
}

void write_config_json(const std::filesystem::path& file, const CsvHeader& header) {
  JsonWriter json;
  write_file(file, json.document([&] {
    json.field("stan_major_version", fmt::to_string(kStanVersion[0]));
    json.field("stan_minor_version", fmt::to_string(kStanVersion[1]));
    json.field("stan_patch_version", fmt::to_string(kStanVersion[2]));
    json.field("model_name", header.model);
    write_fields(json, header.settings);
    json.field("stanc_version", "ppc");
    json.field("stancflags", header.flags);
  }));
}

void write_metric_json(const std::filesystem::path& file, const Tuning& tuning, MetricForm form) {
  JsonWriter json;
  write_file(file, json.document([&] {
    json.field("stepsize", tuning.step_size);
    json.field("metric_type", get_metric_name(form));
    if (form == MetricForm::Dense) {
      json.field("inv_metric", get_dense_metric_rows(tuning));
    } else {
      json.field("inv_metric", tuning.inverse_metric_diagonal);
    }
  }));
}

}  // namespace ppc
