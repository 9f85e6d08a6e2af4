#include "model/explain/profile_settings.h"

#include "model/base/diagnostic_codes.h"
#include "model/scenario/directive_edits.h"
#include "model/trace/kernel_name.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope {
namespace {

void noteFromProfile(Diagnostics& notes, const std::string& what) {
    notes.push_back(noteOf(codes::kProfileSetting, {}, what));
}

/// Nothing if the user chose a GPU, or for a trace, which names its own.
std::optional<std::string> profiledGpu(const Scenario& scenario, const Profile& profile,
                                       Diagnostics& notes) {
    if (scenario.overrides.settings.arch || directiveValue(scenario.text, "arch") ||
        directiveValue(scenario.text, "trace"))
        return std::nullopt;
    for (const MeasuredLaunch& launch : profile.launches) {
        const std::shared_ptr<const Gpu> gpu = gpuLike(launch.device);
        if (!gpu)
            continue;
        const bool named = gpu == gpuNamed(launch.device.name);
        noteFromProfile(notes,
                        fmt::format("the GPU is the {} ({}), {}", gpu->name, gpu->arch,
                                    named ? "as in the profile"
                                          : "since the profile does not name a built-in board"));
        return gpu->id;
    }
    return std::nullopt;
}

const MeasuredLaunch* launchOfKernel(const Profile& profile, std::string_view kernel) {
    const auto found = std::ranges::find_if(profile.launches, [&](const MeasuredLaunch& launch) {
        return bareKernelName(launch.kernel) == bareKernelName(kernel);
    });
    return found == profile.launches.end() ? nullptr : &*found;
}

std::optional<std::string> profiledKernel(const Run& run, const Profile& profile) {
    const auto wasProfiled = [&](const std::string& kernel) {
        return launchOfKernel(profile, kernel) != nullptr;
    };
    if (run.scenario.overrides.kernel || directiveValue(run.scenario.text, "kernel") ||
        run.outline.hasLaunchDirectives ||
        std::ranges::any_of(run.report.launches, wasProfiled, &LaunchReport::kernel))
        return std::nullopt;
    const auto found = std::ranges::find_if(run.outline.kernels, wasProfiled);
    return found == run.outline.kernels.end() ? std::nullopt : std::optional(*found);
}

/// A bare count gives the shape only where the kernel was taken to have one dimension.
std::optional<Dim3> profiledShape(const Run& run, Assumption::Kind kind, const Dim3& guessed,
                                  const std::optional<Dim3>& shape, std::uint64_t count) {
    if (std::ranges::count(run.outline.assumptions, kind, &Assumption::kind) == 0)
        return std::nullopt;
    return shape || count == 0 || guessed.count() != guessed.x ? shape : Dim3{count};
}

void takeShape(const Run& run, const Profile& profile, Overrides& taken, Diagnostics& notes) {
    if (run.report.launches.size() != 1 || profile.launches.empty())
        return;
    const LaunchReport& launch = run.report.launches.front();
    const MeasuredLaunch* named = launchOfKernel(profile, launch.kernel);
    const MeasuredLaunch& measured = named != nullptr ? *named : profile.launches.front();
    taken.grid = profiledShape(run, Assumption::Kind::Grid, launch.shape.grid, measured.grid,
                               measured.blocks);
    taken.block = profiledShape(run, Assumption::Kind::Block, launch.shape.block, measured.block,
                                measured.threadsPerBlock);
    for (const auto& [name, shape] : {std::pair{"grid", taken.grid}, {"block", taken.block}}) {
        if (shape)
            noteFromProfile(notes, fmt::format("the {} is ({}, {}, {}), as in the profile", name,
                                               shape->x, shape->y, shape->z));
    }
}

} // namespace

Profile readProfiledLaunches(const InputFile& file) {
    return readProfile(file, [](std::string_view) { return false; });
}

std::optional<Overrides> settingsFromProfile(const Run& run, const Profile& profile,
                                             Diagnostics& notes) {
    Overrides taken;
    if (run.fromTrace)
        return std::nullopt;
    taken.settings.arch = profiledGpu(run.scenario, profile, notes);
    taken.kernel = profiledKernel(run, profile);
    if (taken.kernel)
        noteFromProfile(notes, fmt::format("the kernel is {}, as in the profile", *taken.kernel));
    else
        takeShape(run, profile, taken, notes);
    const bool any = taken.settings.arch || taken.kernel || taken.grid || taken.block;
    return any ? std::optional(taken) : std::nullopt;
}

Run simulateAsProfiled(Scenario scenario, const InputFile& file,
                       const std::function<Run(const Scenario&)>& simulate) {
    const Profile profile = readProfiledLaunches(file);
    Diagnostics notes;
    Overrides& given = scenario.overrides;
    // The GPU is known without a run, and then most scenarios need only one.
    if (const auto gpu = profiledGpu(scenario, profile, notes))
        given.settings.arch = gpu;
    Run run = simulate(scenario);
    // Once for the kernel, and once for its shape.
    for (int round = 0; round < 2; ++round) {
        const std::optional<Overrides> taken = settingsFromProfile(run, profile, notes);
        if (!taken)
            break;
        given.kernel = taken->kernel ? taken->kernel : given.kernel;
        given.grid = taken->grid ? taken->grid : given.grid;
        given.block = taken->block ? taken->block : given.block;
        run = simulate(scenario);
    }
    for (Diagnostic& note : notes)
        note.file = file.name;
    run.diagnostics.insert(run.diagnostics.begin(), notes.begin(), notes.end());
    return run;
}

} // namespace warpscope
