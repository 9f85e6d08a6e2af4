#include "model/explain/profile_comparison.h"

#include "model/base/ascii.h"
#include "model/base/diagnostic_codes.h"
#include "model/base/paths.h"
#include "model/base/wording.h"
#include "model/explain/profiler_names.h"
#include "model/explain/time_estimate.h"
#include "model/trace/kernel_name.h"
#include "model/trace/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

namespace warpscope {
namespace {

class ProfileComparer {
public:
    ProfileComparer(const Run& run, const InputFile& file)
        : launches_(run.report.launches), machine_(run.machine), name_(file.name),
          inputName_(withoutFolders(run.scenario.name)) {
        std::set<std::string> keys;
        for (const LaunchReport& launch : launches_) {
            for (const auto& [key, value] : simulatedMetrics(machine_, launch))
                keys.insert(key);
        }
        profile_ = readProfile(
            file, [&](std::string_view name) { return keys.contains(metricKey(name)); });
        result_ = {profile_.profiler, {}, profile_.diagnostics};
    }

    ProfileComparison compare() {
        if (profile_.launches.empty())
            throw InputError("the profile has no launch, and no metric that we simulate", {},
                             InputError::Kind::Invalid, name_);
        pairByName();
        if (result_.launches.empty() && !launches_.empty()) {
            if (!profile_.launches.front().kernel.empty())
                remark(
                    Severity::Warning,
                    fmt::format("no kernel here is named {}, so launches are paired in their order",
                                launches_.front().kernel));
            for (std::size_t at = 0; at < std::min(launches_.size(), profile_.launches.size());
                 ++at)
                addPair(at, profile_.launches[at]);
        }
        remarkOnLeftovers();
        remarkOnConflicts();
        return std::move(result_);
    }

private:
    void remark(Severity severity, std::string message,
                std::string_view code = codes::kProfileMismatch) {
        constexpr std::size_t kMaxRemarks = 100;
        if (result_.diagnostics.size() < kMaxRemarks)
            addDiagnostic(
                result_.diagnostics,
                {.severity = severity, .message = std::move(message), .file = name_, .code = code});
    }

    void pairByName() {
        std::map<std::string, std::deque<const MeasuredLaunch*>> byName;
        for (const MeasuredLaunch& measured : profile_.launches)
            byName[bareKernelName(measured.kernel)].push_back(&measured);
        for (std::size_t index = 0; index < launches_.size(); ++index) {
            auto& namesakes = byName[bareKernelName(launches_[index].kernel)];
            if (!namesakes.empty()) {
                addPair(index, *namesakes.front());
                namesakes.pop_front();
            }
        }
    }

    void addPair(std::size_t index, const MeasuredLaunch& measured) {
        checkConditions(launches_[index], measured);
        const SimulatedMetrics ours = simulatedMetrics(machine_, launches_[index]);
        ProfiledLaunch pair{index, measured.kernel.empty() ? launches_[index].kernel
                                                           : readableKernelName(measured.kernel)};
        std::set<std::string> files;
        for (const MeasuredValue& value : measured.values) {
            if (value.line != 0)
                files.insert(value.file);
        }
        for (const MeasuredValue& value : measured.values) {
            if (value.line != 0)
                addLine(pair, value, files.size() == 1);
            else if (const auto simulated = ours.find(metricKey(value.name));
                     simulated != ours.end())
                pair.metrics.push_back({value.name, value.unit, value.value, simulated->second});
        }
        result_.launches.push_back(std::move(pair));
    }

    /// With only one file in the profile, that is the input under whatever name.
    void addLine(ProfiledLaunch& pair, const MeasuredValue& value, bool onlyFile) {
        Counters counters;
        for (const auto& [site, tally] : launches_[pair.launch].sites) {
            const SourcePlace place = site.place();
            const bool inFile = place.file.empty() ? onlyFile || value.file == inputName_
                                                   : value.file == withoutFolders(place.file);
            if (inFile && place.range.line == value.line)
                counters.add(site, tally);
        }
        const SimulatedMetrics ours = sourcePageMetrics(counters);
        if (const auto simulated = ours.find(metricKey(value.name)); simulated != ours.end())
            pair.metrics.push_back({fmt::format("{}{}: {}", onlyFile ? "line " : value.file + ':',
                                                value.line, value.name),
                                    value.unit, value.value, simulated->second});
    }

