#include "views/scenes/journey/layout.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpscope::scenes::journey {
namespace {

constexpr double kNarrowWidth = 640;
constexpr double kColumnWidth = 590; ///< Below it, even the subtitles give way to the lanes.
constexpr double kLabelGap = 8;
constexpr std::size_t kMostL2Rows = 8;
constexpr double kL2ColumnMarkHeight = 7;

/// From top to bottom.
enum Strip {
    SourceStrip,
    LanesStrip,
    UnderLanes,
    FirstGap,
    FanStrip,
    HeaderStrip,
    RowsStrip,
    L1VictimsStrip,
    UnderRows,
    SecondGap,
    OverLower,
    LowerStrip,
    NoteStrip,
    L2VictimsStrip,
    UnderLower,
    ThirdGap,
    DramStrip,
    FooterStrip,
    StripCount
};

Flex rowsFlex(std::size_t count) {
    const auto rows = static_cast<double>(std::max<std::size_t>(1, count));
    return {std::min(19 * rows, 100 + rows / 2), std::min({30 * rows, 200 + 7 * rows, 560.0}),
            std::min(40 * rows, 280 + 14 * rows)};
}

Flex lowerFlex(const Model& model, bool l2InColumns) {
    if (const auto rows = static_cast<double>(model.layoutRows.size()); rows > 0)
        return {std::min(16 * rows, 44.0), std::min(24 * rows, 70 + 2 * rows),
                std::min(32 * rows, 110 + 5 * rows)};
    if (model.l2Lines.empty())
        return {22, 24, 28};
    return l2InColumns ? Flex{38, 60, 84} : rowsFlex(model.l2Lines.size());
}

std::vector<Flex> stripsOf(const Model& model, const Step& step, const SceneStyle& style,
                           bool l2InColumns) {
    const Traffic& traffic = step.outcome.tally.traffic;
    const Flex gap{10, 16, 22, 0.3};
    const Flex victims{20, 24, 26};
    std::vector<Flex> strips(StripCount);
    strips[SourceStrip] = style.sourceLine ? Flex{27, 33, 38} : Flex{14, 14, 16};
    strips[LanesStrip] = {20, 28, 34};
    strips[UnderLanes] = {8, 13, 16};
    strips[FirstGap] = {6, 10, 14};
    strips[FanStrip] = {14, 46, 72, 2};
    strips[HeaderStrip] = {16, 23, 26};
    strips[RowsStrip] = rowsFlex(model.rows.size());
    strips[L1VictimsStrip] = model.l1Victims.empty() ? Flex{} : victims;
    strips[UnderRows] = {9, 14, 20, 1};
    strips[SecondGap] = gap;
    strips[FooterStrip] = style.legend ? Flex{kLegendHeight, 26, 28} : Flex{};
    if (step.outcome.path != Path::Uncached) {
        strips[OverLower] = {10, 16, 22, 0.5};
        strips[LowerStrip] = lowerFlex(model, l2InColumns);
        strips[NoteStrip] =
            model.l2Lines.empty() && model.layoutRows.empty() ? Flex{} : Flex{0, 22, 26};
        strips[L2VictimsStrip] = model.l2Victims.empty() ? Flex{} : victims;
        strips[UnderLower] = {8, 10, 16, 0.5};
        strips[ThirdGap] = step.request.space == Space::Shared ? Flex{} : gap;
    }
    if (step.request.space != Space::Shared) {
        strips[DramStrip] = traffic.dramReadSectors + traffic.dramWriteSectors > 0
                                ? Flex{50, 66, 78, 0.5}
                                : Flex{44, 50, 60, 0.5};
    }
    return strips;
}

double sumOf(const std::vector<Flex>& strips, double Flex::*length) {
    return std::accumulate(strips.begin(), strips.end(), 0.0,
                           [length](double sum, const Flex& strip) { return sum + strip.*length; });
}

double widestLabel(const Model& model) {
    double width = widthOf(model.l2Lines.size() > 1 ? "sector" : model.columnsName, type::kSmall);
    for (const auto* rows : {&model.rows, &model.layoutRows}) {
        for (const Row& row : *rows)
            width = std::max(width,
                             widthOf(row.label, row.labelMatters ? type::kSmall : type::kAddress));
    }
    return width;
}

} // namespace

double RowStack::radius() const {
    return pitch() >= 14 ? 4 : pitch() >= 8 ? 2 : 0;
}

QRectF RowStack::row(int index) const {
    const double gap = pitch() >= 24    ? 5
                       : pitch() >= 14  ? 3
                       : pitch() >= 5.5 ? 2
                       : pitch() >= 3   ? 1
                                        : 0;
    return {rect.left(), rect.top() + index * pitch() + gap / 2, rect.width(), pitch() - gap};
}

QRectF RowStack::word(int index, const Word& word) const {
    const QRectF line = row(index);
    double height = line.height() - (line.height() >= 20 ? 5 : line.height() >= 15 ? 3 : 0);
    if (wordsMayOverhang)
        height = std::max(height, std::min(14.0, 2 * pitch()));
    const double width = (word.to - word.from) * line.width();
    const double margin = std::min(width / 8, width > 16 ? 1.0 : 0.5);
    return {line.left() + word.from * line.width() + margin, line.center().y() - height / 2,
            width - 2 * margin, height};
}

QRectF Layout::lane(int lane) const {
    const double pitch = lanes.width() / kWarpLanes;
    const double margin = pitch > 16 ? 1 : 0.5;
    return {lanes.left() + lane * pitch + margin, lanes.top(), pitch - 2 * margin, lanes.height()};
}

