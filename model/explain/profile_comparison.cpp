#include "model/explain/profile_comparison.h"

#include "model/base/ascii.h"
#include "model/base/diagnostic_codes.h"
#include "model/base/wording.h"
#include "model/explain/time_estimate.h"
#include "model/simulation/counts/counter_names.h"
#include "model/trace/csv_reader.h"
#include "model/trace/kernel_name.h"
#include "model/trace/profiler_csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

namespace warpscope {
namespace {

constexpr const char* kDurationMetric = "gpu__time_duration.sum";
constexpr const char* kL1HitRateMetric = "l1tex__t_sector_hit_rate.pct";
constexpr const char* kL2HitRateMetric = "lts__t_sector_hit_rate.pct";

/// The details page's labels, and the names of Nsight Compute on Pascal and of nvprof.
constexpr std::array<std::pair<const char*, const char*>, 16> kMetricAliases{{
    {"Duration", kDurationMetric},
    {"L1/TEX Hit Rate", kL1HitRateMetric},
    {"L1 Hit Rate", kL1HitRateMetric},
    {"L2 Hit Rate", kL2HitRateMetric},
    {"gpu__time_duration", kDurationMetric},
    {"dram__read_sectors", "dram__sectors_read.sum"},
    {"dram__write_sectors", "dram__sectors_write.sum"},
    {"dram__read_bytes", "dram__bytes_read.sum"},
    {"dram__write_bytes", "dram__bytes_write.sum"},
    {"lts__request_total_sectors_hitrate_pct", kL2HitRateMetric},
    {"tex__global_ld_unique_sector_requests", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
    {"tex__m_wr_sectors_global_nonatom", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"},
    {"l2_tex_read_transactions", "lts__t_sectors_srcunit_tex_op_read.sum"},
    {"l2_tex_write_transactions", "lts__t_sectors_srcunit_tex_op_write.sum"},
    {"dram_read_bytes", "dram__bytes_read.sum"},
    {"dram_write_bytes", "dram__bytes_write.sum"},
}};

/// By spellingKey of each name that a profiler may use.
using SimulatedMetrics = std::map<std::string, double>;

/// The machine's GPU has both profilers' names.
SimulatedMetrics simulatedMetrics(const Machine& machine, const LaunchReport& launch) {
    std::map<std::string, double> named = profilerMetrics(machine, {{launch}});
    named[kDurationMetric] = estimateTime(machine, launch).seconds;

    SimulatedMetrics metrics;
    for (const auto& [name, value] : named)
        metrics[spellingKey(name)] = value;
    for (const auto& [alias, name] : kMetricAliases) {
        if (named.contains(name))
            metrics[spellingKey(alias)] = named[name];
    }
    return metrics;
}

class ProfileComparer {
public:
    ProfileComparer(const Run& run, const InputFile& file)
        : launches_(run.report.launches), machine_(run.machine), name_(file.name) {
        Gpu gpu = *machine_.gpu;
        gpu.profilers = Profilers::Both;
        machine_.gpu = std::make_shared<const Gpu>(std::move(gpu));
        std::set<std::string> keys;
        for (const LaunchReport& launch : launches_) {
            for (const auto& [key, value] : simulatedMetrics(machine_, launch))
                keys.insert(key);
        }
        profile_ = readProfile(
            file, [&](std::string_view name) { return keys.contains(spellingKey(name)); });
        result_ = {profile_.profiler, {}, profile_.diagnostics};
    }

    ProfileComparison compare() {
        if (profile_.launches.empty())
            throw InputError("the profile has a header but no launches", {},
                             InputError::Kind::Invalid, name_);
        pairByName();
        if (result_.launches.empty() && !launches_.empty()) {
            remark(Severity::Warning,
                   fmt::format("no kernel here is named {}, so launches are paired in their order",
                               launches_.front().kernel));
            for (std::size_t at = 0; at < std::min(launches_.size(), profile_.launches.size());
                 ++at)
                addPair(at, profile_.launches[at]);
        }
        remarkOnLeftovers();
        return std::move(result_);
    }

private:
    void remark(Severity severity, std::string message) {
        constexpr std::size_t kMaxRemarks = 100;
        if (result_.diagnostics.size() < kMaxRemarks)
            addDiagnostic(result_.diagnostics, {.severity = severity,
                                                .message = std::move(message),
                                                .file = name_,
                                                .code = codes::kProfileMismatch});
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
        ProfiledLaunch pair{index, readableKernelName(measured.kernel)};
        for (const auto& [name, unit, value] : measured.values) {
            if (const auto simulated = ours.find(spellingKey(name)); simulated != ours.end())
                pair.metrics.push_back({name, unit, value, simulated->second});
        }
        result_.launches.push_back(std::move(pair));
    }

    void checkConditions(const LaunchReport& launch, const MeasuredLaunch& measured) {
        const Gpu& gpu = *machine_.gpu;
        const bool otherBoard =
            !measured.device.empty() &&
            spellingKey(measured.device).find(spellingKey(gpu.name)) == std::string::npos;
        if (measured.computeCapability != 0 ? measured.computeCapability != gpu.computeCapability
                                            : otherBoard)
            remark(Severity::Warning,
                   fmt::format("measured on {}, but simulated on the {} ({}); choose the same GPU "
                               "to compare them",
                               measured.computeCapability != 0
                                   ? fmt::format("sm_{}", measured.computeCapability)
                                   : measured.device,
                               gpu.name, gpu.arch));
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
