#include "app/window/export/export_preview.h"

#include "app/window/controls/look.h"
#include "app/window/controls/parts.h"
#include "model/base/wording.h"
#include "views/theme/qt_text.h"

#include <QPlainTextEdit>
#include <QSlider>
#include <QStackedLayout>

namespace warpscope {
namespace {

constexpr qsizetype kLongestTextPreview = 40'000;

QBrush chequerboardUnder(const Theme& theme) {
    QImage tile(16, 16, QImage::Format_RGB32);
    tile.fill(theme.surface);
    QPainter painter(&tile);
    painter.fillRect(0, 0, 8, 8, theme.border);
    painter.fillRect(8, 8, 8, 8, theme.border);
    painter.end();
    return {tile};
}

FramePlan pagesOf(const Sheet& sheet) {
    FramePlan plan{.framesPerSecond = 1};
    for (std::size_t beat = 0; beat < sheet.beats().size(); ++beat)
        plan.frames.push_back({{beat, 1}});
    return plan;
}

bool isPaged(const ExportOptions& options) {
    return !isSequence(options.format) || options.format == ExportFormat::PdfPages;
}

} // namespace

class ExportPreview::Stage : public QWidget {
public:
    void present(const Sheet* sheet, BeatTime time) {
        sheet_ = sheet;
        time_ = time;
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override {
        if (sheet_ == nullptr)
            return;
        QRect page(
            {}, sheet_->size().scaled(size().shrunkBy({2, 2, 2, 2}), Qt::KeepAspectRatio).toSize());
        if (page.isEmpty())
            return;
        page.moveCenter(rect().center());
        const Theme& theme = Theme::of(sheet_->options().theme);
        QPainter painter(this);
        if (sheet_->options().transparent)
            painter.fillRect(page, chequerboardUnder(theme));
        painter.drawImage(page, sheet_->image(time_, page.size() * devicePixelRatioF()));
        painter.setPen(theme.outline);
        painter.drawRect(page.adjusted(-1, -1, 0, 0));
    }

private:
    const Sheet* sheet_ = nullptr;
    BeatTime time_;
};

ExportPreview::ExportPreview()
    : stage_(new Stage), text_(new QPlainTextEdit), problem_(plainLabel({}, "muted")),
      pages_(new QStackedLayout), transport_(new QWidget),
      play_(iconButton("play", "Play preview")), position_(new QSlider(Qt::Horizontal)) {
    nameWidget(*stage_, "Preview");
    nameWidget(*text_, "Preview of the data");
    nameWidget(*problem_, "Why there is no preview");
    nameWidget(*position_, "Position in the preview");
    text_->setReadOnly(true);
    text_->setFont(monoFont(12));
    text_->setLineWrapMode(QPlainTextEdit::NoWrap);
    problem_->setAlignment(Qt::AlignCenter);
    problem_->setWordWrap(true);
    problem_->setMargin(48);
    for (QWidget* page : std::initializer_list<QWidget*>{stage_, text_, problem_})
        pages_->addWidget(page);

    QHBoxLayout* row = rowIn(transport_);
    row->addWidget(play_);
    row->addWidget(position_);
    QVBoxLayout* column = columnIn(this, {}, kControlGap);
    column->addLayout(pages_, 1);
    column->addWidget(transport_);

    connect(play_, &QToolButton::clicked, this, [this] { setPlaying(!clock_.isActive()); });
    connect(position_, &QSlider::valueChanged, this, &ExportPreview::showFrame);
    connect(position_, &QSlider::actionTriggered, this, &ExportPreview::pause);
    connect(&clock_, &QTimer::timeout, this,
            [this] { position_->setValue((position_->value() + 1) % (position_->maximum() + 1)); });
}

QString ExportPreview::showDrawing(std::unique_ptr<Drawing> drawing, const ExportOptions& options) {
    const bool wasPaused = plan_.frames.size() > 1 && !clock_.isActive();
    clear();
    drawing_ = std::move(drawing);
    sheet_ = std::make_unique<Sheet>(*drawing_, options);
    plan_ = isPaged(options) ? pagesOf(*sheet_) : planFrames(sheet_->beats(), options);
    position_->setRange(0, static_cast<int>(plan_.frames.size()) - 1);
    showFrame(position_->value());
    pages_->setCurrentWidget(stage_);
    transport_->setVisible(plan_.frames.size() > 1);
    setPlaying(plan_.frames.size() > 1 && !isPaged(options) && !wasPaused);
    return summary();
}

void ExportPreview::showText(const QString& text) {
    clear();
    text_->setPlainText(text.size() > kLongestTextPreview ? text.left(kLongestTextPreview) + "…"
                                                          : text);
    pages_->setCurrentWidget(text_);
}

void ExportPreview::showProblem(const QString& message) {
    clear();
    problem_->setText(message);
    pages_->setCurrentWidget(problem_);
}

void ExportPreview::pause() {
    setPlaying(false);
}

void ExportPreview::clear() {
    pause();
    stage_->present(nullptr, {});
    transport_->hide();
    plan_ = {};
    sheet_.reset();
    drawing_.reset();
}

void ExportPreview::setPlaying(bool playing) {
    if (playing)
        clock_.start();
    else
        clock_.stop();
    play_->setIcon(themedIcon(playing ? "pause" : "play"));
}

void ExportPreview::showFrame(int frame) {
    if (plan_.frames.empty())
        return;
    const PlannedFrame& planned = plan_.frames[frame];
    stage_->present(sheet_.get(), planned.time);
    clock_.setInterval(1000 * planned.repeats / plan_.framesPerSecond);
}

QString ExportPreview::summary() const {
    const ExportOptions& options = sheet_->options();
    if (options.format == ExportFormat::Html)
        return "One file that plays, steps and scrubs in a browser, offline";
    const QSizeF inches = sheet_->pageSize() / 96;
    QString text = isRaster(options.format) ? QString("%1 × %2 pixels")
                                                  .arg(sheet_->pixelSize().width())
                                                  .arg(sheet_->pixelSize().height())
                                            : QString("%1 × %2 inches, as text and shapes")
                                                  .arg(inches.width(), 0, 'f', 1)
                                                  .arg(inches.height(), 0, 'f', 1);
    if (options.format == ExportFormat::PdfPages)
        text += " · " + qtText(counted(plan_.frames.size(), "page"));
    else if (isSequence(options.format))
        text += QString(" · %1 s · %2")
                    .arg(plan_.seconds(), 0, 'f', 1)
                    .arg(qtText(counted(plan_.frameCount(), "frame")));
    return text;
}

} // namespace warpscope
