// The rules for the split are those of cuda_occupancy.h in the CUDA Toolkit.

#include "model/launch/host/host_settings.h"

#include "model/base/diagnostic_codes.h"

#include <fmt/format.h>

namespace warpscope::source::host {
namespace {

// The values of cudaSharedMemConfig and cudaFuncCache.
constexpr std::int64_t kEightByteBanks = 2;
constexpr std::int64_t kPreferShared = 1;
constexpr std::int64_t kPreferL1 = 2;
constexpr std::int64_t kPreferEqual = 3;
constexpr int kFirstWithCarveOut = 70;

/// The driver rounds it up to a size on offer.
std::optional<double> wantedSharedKb(const Gpu& gpu, const HostValue& asked, bool isCarveOut) {
    const std::int64_t value = asked.asInteger().value_or(-1);
    const double most = gpu.sharedKbChoices.back();
    if (isCarveOut)
        return value >= 0 && value <= 100 ? std::optional(most * static_cast<double>(value) / 100)
                                          : std::nullopt;
    if (value == kPreferEqual)
        return gpu.computeCapability >= kFirstWithCarveOut
                   ? most / 2
                   : (gpu.sharedKbChoices.front() + most) / 2;
    return value == kPreferShared ? std::optional(most)
           : value == kPreferL1   ? std::optional(0.0)
                                  : std::nullopt;
}

void noteSetting(SourceUnit& unit, const HostValue& asked, const std::string& what) {
    const bool sure = asked.text != nullptr && asked.asInteger() && !asked.doubt.isSerious();
    unit.diagnostics.push_back(
        noteOf(sure ? codes::kHostSetting : codes::kAssumedLaunch,
               unit.inputRange(asked.text != nullptr ? *asked.text : *asked.doubt.at),
               sure ? fmt::format("Using {}, as host code asks here.", what)
                    : fmt::format("Assumed {}, since what host code asks for here is known only "
                                  "when the program runs.",
                                  what)));
}

bool isAsked(const HostValue& setting) {
    return setting.text != nullptr || setting.doubt.isSerious();
}

} // namespace

Preferences lastPreferencesFor(const Course& course, const std::string& kernel) {
    Preferences last;
    for (const std::string& name : {std::string(), kernel})
        if (const auto found = course.lastPreferences.find(name);
            found != course.lastPreferences.end())
            last.overrideBy(found->second);
    return last;
}

void adoptPreferences(SourceUnit& unit, const Preferences& preferences) {
    const bool any = isAsked(preferences.bankSize) || isAsked(preferences.cacheConfig) ||
                     isAsked(preferences.carveOut);
    if (unit.gpu == nullptr || !any)
        return;
    const Gpu& gpu = *unit.gpu;
    const Settings given = readPreamble(unit.scenario).settings;
    Settings& settings = unit.host.settings;
    if (isAsked(preferences.bankSize) && !given.bankBytes && !whyUnavailable(gpu, "bank-mode")) {
        settings.bankBytes = preferences.bankSize.asInteger() == kEightByteBanks ? 8 : 4;
        noteSetting(unit, preferences.bankSize, fmt::format("{}-byte banks", *settings.bankBytes));
    }
    const bool isCarveOut = gpu.computeCapability >= kFirstWithCarveOut &&
                            isAsked(preferences.carveOut) && preferences.carveOut.asInteger() != -1;
    const HostValue& asked = isCarveOut ? preferences.carveOut : preferences.cacheConfig;
    if (!isAsked(asked) || given.l1Kb || whyUnavailable(gpu, "l1"))
        return;
    const std::optional<double> sharedKb = wantedSharedKb(gpu, asked, isCarveOut);
    for (const Split& split : offeredSplits(gpu))
        if (sharedKb && split.sharedKb >= *sharedKb)
            settings.l1Kb = split.l1Kb;
    noteSetting(unit, asked,
                settings.l1Kb ? fmt::format("up to {} KB of L1", *settings.l1Kb)
                              : "the driver's own split");
}

} // namespace warpscope::source::host
