#include "model/simulation/program_run.h"

#include "model/executor/block_executor.h"
#include "model/simulation/collector.h"
#include "model/simulation/launch_limits.h"
#include "model/simulation/sampling/block_sample.h"

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

// Budgets count the executor's steps and not time, so that a result is the same on every machine.
constexpr double kStepsBeforeSampling = 200e6;
constexpr double kStepsForSampledBlocks = 60e6;
/// A launch that the sample shows to be this close to its end is finished after all.
constexpr double kStepsWorthFinishing = 450e6;
/// Starting threads costs more than a launch this small.
constexpr std::uint64_t kStepsBeforeThreads = 500'000;
constexpr std::uint64_t kStepsWithoutAFinishedWarp = 100'000'000;
/// So few reach their limit soon enough by themselves.
constexpr int kBlocksWorthWaitingFor = 2;

/// What the launches of a run share.
struct Stage {
    const ir::Program& program;
    Run& run;
    const RunOptions& options;
    Collector& collector;
    ir::MemoryImage& image;
    double effortLeft = 1;
};

ir::SliceGoal goalOf(const Run& run, const RunOptions& options) {
    if (options.computeResults)
        return ir::SliceGoal::Results;
    return run.outline.ptx.empty() ? ir::SliceGoal::AddressesAndDivisors : ir::SliceGoal::Addresses;
}

class LaunchRun {
public:
    LaunchRun(Stage& stage, std::size_t number, const ir::Code& code)
        : stage_(stage), collector_(stage.collector), number_(number),
          launch_(stage.program.launches[number]), code_(code),
          context_(stage.program, launch_, code, stage.image, contextOptions()) {}

    void run() {
        collector_.beginLaunch(admitLaunch(stage_.run, launch_));
        try {
            simulate();
        } catch (const InputError&) {
            end();
            throw;
        }
        end();
    }

private:
    ir::LaunchContext::Options contextOptions() {
        return {.workers = collector_.workers(),
                .lanesYield =
                    stage_.run.machine.gpu->computeCapability >= ir::kFirstWithIndependentLanes,
                .snippet = stage_.run.outline.snippet,
                .makesUpUnknowns = stage_.options.computeResults,
                .addSite = [this](Site site) { return addSite(std::move(site)); }};
    }

    std::uint32_t addSite(Site site) {
        const std::uint32_t number = collector_.addSite(std::move(site));
        if (number_ + 1 == stage_.program.launches.size() && number + 1 == code_.sites.size())
            collector_.noteLastSite();
        return number;
    }

    std::unique_ptr<BlockSlot> makeSlot(int sm) {
        auto slot = std::make_unique<ir::BlockExecutor>(context_, sm, [this] {
            return nextBlock_ < launch_.grid.count() ? std::optional(nextBlock_++) : std::nullopt;
        });
        slots_.push_back(slot.get());
        return slot;
    }

    std::uint64_t steps() const { return context_.effort().steps + collector_.pipeline().steps(); }

    void simulate() {
        const RunOptions& options = stage_.options;
        const bool ordered = code_.facts.writesGlobalValues;
        bool maySample =
            !options.exact && !options.computeResults && !options.onRequest && !ordered;
        if (!maySample)
            admitInFull(stage_.run, launch_, ordered);
        const double effort =
            options.effort *
            std::max(stage_.effortLeft, 1.0 / static_cast<double>(stage_.program.launches.size()));
        Scheduler scheduler = collector_.makeScheduler([this](int sm) { return makeSlot(sm); });
        while (collector_.runRound(scheduler, !ordered && steps() > kStepsBeforeThreads)) {
            const double budgetUsed =
                static_cast<double>(steps()) / (kStepsBeforeSampling * effort);
            reportProgress(maySample ? 0.7 * budgetUsed : 0);
            // The sample of so small a grid would be all of it.
            maySample &= budgetUsed < 1 || launch_.grid.count() > kFewestBlocksToSample;
            watchForEndlessLoop();
            if (!maySample)
                continue;
            if (budgetUsed >= 0.5 && halfway_.empty())
                halfway_ = collector_.pipeline().tallies();
            if (budgetUsed >= 1 && takeSample(effort))
                break;
            maySample = budgetUsed < 1;
        }
        stage_.effortLeft -= static_cast<double>(steps()) / (kStepsWorthFinishing * options.effort);
    }

    /// Returns whether the launch is too long to finish.
    bool takeSample(double effort) {
        const auto budget = static_cast<std::uint64_t>(kStepsForSampledBlocks * effort);
        apartFromTheLaunch([&] {
            estimate_ = sampleBlocks(context_, stage_.run.machine, collector_.launch().occupancy,
                                     budget, stage_.options.control);
        });
        if (estimate_->steps <= kStepsWorthFinishing * effort)
            estimate_.reset();
        return estimate_.has_value();
    }

    /// Unlike steps(), these include work done lane by lane, which can vary with the threads.
    std::uint64_t residentSteps() const {
        std::uint64_t sum = 0;
        for (const ir::BlockExecutor* slot : slots_)
            sum += slot->isRunning() ? slot->steps() : 0;
        return sum;
    }

