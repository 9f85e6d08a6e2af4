// The Occupancy view: what each block takes of an SM, which of those runs out, and the waves in
// which the grid passes over all SMs.

#include "model/base/wording.h"
#include "model/explain/time_estimate.h"
#include "views/scenes/context.h"
#include "views/scenes/naming.h"

#include <algorithm>

namespace warpscope::scenes {
namespace {

constexpr double kResourceLabelsWidth = 108;
constexpr double kResourceNotesWidth = 120;
constexpr std::uint64_t kMostWavesDrawn = 12;

/// In the order of Occupancy::Limiter.
struct Resource {
    QString name;
    std::uint64_t perBlock = 0;
    std::uint64_t ofSm = 0;
    QString (*format)(std::uint64_t) = nullptr;
};

QString plainCount(std::uint64_t count) {
    return qtText(formatCount(count));
}

std::array<Resource, 4> resourcesOf(const Machine& machine, const LaunchReport& launch) {
    const Gpu& gpu = *machine.gpu;
    // Unless the split was chosen, the driver makes shared memory as large as is of use.
    const std::uint64_t shared =
        machine.l1Kb ? launch.occupancy.sharedBytes : gpu.sharedKbChoices.back() * 1024U;
    return {{{"Warps", static_cast<std::uint64_t>(launch.shape.warpsPerBlock()),
              static_cast<std::uint64_t>(gpu.maxWarpsPerSm), plainCount},
             {"Blocks", 1, static_cast<std::uint64_t>(gpu.maxBlocksPerSm), plainCount},
             {"Registers", static_cast<std::uint64_t>(registersPerBlock(gpu, launch.shape)),
              static_cast<std::uint64_t>(gpu.registersPerSm), plainCount},
             {"Shared memory", sharedBytesPerBlock(gpu, launch.shape), shared, bytesText}}};
}

struct Waves {
    std::uint64_t blocksEach = 1;
    std::uint64_t count = 1;
    std::uint64_t inLast = 0;

    double lastShare() const {
        return static_cast<double>(inLast) / static_cast<double>(blocksEach);
    }
};

Waves wavesOf(const Gpu& gpu, const LaunchReport& launch) {
    const std::uint64_t each = std::uint64_t{1} * gpu.smCount * launch.occupancy.blocksPerSm;
    const std::uint64_t blocks = std::max<std::uint64_t>(launch.shape.grid.count(), 1);
    return {each, dividedUp(blocks, each), (blocks - 1) % each + 1};
}

class OccupancyPicture {
public:
    explicit OccupancyPicture(const SceneContext& context)
        : context_(context), canvas_(context.canvas), theme_(context.theme),
          gpu_(*context.run().machine.gpu), launch_(launchInView(context.input)),
          resident_(residentBlocksOf(gpu_, launch_.shape, launch_.occupancy)) {}

    void paint(const QRectF& area) const {
        const std::vector<double> heights = distribute(
            {{190, 220, 280}, {kCardGap, kCardGap, kCardGap}, {120, 170, 220, 1}}, area.height());
        paintSm({area.left(), area.top(), area.width(), heights[0]});
        paintWaves({area.left(), area.bottom() - heights[2], area.width(), heights[2]});
    }

private:
    void paintSm(const QRectF& card) const {
        const QRectF inside = context_.titledCard(
            card, "One SM",
            QString("holds %1 of %2")
                .arg(countOf(resident_, "block"), countOf(launch_.shape.block.count(), "thread")));
        const auto resources = resourcesOf(context_.run().machine, launch_);
        const double height = (inside.height() - kLegendHeight + 6) / resources.size();
        for (std::size_t row = 0; row < resources.size(); ++row)
            paintResource(resources[row],
                          row == static_cast<std::size_t>(launch_.occupancy.limiter),
                          {inside.left(), inside.top() + static_cast<double>(row) * height,
                           inside.width(), height - 7});
        std::vector<LegendEntry> legend{{"a block", theme_.accent}};
        if (resident_ < launch_.occupancy.blocksPerSm)
            legend.push_back(
                {"room that the grid leaves empty", theme_.outline, LegendEntry::Mark::Frame});
        legend.push_back({"too little for another", theme_.miss, LegendEntry::Mark::Hatch});
        if (context_.style.legend)
            paintLegend(
                context_,
                {inside.left(), inside.bottom() - kLegendHeight + 6, inside.width(), kLegendHeight},
                legend);
    }

