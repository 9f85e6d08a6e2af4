#include "views/export/sheet.h"

#include "views/export/sheet_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpscope {
namespace {

constexpr QSizeF kSlidePage{1280, 720};
constexpr double kColumnPageWidth = 3.4 * 96;
constexpr double kColumnSheetWidth = 540;
/// The width of a column in sheet units that makes a paper figure's smallest type 7 points.
constexpr double kPaperColumnSheetWidth = 3.4 * 72 * Theme::kSmallestPaperPixels / 7.05;
constexpr double kWidestSheet = 8000;
constexpr double kSideColumnWidth = 272;
constexpr double kSheetGap = 10;

/// A diagram is sharp on a dense screen or at 300 dots an inch, and an animation stays small.
double usualScale(const ExportOptions& options) {
    const bool diagram = !isSequence(options.format);
    switch (options.preset) {
    case SizePreset::Content:
        return diagram ? 2 : 1;
    case SizePreset::Slide:
        return diagram ? 1.5 : 1;
    case SizePreset::Column:
        return diagram ? 300.0 / 96 : 2;
    case SizePreset::Custom:
        break;
    }
    return 1;
}

/// Hands out rectangles from the top down, with a gap after each that is not empty.
struct SheetColumn {
    double left = 0;
    double width = 0;
    double top = 0;

    QRectF take(double height) {
        const QRectF rect(left, top, width, std::ceil(height));
        top += height > 0 ? rect.height() + kSheetGap : 0;
        return rect;
    }
};

DrawingNotes whileUnderWay(DrawingNotes notes) {
    for (StatedCounter& counter : notes.counters) {
        if (counter.ofTheWay)
            counter = {counter.name(), "…"};
    }
    return notes;
}

} // namespace

DrawingStyle styleFor(const ExportOptions& options) {
    return {&Theme::of(options.theme, options.paper), options.legend, options.sourceLine,
            options.hideAnswer};
}

Sheet::Sheet(Drawing& drawing, const ExportOptions& options)
    : drawing_(drawing), options_(options), style_(styleFor(options)) {
    checkExportOptions(options);
    if (options.paper && options.preset == SizePreset::Content)
        options_.preset = SizePreset::Column;
    chooseBeats();
    chooseSize();
    choosePixels();
}

void Sheet::chooseBeats() {
    const std::vector<Beat> all = drawing_.beats();
    const bool sequence = isSequence(options_.format);
    const bool everyStage = sequence && options_.everyStage && !options_.hideAnswer;
    for (std::size_t index = 0; index < all.size(); ++index) {
        const bool lastOfStep = endsStep(all, index);
        if (everyStage || lastOfStep) {
            beats_.push_back(everyStage ? all[index] : Beat{.step = all[index].step});
            drawingBeats_.push_back(index);
        }
        if (lastOfStep)
            notes_.push_back(drawing_.notes(all[index].step));
        if (lastOfStep && options_.hideAnswer)
            notes_.back().givens = drawing_.givens(all[index].step);
        if (lastOfStep && !sequence)
            break;
    }
    for (DrawingNotes& notes : notes_) {
        if (!options_.sourceLine)
            notes.access.clear();
    }
    namesBeats_ = options_.caption && beats_.size() > notes_.size();
}

void Sheet::chooseSize() {
    QSizeF page(drawing_.preferredWidth(), 0);
    if (options_.preset == SizePreset::Slide)
        page = kSlidePage;
    else if (options_.preset == SizePreset::Column)
        page.setWidth(kColumnPageWidth);
    else if (options_.preset == SizePreset::Custom)
        page = options_.size;

    const double width =
        options_.paper
            ? std::floor(kPaperColumnSheetWidth * std::max(1.0, page.width() / kColumnPageWidth))
            : std::max(kColumnSheetWidth, std::min(page.width(), drawing_.preferredWidth()));
    if (page.height() > 0) {
        layout_ = fitted(width, page.height() / page.width());
    } else {
        layout_ = arranged(width, 0, false, allSteps());
        page.setHeight(layout_.size.height() * page.width() / width);
    }
    pageSize_ = page;
}

