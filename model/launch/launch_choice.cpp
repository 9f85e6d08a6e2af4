#include "model/launch/launch_choice.h"

#include "model/base/wording.h"
#include "model/launch/assume/guessed_inputs.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

/// The input's own kernels come before those of its includes.
std::string firstKernel(const SourceUnit& unit, std::span<const std::string> kernels,
                        const std::vector<HostLaunch>& launches) {
    std::map<std::string_view, const std::string*> byWord;
    for (const std::string& kernel : kernels)
        byWord.emplace(unqualified(kernel), &kernel);
    for (const HostLaunch& launch : launches)
        if (byWord.contains(launch.kernel) && launch.start->file == 0)
            return *byWord[launch.kernel];
    for (const Item& item : unit.items)
        if (item.kind == Item::Kind::Kernel && item.body != nullptr && item.body->file == 0 &&
            !item.valueNames.empty())
            return item.scope + item.valueNames.back();
    return kernels[0];
}

constexpr int kMostAttempts = 16;

LaunchRequest bestLaunchOf(Context& c, const std::string& kernel,
                           const std::vector<HostLaunch>& launches, bool shapeGiven) {
    LaunchRequest best{.kernel = kernel};
    const HostLaunch* chosen = nullptr;
    const auto meritOf = [](const LaunchRequest& each) {
        return std::tuple(each.origin == LaunchRequest::Origin::HostCode, !each.ruledOut,
                          each.grid && each.block);
    };
    int attempts = 0;
    for (const HostLaunch& launch : launches) {
        if (launch.kernel != unqualified(kernel) || meritOf(best) == std::tuple(true, true, true) ||
            ++attempts > kMostAttempts)
            continue;
        std::optional<LaunchRequest> request = evaluateHostLaunch(c, launch);
        if (request && meritOf(*request) > meritOf(best)) {
            request->kernel = kernel;
            best = std::move(*request);
            chosen = &launch;
        }
    }
    if (chosen != nullptr && !(best.grid && best.block) && !shapeGiven)
        best = withGuessedInputs(c, *chosen, std::move(best));
    return best;
}

bool isWhollyKnown(const LaunchRequest& request) {
    return request.grid && request.block &&
           std::ranges::all_of(request.arguments, [](const Argument& argument) {
               return argument.value || (argument.type && !argument.type->isInteger());
           });
}

} // namespace

LaunchChoice chooseLaunches(Context& c, std::span<const std::string> kernels,
                            const std::string& wantedKernel, std::vector<LaunchRequest> lines,
                            bool shapeGiven) {
    const std::vector<HostLaunch> launches = findHostLaunches(c.unit);
    const bool everyLaunch = c.unit.scenario.overrides.everyHostLaunch;
    std::vector<LaunchRequest> all;
    bool known = !launches.empty() && launches.size() <= kMostAttempts;
    for (const HostLaunch& launch :
         std::span(launches).first(std::min<std::size_t>(launches.size(), kMostAttempts))) {
        const auto kernel = std::ranges::find(kernels, launch.kernel, unqualified);
        std::optional<LaunchRequest> request = evaluateHostLaunch(c, launch);
        if (request && request->ruledOut)
            continue;
        known = known && kernel != kernels.end() && request && isWhollyKnown(*request);
        if (kernel != kernels.end() && everyLaunch)
            all.push_back(bestLaunchOf(c, *kernel, {launch}, false));
    }
    c.unit.host.launchesKnown = known;
    if (!all.empty())
        return {std::move(all), true};
    if (!lines.empty())
        return {std::move(lines)};
    const std::string kernel =
        wantedKernel.empty() ? firstKernel(c.unit, kernels, launches) : wantedKernel;
    LaunchChoice choice{{bestLaunchOf(c, kernel, launches, shapeGiven)}};
    if (wantedKernel.empty() && kernels.size() > 1)
        c.unit.diagnostics.push_back(
            {Severity::Note,
             {},
             fmt::format("Running {}. Choose among {} with --kernel or '//@ kernel NAME'.",
                         inQuotes(kernel),
                         clipped(fmt::format("{}", fmt::join(kernels, ", ")), 400))});
    return choice;
}

} // namespace warpscope::source