    void paintResource(const Resource& resource, bool isLimit, const QRectF& row) const {
        const bool runsOut = isLimit && resident_ == launch_.occupancy.blocksPerSm;
        const QColor colour = !runsOut                                             ? theme_.text
                              : launch_.occupancy.warpsPerSm == gpu_.maxWarpsPerSm ? theme_.hit
                                                                                   : theme_.miss;
        canvas_.label({row.left(), row.top(), kResourceLabelsWidth - 4, row.height()},
                      resource.name, type::kStrong, colour);
        const QRectF bar = row.adjusted(kResourceLabelsWidth, 0, -kResourceNotesWidth, 0);
        canvas_.fill(bar, theme_.inset, 5);
        if (resource.perBlock == 0) {
            canvas_.label(bar,
                          resource.format == plainCount ? "not known without the compiler" : "none",
                          type::kSmall, theme_.muted, Qt::AlignHCenter);
            return;
        }
        const double width = bar.width() * static_cast<double>(resource.perBlock) /
                             static_cast<double>(resource.ofSm);
        const double gap = width > 5 ? 2 : 0;
        for (int block = 0; block < launch_.occupancy.blocksPerSm; ++block) {
            const QRectF cell(bar.left() + block * width, bar.top(), width - gap, bar.height());
            if (block >= resident_) {
                canvas_.frame(cell, theme_.outline, gap * 2);
                continue;
            }
            canvas_.fill(cell, theme_.accent, gap * 2);
            if (const QString each = resource.format(resource.perBlock);
                widthOf(each, type::kLabel) + 6 < cell.width())
                canvas_.label(cell, each, type::kLabel, theme_.onAccent, Qt::AlignHCenter);
        }
        if (const QRectF rest = bar.adjusted(launch_.occupancy.blocksPerSm * width, 0, 0, 0);
            isLimit && rest.width() > 2)
            canvas_.hatch(rest, theme_.miss);
        const QRectF note(bar.right() + 8, row.center().y() - (runsOut ? 14 : 7),
                          kResourceNotesWidth - 8, 15);
        canvas_.label(note,
                      QString("%1 of %2")
                          .arg(resource.format(resource.perBlock * resident_),
                               resource.format(resource.ofSm)),
                      type::kSmall, theme_.muted, Qt::AlignRight);
        if (runsOut)
            canvas_.label(note.translated(0, 13), "runs out", type::kLabel, colour, Qt::AlignRight);
    }

    /// SMs run from left to right, and each wave is as high as an SM has seats.
    void paintWaves(const QRectF& card) const {
        const Waves waves = wavesOf(gpu_, launch_);
        const QRectF inside = context_.titledCard(
            card, "All " + countOf(gpu_.smCount, "SM"),
            QString("%1 in %2 of up to %3")
                .arg(countOf(launch_.shape.grid.count(), "block"), countOf(waves.count, "wave"),
                     plainCount(waves.blocksEach)));
        const std::uint64_t rows =
            std::min({waves.count, kMostWavesDrawn,
                      static_cast<std::uint64_t>(std::max(2.0, inside.height() / 17))});
        const double height = std::min(70.0, inside.height() / static_cast<double>(rows));
        for (std::uint64_t row = 0; row < rows; ++row) {
            const bool isLast = row + 1 == rows;
            const QRectF line(inside.left(), inside.top() + static_cast<double>(row) * height,
                              inside.width(), height - 3);
            const QRectF bar = line.adjusted(kResourceLabelsWidth, 0, -kResourceNotesWidth, 0);
            const bool standsForMany = row + 2 == rows && waves.count > rows;
            canvas_.label({line.left(), line.top(), kResourceLabelsWidth - 4, line.height()},
                          standsForMany
                              ? plainCount(waves.count - rows + 1) + (row == 0 ? " waves" : " more")
                              : "wave " + plainCount(isLast ? waves.count : row + 1),
                          type::kSmall, theme_.muted);
            paintWave(bar, isLast ? waves.inLast : waves.blocksEach);
            if (isLast)
                canvas_.label({bar.right() + 8, line.top(), kResourceNotesWidth - 8, line.height()},
                              qtText(formatPercent(waves.lastShare())) + " full", type::kLabel,
                              waves.lastShare() < 0.5 && waves.count < 5 ? theme_.miss
                                                                         : theme_.muted,
                              Qt::AlignRight);
        }
    }