void Sheet::choosePixels() {
    const QSizeF pixels = pageSize_ * options_.scale.value_or(usualScale(options_));
    pixelSize_ = pixels.toSize().expandedTo({1, 1});
    if (isVideo(options_.format)) // Their colour is stored for pairs of pixels.
        pixelSize_ += QSize(pixelSize_.width() % 2, pixelSize_.height() % 2);

    const std::int64_t limit = isSequence(options_.format) ? kMaxFramePixels : kMaxDiagramPixels;
    const bool tooLarge = pixels.width() * pixels.height() > static_cast<double>(limit) ||
                          std::max(pixels.width(), pixels.height()) > kMaxExportSide;
    if (tooLarge && isRaster(options_.format))
        throw ExportError(fmt::format("{:.0f} by {:.0f} pixels is past the limit of {} on a side "
                                      "and {} megapixels: choose a smaller size or scale",
                                      pixels.width(), pixels.height(), kMaxExportSide,
                                      limit / 1'000'000));
}

/// Widens the sheet, which makes its type smaller on the page, until it fits the page's shape.
Sheet::Layout Sheet::fitted(double leastWidth, double aspect) const {
    std::vector<double> heights;
    for (const std::size_t step : allSteps())
        heights.push_back(drawing_.heightFor(leastWidth, step, style_));
    const auto tallest = static_cast<std::size_t>(std::max_element(heights.begin(), heights.end()) -
                                                  heights.begin());

    for (double width = leastWidth; width < kWidestSheet; width = std::ceil(width * 1.02)) {
        const double height = width * aspect;
        for (const bool beside : {false, true}) {
            if (beside && width - kSideColumnWidth < 0.8 * drawing_.preferredWidth())
                continue;
            if (arranged(width, height, beside, {tallest}).size.height() > height + 0.01)
                continue;
            const Layout layout = arranged(width, height, beside, allSteps());
            if (layout.size.height() <= height + 0.01)
                return layout;
        }
    }
    throw ExportError("the figure cannot be read in so flat a shape: choose a greater height");
}

Sheet::Layout Sheet::arranged(double width, double leastHeight, bool wordsBeside,
                              const std::vector<std::size_t>& steps) const {
    const double margin = options_.transparent || options_.paper ? 1
                          : width <= kColumnSheetWidth           ? 6
                                                                 : 16;
    const double inner = width - 2 * margin;
    const double pictureWidth = wordsBeside ? inner - kSideColumnWidth - kSheetGap : inner;
    const QRectF words(0, 0, wordsBeside ? kSideColumnWidth : inner, 0);
    const auto most = [&](bool wanted, const auto& heightOf) {
        double height = 0;
        for (const std::size_t step : steps)
            height = wanted ? std::max(height, heightOf(step)) : 0;
        return height;
    };

    const double heading = most(true, [&](std::size_t step) {
        return SheetText(*style_.theme).heading({0, 0, inner, 0}, notes_[step]);
    });
    const double givens = most(options_.hideAnswer, [&](std::size_t step) {
        return SheetText(*style_.theme).givens({0, 0, inner, 0}, notes_[step]);
    });
    const double natural = most(
        true, [&](std::size_t step) { return drawing_.heightFor(pictureWidth, step, style_); });
    const double squeezed = most(leastHeight > 0, [&](std::size_t step) {
        return drawing_.leastHeightFor(pictureWidth, step, style_);
    });
    const double caption = most(options_.caption, [&](std::size_t step) {
        return SheetText(*style_.theme).caption(words, notes_[step], options_.hideAnswer);
    });
    const double counters = most(options_.counters, [&](std::size_t step) {
        return SheetText(*style_.theme).counters(words, notes_[step], options_.hideAnswer);
    });
    const double beatHeight = namesBeats_ ? kBeatLineHeight : 0;

    Layout layout;
    SheetColumn main{margin, inner, std::min(margin, 12.0)};
    layout.heading = main.take(heading);
    layout.givens = main.take(givens);
    main.width = pictureWidth;
    SheetColumn side{width - margin - words.width(), words.width(), main.top};
    SheetColumn below;
    for (const double height : {beatHeight, caption, counters})
        below.take(wordsBeside ? 0 : height);
    const double room = std::floor(leastHeight - margin - main.top - below.top);
    layout.picture =
        main.take(leastHeight > 0 ? std::max(squeezed, std::min(room, natural)) : natural);
    if (!wordsBeside) {
        side.top = main.top;
        layout.beat = side.take(beatHeight);
    }
    layout.caption = side.take(caption);
    layout.counters = side.take(counters);
    if (wordsBeside)
        layout.beat = side.take(beatHeight).translated(0, 4);

    const double needed = std::max(main.top, side.top) - kSheetGap + margin;
    layout.size = {width, std::max(needed, leastHeight)};
    const double spare = (layout.size.height() - needed) / 2;
    for (QRectF* part : {&layout.heading, &layout.givens, &layout.picture, &layout.beat,
                         &layout.caption, &layout.counters})
        part->translate(0, std::floor(spare));
    return layout;
}

