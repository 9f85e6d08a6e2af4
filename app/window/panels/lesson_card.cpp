#include "app/window/panels/lesson_card.h"

#include "app/window/controls/parts.h"
#include "app/window/session/session.h"
#include "views/theme/qt_text.h"

namespace warpscope {

LessonCard::LessonCard(Session& session) : session_(session), text_(proseLabel()) {
    text_->setObjectName("Lesson");
    setAccessibleName(tr("Lesson"));
    columnIn(this, {kPanelMargin, 12, kPanelMargin, 10})->addWidget(text_);
    connect(text_, &QLabel::linkActivated, this, [this] {
        noteOpen_ = !noteOpen_;
        present();
    });
    connect(&session.document(), &ScenarioDocument::loaded, this, [this] { noteOpen_ = false; });
    connect(&session, &Session::resultChanged, this, &LessonCard::present);
    connect(&session, &Session::themeChanged, this, &LessonCard::present);
}

void LessonCard::present() {
    const RunPointer& run = session_.shownRun() ? session_.shownRun() : session_.latestRun();
    const Preamble preamble = run ? run->preamble : Preamble{};
    const Theme& theme = session_.theme();
    const auto paragraph = [](const QString& markup, const QColor& colour) {
        return QString("<p style='margin:5px 0 0 0; line-height:112%; color:%1'>%2</p>")
            .arg(colour.name(), markup);
    };
    QString markup;
    if (!preamble.title.empty())
        markup += "<div style='font-size:15px; font-weight:700'>" + escapedText(preamble.title) +
                  "</div>";
    // The note answers the question, so it waits to be asked for.
    const bool asks = !preamble.question.empty();
    if (asks) {
        const QString link = linkMarkup(
            "note", noteOpen_ ? tr("Hide\u00a0the\u00a0note") : tr("Read\u00a0the\u00a0note"),
            theme.accent);
        markup += paragraph(
            escapedText(preamble.question) + " " + (preamble.note.empty() ? "" : link), theme.text);
    }
    if (noteOpen_ || !asks) {
        for (const QString& part : escapedText(preamble.note).split('\n', Qt::SkipEmptyParts))
            markup += paragraph(part, theme.muted);
    }
    text_->setText(markup);
    setVisible(!markup.isEmpty());
}

} // namespace warpscope