QRectF Layout::l2Line(int index) const {
    if (!l2InColumns)
        return lower.row(index);
    const double pitch = lower.rect.width() / std::max<int>(lower.count, kMostL2Rows);
    const double margin = pitch > 24 ? 2 : pitch > 6 ? 1 : 0.25;
    return {lower.rect.left() + index * pitch + margin, lower.rect.top(), pitch - 2 * margin,
            lower.rect.height() - kL2ColumnMarkHeight};
}

QRectF Layout::l2Sector(int index, int sector) const {
    const QRectF line = l2Line(index);
    if (l2InColumns) {
        const double pitch = line.height() / kSectorsPerLine;
        return {line.left(), line.top() + sector * pitch, line.width(), pitch - 1};
    }
    const double pitch = line.width() / kSectorsPerLine;
    return {line.left() + sector * pitch + 1, line.top(), pitch - 2, line.height()};
}

QRectF Layout::dramBar() const {
    const double height = std::clamp(dramCard.height() - 38, 16.0, 28.0);
    return {lanes.left(), dramCard.center().y() - (height + 15) / 2 + 1, lanes.width(), height};
}

QRectF Layout::labelBeside(const QRectF& row) const {
    return {lanes.left() - kLabelGap - labelsWidth, row.top(), labelsWidth, row.height()};
}

QRectF Layout::fateBeside(const QRectF& row) const {
    return {fatesLeft, row.top(), fatesWidth, row.height()};
}

Layout layOut(const Model& model, const Step& step, const SceneStyle& style, const QRectF& area,
              double pixel) {
    Layout layout;
    layout.narrow = area.width() < kNarrowWidth;
    layout.labelsWidth = widestLabel(model);
    layout.fatesWidth = layout.narrow ? 50 : 58;
    layout.fatesLeft = area.right() - (layout.narrow ? 8 : 12) - layout.fatesWidth;
    // Most labels are short, so the columns stay put from one request to the next.
    const double left =
        area.left() + kCardPadding + kLabelGap +
        (layout.narrow
             ? std::max(72.0, (area.width() < kColumnWidth ? 36 : 52) + layout.labelsWidth)
             : 72 + std::max(40.0, layout.labelsWidth));
    const double width = layout.fatesLeft - (layout.narrow ? 6 : 10) - left;

    layout.l2InColumns =
        model.l2Lines.size() > kMostL2Rows ||
        (model.l2Lines.size() > 2 &&
         sumOf(stripsOf(model, step, style, false), &Flex::least) > area.height()) ||
        (model.l2Lines.size() > 4 && area.height() < 0.8 * preferredHeight(model, step, style));
    std::vector<Flex> strips = stripsOf(model, step, style, layout.l2InColumns);
    std::vector<double> heights = distribute(strips, area.height());
    if (heights[NoteStrip] < 17) {
        strips[NoteStrip] = {};
        heights = distribute(strips, area.height());
    }
    // Thin rows of uneven heights shimmer, so each gets the same number of pixels.
    for (const auto& [strip, rows] : {std::pair(RowsStrip, model.rows.size()),
                                      std::pair(LowerStrip, model.layoutRows.size())}) {
        const double pixels = rows > kMostL2Rows ? heights[strip] / rows / pixel : 0;
        if (pixels < 2)
            continue;
        const double room = area.height() - sumOf(strips, &Flex::least) + strips[strip].least;
        const double more = std::ceil(pixels - 0.25) * pixel * rows;
        const double even =
            strip == RowsStrip && more <= room ? more : std::floor(pixels) * pixel * rows;
        strips[strip] = {even, even, even};
        heights = distribute(strips, area.height());
    }
    std::vector<double> tops(StripCount + 1, area.top());
    for (int strip = 0; strip < StripCount; ++strip)
        tops[strip + 1] = tops[strip] + heights[strip];
    const auto columns = [&](Strip strip) {
        return QRectF(left, tops[strip], width, heights[strip]);
    };
    const auto card = [&](Strip first, Strip last) {
        return QRectF(area.left(), tops[first], area.width(), tops[last + 1] - tops[first]);
    };

    layout.warpCard = card(SourceStrip, UnderLanes);
    layout.sourceLine = columns(SourceStrip).adjusted(0, 4, 0, 0);
    layout.lanes = columns(LanesStrip);
    layout.firstCard = card(FanStrip, UnderRows);
    layout.header = columns(HeaderStrip).adjusted(0, 0, 0, -3);
    layout.rows = {columns(RowsStrip), static_cast<int>(model.rows.size()),
                   wordsStandApart(model.rows)};
    layout.l1Victims = columns(L1VictimsStrip);
    layout.secondCard = card(OverLower, UnderLower);
    layout.lower = {columns(LowerStrip),
                    static_cast<int>(model.l2Lines.size() + model.layoutRows.size()),
                    wordsStandApart(model.layoutRows)};
    layout.l2Note = columns(NoteStrip);
    layout.l2Victims = columns(L2VictimsStrip);
    layout.dramCard = card(DramStrip, DramStrip);
    layout.footer = card(FooterStrip, FooterStrip).adjusted(4, 4, -4, 0);
    return layout;
}

double preferredHeight(const Model& model, const Step& step, const SceneStyle& style) {
    return sumOf(stripsOf(model, step, style, model.l2Lines.size() > kMostL2Rows),
                 &Flex::preferred);
}

} // namespace warpscope::scenes::journey
