#include "app/window/panels/problem_list.h"

#include "app/window/controls/parts.h"
#include "app/window/host/host.h"
#include "app/window/session/session.h"
#include "model/base/diagnostic_codes.h"
#include "model/base/wording.h"
#include "model/explain/certainty.h"
#include "model/explain/missing_tool.h"
#include "views/theme/qt_text.h"

#include <algorithm>
#include <numeric>

namespace warpscope {
namespace {

constexpr std::size_t kMostProblemsListed = 50;
constexpr std::size_t kLongestProblem = 1000;

enum class Urgency { Note, Warning, QualifiesTheAnswer, Error };

Urgency urgencyOf(const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::Error     ? Urgency::Error
           : qualifiesTheAnswer(diagnostic)           ? Urgency::QualifiesTheAnswer
           : diagnostic.severity == Severity::Warning ? Urgency::Warning
                                                      : Urgency::Note;
}

QString problemMarkup(const Diagnostic& diagnostic, std::size_t index, const Theme& theme) {
    const bool note = diagnostic.severity == Severity::Note;
    const QColor colour = note                                     ? theme.muted
                          : diagnostic.severity == Severity::Error ? theme.error
                                                                   : theme.warning;
    QString place = capitalised(nameOf(diagnostic.severity));
    if (!diagnostic.file.empty())
        place += " in " + qtText(diagnostic.file);
    if (diagnostic.range.line > 0)
        place += QString(", line %1").arg(diagnostic.range.line);
    QString markup = QString("<p style='margin:0 0 6px 0; color:%1'><b>%2</b> &nbsp;%3")
                         .arg((note ? theme.muted : theme.text).name(),
                              linkMarkup(QString("place:%1").arg(index), place, colour),
                              escapedText(clipped(diagnostic.messageInWindow(), kLongestProblem)));
    if (diagnostic.count > 1)
        markup += " (" + qtText(counted(diagnostic.count, "time")) + ")";
    if (diagnostic.request)
        markup += " " + linkMarkup(QString("request:%1").arg(index), "Show\u00a0the\u00a0request",
                                   theme.accent);
    if (!diagnostic.folderToAllow.empty())
        markup += " " + linkMarkup(QString("allow:%1").arg(index), "Allow\u00a0that\u00a0folder",
                                   theme.accent);
    if (diagnostic.code == codes::kMissingInclude || diagnostic.code == codes::kMissingFile)
        markup += " " + linkMarkup("folder", "Choose\u00a0its\u00a0folder…", theme.accent);
    return markup + "</p>";
}

/// It stands under every kernel, so it takes one line until it is opened.
QString missingToolMarkup(const MissingTool& missing, bool open, const Theme& theme) {
    return QString("<p style='margin:0; color:%1'>%2 %3</p>")
        .arg(theme.muted.name(),
             escapedText(missing.consequence + (open ? " " + missing.howToGet : "")),
             linkMarkup("tool", open ? ProblemList::tr("Hide") : ProblemList::tr("Why?"),
                        theme.accent));
}

} // namespace

ProblemList::ProblemList(Session& session) : session_(session), text_(proseLabel()) {
    text_->setObjectName("Problems");
    text_->setFont(sansFont(12));
    setAccessibleName(tr("Problems"));
    columnIn(this, {kPanelMargin, kControlGap, kPanelMargin, kControlGap})->addWidget(text_);
    connect(text_, &QLabel::linkActivated, this, &ProblemList::follow);
    connect(&session, &Session::resultChanged, this, &ProblemList::present);
    connect(&session, &Session::themeChanged, this, &ProblemList::present);
}

void ProblemList::present() {
    const RunPointer& run = session_.latestRun();
    std::vector<std::size_t> order(run ? run->diagnostics.size() : 0);
    std::iota(order.begin(), order.end(), 0);
    const auto rankOf = [&](std::size_t index) { return urgencyOf(run->diagnostics[index]); };
    std::ranges::stable_sort(order, std::greater(), rankOf);
    const auto notes = static_cast<std::size_t>(std::ranges::count(order, Urgency::Note, rankOf));
    // Notes are folded away unless one is all there is, to leave room for the code.
    const bool foldable = notes > 0 && order.size() > 1;
    const std::size_t listed = foldable && !notesOpen_ ? order.size() - notes : order.size();
    QString markup;
    for (std::size_t at = 0; at < std::min(listed, kMostProblemsListed); ++at)
        markup += problemMarkup(run->diagnostics[order[at]], order[at], session_.theme());
    if (listed > kMostProblemsListed)
        markup +=
            "<p style='margin:0'>" + tr("and %1 more").arg(listed - kMostProblemsListed) + "</p>";
    if (foldable) {
        const QString text =
            notesOpen_ ? tr("Hide the notes")
                       : tr("Show %1 on what was assumed").arg(qtText(counted(notes, "note")));
        markup +=
            "<p style='margin:0'>" + linkMarkup("notes", text, session_.theme().accent) + "</p>";
    }
    if (const auto missing = run ? missingToolOf(*run) : std::nullopt)
        markup += missingToolMarkup(*missing, missingToolOpen_, session_.theme());
    text_->setText(markup);
    setVisible(!markup.isEmpty());
}

void ProblemList::follow(const QString& link) {
    if (link == "notes" || link == "tool") {
        bool& open = link == "notes" ? notesOpen_ : missingToolOpen_;
        open = !open;
        present();
        return;
    }
    if (link == "folder") {
        host::askForFolder(
            this, {tr("Choose the Folder"), qtPath(session_.scenario().folder)},
            [this](const QString& folder) { session_.document().allowFolder(stdPath(folder)); });
        return;
    }
    const RunPointer run = session_.latestRun();
    if (!run)
        return;
    const Diagnostic& diagnostic = run->diagnostics[link.section(':', 1).toULongLong()];
    if (link.startsWith("allow:")) {
        session_.document().allowFolder(pathFromUtf8(diagnostic.folderToAllow));
        return;
    }
    if (diagnostic.range.line > 0 && diagnostic.file.empty())
        emit placeChosen(diagnostic.range);
    if (diagnostic.request && run == session_.shownRun()) {
        session_.playback().pause();
        session_.goTo(*diagnostic.request);
    }
}

} // namespace warpscope
