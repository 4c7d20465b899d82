#pragma once
#include <string_view>

namespace ppc::report {

/// The page in web/, with its style, its scripts and Chart.js inlined at build time. The fit's JSON replaces
/// `kFitPlaceholder`.
extern const std::string_view kPage;
inline constexpr std::string_view kFitPlaceholder = "{{fit}}";

}  // namespace ppc::report