std::vector<std::size_t> Sheet::allSteps() const {
    std::vector<std::size_t> steps(notes_.size());
    std::iota(steps.begin(), steps.end(), 0);
    return steps;
}

QString Sheet::title() const {
    const DrawingNotes& first = notes();
    if (!first.title.isEmpty())
        return first.title;
    const QString& words = options_.hideAnswer ? first.question : first.headline;
    return words.isEmpty() || notes_.size() > 1 ? first.settings : words;
}

std::optional<EmbeddedScenario> Sheet::scenario() const {
    return options_.scenario && !options_.hideAnswer ? drawing_.scenario() : std::nullopt;
}

void Sheet::paint(QPainter& painter, BeatTime time) const {
    painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
    if (!options_.transparent)
        painter.fillRect(QRectF({}, size()), style_.theme->background);
    painter.save();
    drawing_.paint(painter, layout_.picture,
                   {drawingBeats_[time.beat], beats_[time.beat].moves ? time.phase : 1}, style_);
    painter.restore();
    paintWords(painter, time.beat);
}

void Sheet::paintWords(QPainter& painter, std::size_t beat) const {
    const std::size_t step = beats_[beat].step;
    Canvas canvas(painter, *style_.theme);
    const SheetText text(canvas);
    text.heading(layout_.heading, notes_[step]);
    if (options_.hideAnswer)
        text.givens(layout_.givens, notes_[step]);
    if (options_.caption)
        text.caption(layout_.caption, notes_[step], options_.hideAnswer);
    if (options_.counters)
        text.counters(layout_.counters,
                      endsStep(beats_, beat) ? notes_[step] : whileUnderWay(notes_[step]),
                      options_.hideAnswer);
    if (namesBeats_) {
        const auto [first, end] = std::equal_range(
            beats_.begin(), beats_.end(), beats_[beat],
            [](const Beat& left, const Beat& right) { return left.step < right.step; });
        paintBeatLine(canvas, layout_.beat, beats_[beat], beat - (first - beats_.begin()),
                      end - first);
    }
}

QImage Sheet::image(BeatTime time, QSize pixels) const {
    // With an alpha channel, text is smoothed in grey and never in a monitor's coloured subpixels.
    QImage image(pixels, QImage::Format_ARGB32_Premultiplied);
    if (image.isNull())
        throw ExportError("there is not enough memory for a picture of this size");
    image.fill(options_.transparent ? QColor(Qt::transparent) : style_.theme->background);
    QPainter painter(&image);
    const double scale = pixels.width() / size().width();
    painter.scale(scale, scale);
    paint(painter, time);
    painter.end();

    const int dotsPerMeter = qRound(pixels.width() / pageSize_.width() * 96 / 0.0254);
    image.setDotsPerMeterX(dotsPerMeter);
    image.setDotsPerMeterY(dotsPerMeter);
    return image;
}

} // namespace warpscope