    void paintWave(const QRectF& bar, std::uint64_t blocks) const {
        canvas_.fill(bar, theme_.inset);
        const auto sms = static_cast<std::uint64_t>(gpu_.smCount);
        const double width = bar.width() / gpu_.smCount;
        const double perBlock = bar.height() / launch_.occupancy.blocksPerSm;
        CellFiller filler(canvas_);
        for (std::uint64_t sm = 0; sm < std::min(sms, blocks); ++sm) {
            const std::uint64_t held = blocks / sms + (sm < blocks % sms ? 1 : 0);
            const double height = std::max(1.0, static_cast<double>(held) * perBlock);
            filler.fill({bar.left() + static_cast<double>(sm) * width, bar.bottom() - height,
                         width - (width > 2.5 ? 0.8 : 0), height},
                        theme_.accent);
        }
        filler.flush();
        for (int seat = 1; seat < launch_.occupancy.blocksPerSm && perBlock > 3.5; ++seat)
            canvas_.line({bar.left(), bar.bottom() - seat * perBlock},
                         {bar.right(), bar.bottom() - seat * perBlock}, theme_.surface);
    }

    const SceneContext& context_;
    Canvas& canvas_;
    const Theme& theme_;
    const Gpu& gpu_;
    const LaunchReport& launch_;
    int resident_;
};

void paintOccupancy(const SceneContext& context, const QRectF& area) {
    OccupancyPicture(context).paint(area);
}

LaunchWords wordsOnOccupancy(const Run& run, const LaunchReport& launch) {
    const Gpu& gpu = *run.machine.gpu;
    const Occupancy& occupancy = launch.occupancy;
    const int resident = residentBlocksOf(gpu, launch.shape, occupancy);
    const QString share = qtText(formatPercent(1.0 * occupancy.warpsPerSm / gpu.maxWarpsPerSm));
    QString detail = QString("An SM has room for %1, which is %2 of its %3 warps.")
                         .arg(countOf(occupancy.blocksPerSm, "block"),
                              plainCount(occupancy.warpsPerSm), plainCount(gpu.maxWarpsPerSm));
    if (run.complete() && !run.preview)
        detail += QString(" The launch achieves %1, and takes about %2 in %3.")
                      .arg(qtText(formatPercent(launch.time.achievedOccupancy)),
                           qtText(formatSeconds(estimateTime(run.machine, launch).seconds)),
                           countOf(wavesOf(gpu, launch).count, "wave"));
    if (resident < occupancy.blocksPerSm)
        return {
            "The grid is too small to fill the GPU", detail,
            QString("It would take %1.").arg(countOf(wavesOf(gpu, launch).blocksEach, "block"))};
    if (occupancy.warpsPerSm == gpu.maxWarpsPerSm)
        return {"The SMs are full: occupancy is 100%", detail};
    constexpr std::array kSubjects{"The block size limits", "The number of blocks limits",
                                   "Registers limit", "Shared memory limits"};
    constexpr std::array kWays{"A block size that divides the SM's threads", "Larger blocks",
                               "Fewer registers for each thread",
                               "Less shared memory for each block"};
    const auto limiter = static_cast<std::size_t>(occupancy.limiter);
    return {QString("%1 occupancy to %2").arg(kSubjects[limiter], share), detail,
            QString("%1 would raise it, which helps only where warps wait.").arg(kWays[limiter])};
}

} // namespace

const ViewDescriptor kOccupancyView{
    .name = "occupancy",
    .title = "Occupancy",
    .purpose = "How many blocks an SM holds, what runs out, and the waves over all SMs.",
    .subject = ViewSubject::Run,
    .controls = kNoControls,
    .zoom = ZoomRange{},
    .needsCaches = false,
    .isTable = false,
    .squeezesOnPaper = true,
    .paint = paintOccupancy,
    .height = +[](const SceneInput&, const SceneStyle&, double) { return 400.0; },
    .group = ViewGroup::Sm,
    .words = wordsOnOccupancy,
};

} // namespace warpscope::scenes
