#include "app/window/panels/explanation_card.h"

#include "app/window/controls/parts.h"
#include "app/window/panels/answer_row.h"
#include "app/window/session/session.h"
#include "model/base/wording.h"
#include "model/course/guess_review.h"
#include "model/explain/certainty.h"
#include "views/scenes/access_rows.h"
#include "views/scenes/naming.h"
#include "views/scenes/scene.h"
#include "views/theme/qt_text.h"

#include <QResizeEvent>

namespace warpscope {
namespace {

constexpr std::size_t kLongestCardError = 240;

QString errorHeadline(const Run& run) {
    const auto error =
        std::find_if(run.diagnostics.begin(), run.diagnostics.end(),
                     [](const Diagnostic& each) { return each.severity == Severity::Error; });
    const QString message = qtText(clipped(error->messageInWindow(), kLongestCardError));
    const bool placed = error->range.line > 0 && error->file.empty();
    return placed ? QString("Line %1: %2").arg(error->range.line).arg(message)
                  : capitalised(message);
}

} // namespace

ExplanationCard::ExplanationCard(Session& session)
    : session_(session), headline_(proseLabel("title")), detail_(proseLabel("muted")),
      reveal_(textButton(tr("Reveal"), "primary")), answers_(new AnswerRow(session.prediction())),
      score_(plainLabel({}, "muted")) {
    setProperty("role", "card");
    setAccessibleName(tr("Explanation"));
    headline_->setObjectName("Headline");
    detail_->setObjectName("Detail");
    QHBoxLayout* row = rowIn(this, {kPanelMargin + 2, 10, kPanelMargin, 10}, kPanelMargin);
    auto* texts = new QVBoxLayout;
    texts->setSpacing(4);
    texts->addWidget(headline_);
    texts->addWidget(answers_);
    texts->addWidget(detail_, 1);
    row->addLayout(texts, 1);
    score_->setObjectName("Score");
    auto* beside = new QVBoxLayout;
    beside->addStretch();
    beside->addWidget(reveal_);
    beside->addWidget(score_, 0, Qt::AlignHCenter);
    beside->addStretch();
    row->addLayout(beside);

    connect(reveal_, &QPushButton::clicked, &session.prediction(), &Prediction::reveal);
    connect(detail_, &QLabel::linkActivated, this, &ExplanationCard::follow);
    for (const auto signal : {&Session::resultChanged, &Session::answerHiddenChanged})
        connect(&session, signal, this, &ExplanationCard::present);
    for (const auto signal :
         {&Workspace::positionChanged, &Workspace::themeChanged, &Workspace::viewChanged})
        connect(&session, signal, this, &ExplanationCard::present);
    connect(&session.document(), &ScenarioDocument::loaded, this, [this] { setMinimumHeight(0); });
    present();
}

void ExplanationCard::paintEvent(QPaintEvent* event) {
    QFrame::paintEvent(event);
    QPainter painter(this);
    Canvas(painter, session_.theme()).fill(QRectF(0, 12, 4, height() - 24), stripe_, 2);
}

void ExplanationCard::resizeEvent(QResizeEvent* event) {
    // It never shrinks by itself, or the picture above would jump from request to request.
    const bool sameWidth = event->size().width() == event->oldSize().width();
    setMinimumHeight(sameWidth ? std::min(height(), window()->height() / 5) : 0);
}

void ExplanationCard::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) {
        setMinimumHeight(0);
        QMetaObject::invokeMethod(this, &ExplanationCard::present, Qt::QueuedConnection);
    }
    QFrame::changeEvent(event);
}

