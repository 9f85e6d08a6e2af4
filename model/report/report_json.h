#pragma once

#include "model/simulation/simulate.h"

#include <nlohmann/json_fwd.hpp>

namespace warpscope {

struct ProfileComparison;

/// The "format" field of everything that the commands print as JSON.
inline constexpr int kJsonFormat = 1;

nlohmann::ordered_json reportJson(const Run& run);
/// The parts of a report, for other commands.
nlohmann::ordered_json settingsJson(const Run& run);
nlohmann::ordered_json countersJson(const Counters& counters);
nlohmann::ordered_json assumptionsJson(const Run& run);
nlohmann::ordered_json diagnosticsJson(const Diagnostics& diagnostics);

/// Indented, with a final line end. Invalid UTF-8 is replaced, where a plain dump would throw.
std::string jsonText(const nlohmann::ordered_json& json);
/// The whole report, with a "measured" list if a profile is given.
std::string reportJsonText(const Run& run, const ProfileComparison* profile = nullptr);

} // namespace warpscope