    /// With thousands of warps taking turns, one block would take hours to reach its limit.
    void watchForEndlessLoop() {
        if (const std::uint64_t finished = context_.effort().finishedWarps;
            finished != finishedWarps_) {
            finishedWarps_ = finished;
            stepsAtLastFinish_ = residentSteps();
        }
        const std::uint64_t stalled =
            std::max(residentSteps(), stepsAtLastFinish_) - stepsAtLastFinish_;
        if (stalled < kStepsWithoutAFinishedWarp)
            return;
        const auto running = std::ranges::find_if(slots_, &ir::BlockExecutor::isRunning);
        if (running == slots_.end() || (*running)->block() == blockKnownToEnd_)
            return;
        if (code_.facts.writesGlobalValues) {
            // Its blocks may wait for each other, and running one twice would change the values.
            if (stalled > 2 * ir::BlockExecutor::kMaxBlockSteps)
                (*running)->failAsEndless();
            return;
        }
        blockKnownToEnd_ = (*running)->block();
        if (std::ranges::count_if(slots_, &ir::BlockExecutor::isRunning) <= kBlocksWorthWaitingFor)
            return;
        context_.ignoresFindings = true;
        apartFromTheLaunch([&] {
            runBlockAlone(context_, stage_.run.machine, collector_.launch().occupancy,
                          *blockKnownToEnd_, stage_.options.control);
        });
        context_.ignoresFindings = false;
    }

    /// Work that must not count toward the launch's own instructions.
    void apartFromTheLaunch(const std::function<void()>& work) {
        const ir::Effort before = context_.worker(0).effort;
        work();
        context_.worker(0).effort = before;
    }

    void reportProgress(double atLeast) const {
        const double warps =
            static_cast<double>(launch_.grid.count()) * collector_.launch().shape.warpsPerBlock();
        const double done = std::clamp(static_cast<double>(context_.effort().finishedWarps) / warps,
                                       std::min(atLeast, 1.0), 1.0);
        stage_.options.control.progress((static_cast<double>(number_) + done) /
                                        static_cast<double>(stage_.program.launches.size()));
    }

    void end() {
        collector_.endLaunch();
        LaunchReport& report = collector_.launch();
        const ir::Effort effort = context_.effort();
        report.warpInstructions = effort.instructions;
        report.flops = effort.flops;
        report.barriers = effort.barriers;
        sizeArrays();
        if (estimate_)
            applyEstimate(report);
        collector_.sortSites();
        for (ir::Finding& finding : context_.findings()) {
            finding.diagnostic.request = requestOf(finding);
            addDiagnostic(stage_.run.diagnostics, std::move(finding.diagnostic));
        }
    }

    void sizeArrays() {
        for (std::size_t array = 0; array < stage_.program.arrays.size(); ++array) {
            ArrayInfo& info = stage_.run.report.arrays[array];
            const ir::Array::Size size = stage_.program.arrays[array].size;
            if (size == ir::Array::Size::AsReached)
                info.bytes = std::max(info.bytes, context_.reachedBytes(array));
            else if (size == ir::Array::Size::DynamicShared && context_.reachedBytes(array) > 0)
                info.bytes = std::max(info.bytes, context_.windows[array].bytes);
        }
    }

    void applyEstimate(LaunchReport& report) {
        collector_.cutRecording();
        const auto requestsRun =
            static_cast<double>(report.counters().total().demand.requests + estimate_->requestsRun);
        extrapolate(report, halfway_, *estimate_);
        const CacheShape l2 = collector_.pipeline().caches().shapeOf(CacheLevel::L2);
        limitDramReads(report, stage_.run.report.arrays,
                       static_cast<std::uint64_t>(l2.sets) * l2.ways * l2.lineBytes);
        const auto requests = static_cast<double>(report.counters().total().demand.requests);
        report.sampling = {requests > requestsRun ? requestsRun / requests : 1,
                           estimate_->relativeError};
        report.warpInstructions = std::llround(estimate_->instructions);
        report.flops = std::llround(estimate_->flops);
        report.barriers = std::llround(estimate_->barriers);
    }

    std::optional<RequestIndex> requestOf(const ir::Finding& finding) const {
        const Recording* recording = collector_.recording();
        if (recording == nullptr || recording->first() != 0 || !finding.ordinal)
            return std::nullopt;
        std::uint64_t earlier = *finding.ordinal;
        for (RequestIndex index = 0; index < recording->end(); ++index) {
            const RecordedRequest& record = recording->at(index);
            if (record.launch == number_ && record.issuer.block == finding.block &&
                record.issuer.warp == finding.warp && earlier-- == 0)
                return index;
        }
        return std::nullopt;
    }

    static constexpr std::uint64_t kFewestBlocksToSample = 9;

    Stage& stage_;
    Collector& collector_;
    std::size_t number_;
    const ir::Launch& launch_;
    const ir::Code& code_;
    ir::LaunchContext context_;
    std::vector<const ir::BlockExecutor*> slots_;
    std::uint64_t nextBlock_ = 0;
    std::vector<Tally> halfway_;
    std::optional<LaunchEstimate> estimate_;
    std::uint64_t finishedWarps_ = 0;
    std::uint64_t stepsAtLastFinish_ = 0;
    std::optional<std::uint64_t> blockKnownToEnd_;
};

} // namespace

void runProgram(ir::Program program, Run& run, const RunOptions& options) {
    ir::placeArrays(program.arrays);
    for (const ir::Array& array : program.arrays)
        run.report.arrays.push_back(array.info);
    const std::vector<ir::Code> codes = ir::assemble(program, goalOf(run, options));
    ir::MemoryImage image(program.arrays, options.computeResults ? ir::MemoryImage::Ungiven::MadeUp
                                                                 : ir::MemoryImage::Ungiven::Zeros);
    Collector collector(run, options);
    Stage stage{program, run, options, collector, image};
    try {
        for (std::size_t launch = 0; launch < codes.size(); ++launch)
            LaunchRun(stage, launch, codes[launch]).run();
    } catch (const InputError&) {
        collector.finish();
        throw;
    }
    collector.finish();
    if (options.computeResults)
        run.resultDigests = image.digests();
}

} // namespace warpscope