void ExplanationCard::present() {
    const Theme& theme = session_.theme();
    const RunPointer& latest = session_.latestRun();
    const RunPointer& shown = session_.shownRun();
    const Step* step = session_.playback().step();
    const Prediction& prediction = session_.prediction();
    const auto wordsOf = descriptorOf(session_.view()).words;
    // A view of the whole launch cannot show what one request costs.
    const bool asksLessonsQuestion =
        wordsOf && step && shown && prediction.answerHidden() && !shown->preamble.question.empty();
    reveal_->setVisible(step && prediction.answerHidden());
    answers_->setVisible(step && prediction.answerHidden() && latest == shown &&
                         !asksLessonsQuestion);
    score_->setVisible(prediction.enabled() && prediction.answered() > 0);
    score_->setText(
        tr("%1 of %2 right").arg(prediction.answeredRight()).arg(prediction.answered()));
    if (latest && latest->failed() && latest != shown) {
        say(errorHeadline(*latest),
            step ? tr("The picture is of the last text that ran.") : QString(), theme.error);
    } else if (asksLessonsQuestion) {
        say(qtText(shown->preamble.question), tr("Make your prediction. Page Down goes on."),
            theme.accent);
    } else if (wordsOf && shown && !shown->report.launches.empty() && !shown->failed() &&
               !session_.answerHidden() && !prediction.guess()) {
        const LaunchWords words = wordsOf(*shown, launchInView({shown.get(), step}));
        say(words.headline,
            QString("%1 <span style='color:%2'>%3</span>")
                .arg(words.detail.toHtmlEscaped(), theme.text.name(), words.remedy.toHtmlEscaped()),
            theme.accent);
    } else if (step && latest == shown) {
        presentRequest(*shown, *step);
    } else if (latest && !latest->failed() && !latest->complete()) {
        say(tr("None of this text's memory requests could be counted"),
            escapedText(incompleteCaveat(*latest)), theme.warning);
    } else if (shown) {
        say(tr("This text makes no memory request"),
            tr("Type an access such as a[threadIdx.x * 2], or open a lesson."), theme.outline);
    } else {
        say(tr("Running…"), tr("The first requests appear as soon as they are made."),
            theme.outline);
    }
}

void ExplanationCard::presentRequest(const Run& run, const Step& step) {
    const Theme& theme = session_.theme();
    if (session_.answerHidden()) {
        say(qtText(questionFor(run, step)),
            tr("Make your prediction. Page Down reveals the answer without one."), theme.accent);
        return;
    }
    const Explanation explanation = explain(run, step);
    suggestion_ = explanation.setting;
    const QString fix = suggestion_ ? linkMarkup("toggle", qtText(explanation.fix), theme.accent)
                                    : QString("<span style='color:%1'>%2</span>")
                                          .arg(theme.text.name(), escapedText(explanation.fix));
    const QString caveat = QString(" <span style='color:%1'>%2</span>")
                               .arg(theme.warning.name(), escapedText(explanation.caveat));
    const QString detail = escapedText(explanation.detail) + " " + fix + caveat +
                           pointerFrom(run, step, explanation.verdict);
    if (const std::optional<std::uint64_t> guess = session_.prediction().guess()) {
        const GuessReview review = reviewGuess(run, step, *guess);
        say(qtText(review.verdict + ": " + explanation.headline),
            escapedText(review.mistake) + " " + detail, review.right ? theme.hit : theme.miss);
        return;
    }
    say(qtText(explanation.headline), detail,
        explanation.verdict == Verdict::Ideal      ? theme.hit
        : explanation.verdict == Verdict::Wasteful ? theme.warning
                                                   : theme.miss);
}

/// What matters more than this request's cost: its warning, or a worse access elsewhere.
QString ExplanationCard::pointerFrom(const Run& run, const Step& step, Verdict verdict) const {
    const Theme& theme = session_.theme();
    for (const Diagnostic& diagnostic : run.diagnostics) {
        if (diagnostic.severity != Severity::Warning || diagnostic.request != step.index)
            continue;
        // The list of problems has the full text, but presentation mode hides that list.
        const QString warning =
            property("large").toBool()
                ? "<br><b>Warning:</b> " +
                      escapedText(clipped(diagnostic.message, kLongestCardError))
                : " <b>" + tr("This request also shows the warning on the left.") + "</b>";
        return QString("<span style='color:%1'>%2</span>").arg(theme.warning.name(), warning);
    }
    // Pointing to the worst access would give away the answer of a lesson or of Predict.
    if (verdict != Verdict::Ideal || session_.prediction().enabled() ||
        !run.preamble.question.empty())
        return {};
    const auto worst = scenes::worstAccessOf(run);
    if (!worst || worst->site == scenes::siteRefOf(step.record))
        return {};
    return " " + linkMarkup("worst",
                            tr("Go to the worst access, at %1 its ideal.")
                                .arg(qtText(formatFactor(worst->report->tally.cost()))),
                            theme.accent);
}

void ExplanationCard::follow(const QString& link) {
    if (const auto suggestion = suggestion_; suggestion && link == "toggle") {
        session_.toggle(suggestion->first, suggestion->second);
    } else if (const auto worst = scenes::worstAccessOf(*session_.shownRun())) {
        session_.goToNextOf({worst->site});
    }
}

void ExplanationCard::say(const QString& headline, const QString& markup, const QColor& stripe) {
    headline_->setText(headline.toHtmlEscaped());
    detail_->setText("<p style='line-height:115%'>" + markup + "</p>");
    stripe_ = stripe;
    update();
}

} // namespace warpscope