    void checkGpu(const DeviceFacts& device) {
        const Gpu& gpu = *machine_.gpu;
        const std::shared_ptr<const Gpu> named = gpuNamed(device.name);
        const int capability = device.computeCapability != 0 || !named ? device.computeCapability
                                                                       : named->computeCapability;
        const bool otherArchitecture = capability != 0 && capability != gpu.computeCapability;
        const bool otherBoard =
            device.smCount != 0 ? device.smCount != gpu.smCount
            : named
                ? named->smCount != gpu.smCount
                : capability == 0 &&
                      spellingKey(device.name).find(spellingKey(gpu.name)) == std::string::npos &&
                      !device.name.empty();
        const std::string measured = !device.name.empty() ? device.name
                                     : otherArchitecture
                                         ? fmt::format("sm_{}", capability)
                                         : "a board with " + counted(device.smCount, "SM");
        if (otherArchitecture || otherBoard)
            remark(otherArchitecture || capability == 0 ? Severity::Warning : Severity::Note,
                   fmt::format("measured on {}, but simulated on the {} ({}); choose the same GPU "
                               "to compare them",
                               measured, gpu.name, gpu.arch));
    }

    void checkConditions(const LaunchReport& launch, const MeasuredLaunch& measured) {
        const Gpu& gpu = *machine_.gpu;
        checkGpu(measured.device);
        const std::uint64_t blocks = launch.shape.grid.count();
        const std::uint64_t threads = launch.shape.block.count();
        if (measured.blocks != 0 && measured.threadsPerBlock != 0 &&
            (measured.blocks != blocks || measured.threadsPerBlock != threads))
            remark(Severity::Warning,
                   fmt::format("measured with {} of {}, but simulated with {} of {}",
                               counted(measured.blocks, "block"),
                               counted(measured.threadsPerBlock, "thread"), formatCount(blocks),
                               formatCount(threads)));
        const bool countsTransactions =
            std::ranges::count(measured.values, "gld_transactions", &MeasuredValue::name) > 0;
        if (countsTransactions && gpu.computeCapability / 10 == 6)
            remark(Severity::Note,
                   "on Pascal, nvprof's gld_transactions is no count of sectors, as "
                   "ours is; compare gld_efficiency instead");
        if (launch.sampling)
            remark(Severity::Note,
                   "our figures come from a sample; an exact run covers the whole launch");
    }

    void remarkOnConflicts() {
        const auto exceedsOurs = [](const ProfiledMetric& metric) {
            // A kernel that uses no shared memory still shows a few wavefronts.
            const bool applies =
                metric.simulated > 0 || metric.name.find("conflict") != std::string::npos;
            return applies && metric.measured > metric.simulated &&
                   countsLostTurnsAtBanks(metric.name);
        };
        if (std::ranges::any_of(result_.launches, [&](const ProfiledLaunch& launch) {
                return std::ranges::any_of(launch.metrics, exceedsOurs);
            }))
            remark(
                Severity::Note,
                "the profiler counts more at the banks than we do. Its counter also rises when "
                "a shared access loses its turn to other traffic, such as a fill of L1, which no "
                "padding or swizzle can cure. We count only conflicts between the lanes of one "
                "request, as 'L1 Wavefronts Shared Excessive' on Nsight Compute's source page does",
                codes::kProfileConflicts);
    }

    void remarkOnLeftovers() {
        const std::size_t paired = result_.launches.size();
        if (paired < std::max(launches_.size(), profile_.launches.size()))
            remark(Severity::Note,
                   fmt::format("launches without a partner: {} measured and {} simulated",
                               formatCount(profile_.launches.size() - paired),
                               formatCount(launches_.size() - paired)));
        if (std::ranges::all_of(result_.launches, [](auto& each) { return each.metrics.empty(); }))
            remark(Severity::Warning,
                   "none of these metrics is one that we simulate; profile with "
                   "`ncu --set full --page raw --csv` or `nvprof --metrics all`");
        else if (profile_.otherMetrics > 0)
            remark(Severity::Note, fmt::format("{} with no simulated counterpart left out",
                                               counted(profile_.otherMetrics, "metric")));
    }

    const std::vector<LaunchReport>& launches_;
    Machine machine_;
    std::string name_;
    std::string inputName_;
    Profile profile_;
    ProfileComparison result_;
};

} // namespace

std::optional<double> ProfiledMetric::relativeDifference() const {
    if (measured == 0)
        return simulated == 0 ? std::optional(0.0) : std::nullopt;
    return simulated / measured - 1;
}

ProfileComparison compareWithProfile(const Run& run, const InputFile& file) {
    if (!run.machine.gpu)
        throw InputError("there is no run to compare the profile with");
    return ProfileComparer(run, file).compare();
}

std::string formatMetric(double value, std::string_view unit) {
    if (unit == "%")
        return formatPercent(value / 100);
    if (unit == "second")
        return formatSeconds(value);
    const bool whole =
        value >= 0 && value < 0x1p63 && (value >= 1000 || value == std::floor(value));
    const std::string number =
        whole ? formatCount(std::llround(value)) : fmt::format("{:.4g}", value);
    return unit == "byte" ? number + " B" : number;
}

} // namespace warpscope
