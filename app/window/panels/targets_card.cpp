#include "app/window/panels/targets_card.h"

#include "app/window/controls/parts.h"
#include "app/window/session/session.h"
#include "model/base/wording.h"
#include "model/course/assignment.h"
#include "model/course/built_in_assignments.h"
#include "model/course/directive_roles.h"
#include "model/course/kernel_text.h"
#include "model/tokens/words.h"
#include "views/theme/qt_text.h"

namespace warpscope {
namespace {

constexpr std::size_t kLongestTargetDetail = 220;

/// Empty for a text that is no assignment.
std::string taskLinesOf(const std::string& text) {
    std::string lines;
    try {
        if (!readPreamble({text}).hasReference)
            return {};
        for (const source::Directive& each : directivesOf(text)) {
            // Students are meant to try other sizes and seeds.
            if (roleOfDirective(each.name) != DirectiveRole::Presents &&
                !source::isOneOf(each.name, {"param", "seed"}))
                lines += each.name + each.argument + '\n';
            // It looks much like the starter, so it is easily edited by mistake.
            if (each.name == "reference")
                lines += kernelTextIn(text, each.tokens().front().text);
        }
    } catch (const InputError&) {
        return {};
    }
    return lines;
}

QString targetRow(const TargetResult& target, const Mark& mark, const Theme& theme) {
    const bool figure = target.kind == TargetResult::Kind::Figure;
    // A figure that is met does not count while the kernel is wrong, so it must not look done.
    const bool pending = mark.error || (figure && target.met && !mark.correct());
    const QColor colour = pending ? theme.muted : target.met ? theme.hit : theme.miss;
    const QString name = figure ? escapedText(target.name)
                         : target.kind == TargetResult::Kind::Results
                             ? TargetsCard::tr("Results match")
                             : TargetsCard::tr("No race or stray access");
    const QString place = target.line > 0 ? TargetsCard::tr("Line %1: ").arg(target.line) : "";
    const QString detail = place + escapedText(clipped(target.detail, kLongestTargetDetail));
    const bool explained = !mark.error && !target.met;
    const QString found = mark.error || !target.met ? ""
                          : figure                  ? detail
                          : target.bound.value_or(0) > 0
                              ? TargetsCard::tr("within %1%").arg(100 * target.bound.value_or(0))
                              : "";
    return QString(
               "<table cellspacing='0' width='100%'><tr>"
               "<td width='20' style='color:%1; font-weight:700'>%2</td>"
               "<td style='padding-bottom:3px; color:%3'>%4<span style='color:%5'>%6</span></td>"
               "%7</tr></table>")
        .arg(colour.name(),
             pending      ? "○"
             : target.met ? "✓"
                          : "✗",
             (explained ? theme.text : colour).name(), name, theme.muted.name(),
             explained ? "<br>" + detail : "",
             found.isEmpty() ? ""
                             : QString("<td align='right' style='padding:0 6px; "
                                       "white-space:nowrap; color:%1'>%2</td>")
                                   .arg(theme.muted.name(), found));
}

} // namespace

TargetsCard::TargetsCard(Session& session)
    : session_(session), summary_(plainLabel({}, "heading")), rows_(proseLabel()),
      solution_(textButton(tr("Show the solution"), "link")) {
    setAccessibleName(tr("Targets"));
    summary_->setObjectName("Targets met");
    rows_->setObjectName("Targets");
    solution_->setToolTip(tr("Put the solution in place of your kernel. Undo brings yours back."));
    auto* top = new QWidget;
    QHBoxLayout* row = rowIn(top);
    row->addWidget(summary_, 1);
    row->addWidget(solution_);
    QVBoxLayout* column = columnIn(this, {kPanelMargin, 6, kPanelMargin - 6, 4}, 2);
    column->addWidget(top);
    column->addWidget(rows_);
    hide();

    connect(solution_, &QPushButton::clicked, this, &TargetsCard::showSolution);
    connect(&session.document(), &ScenarioDocument::loaded, this, [this] {
        job_.cancel();
        mark_ = {};
        taskAsOpened_ = taskLinesOf(session_.document().text());
        hide();
    });
    connect(&session, &Session::resultChanged, this, &TargetsCard::startMarking);
    connect(&session, &Session::themeChanged, this, &TargetsCard::present);
    connect(&job_, &BackgroundJob::failed, this, [this](const QString& message) {
        take({.error = Diagnostic{.message = message.toStdString()}});
    });
}

void TargetsCard::startMarking() {
    const RunPointer& run = session_.latestRun();
    if (!run || run->preview || run == marked_)
        return;
    marked_ = run;
    job_.cancel();
    if (!run->failed() && !run->preamble.hasTargets) {
        take({});
    } else if (run->failed() || !run->preamble.hasReference) {
        take(markOfRun(*run));
    } else {
        job_.start(MarkTask{run->scenario}, [this](Mark mark) { take(std::move(mark)); });
    }
}

void TargetsCard::take(Mark mark) {
    if (mark.error && mark.targets.empty())
        mark.targets = std::move(mark_.targets);
    mark_ = std::move(mark);
    present();
}

/// What the rows alone do not say. The list of problems has the errors of the run itself.
QString TargetsCard::remark() const {
    if (mark_.error)
        return marked_->failed() ? QString() : capitalised(escapedText(mark_.firstProblem()));
    if (!taskAsOpened_.empty() && taskLinesOf(marked_->scenario.text) != taskAsOpened_)
        return tr("The reference or the task's settings have changed since it was opened. A "
                  "submission is marked with the lecturer's.");
    return {};
}

void TargetsCard::present() {
    const Theme& theme = session_.theme();
    const QString note = marked_ ? remark() : QString();
    setVisible(!mark_.targets.empty() || !note.isEmpty());
    if (isHidden())
        return;
    const auto counts = [this](const TargetResult& target) {
        return target.met && (mark_.correct() || target.kind != TargetResult::Kind::Figure);
    };
    summary_->setText(mark_.error      ? tr("TARGETS · NOT CHECKED")
                      : mark_.passed() ? tr("TARGETS · ALL MET")
                                       : tr("TARGETS · %1 OF %2 MET")
                                             .arg(std::ranges::count_if(mark_.targets, counts))
                                             .arg(mark_.targets.size()));
    summary_->setStyleSheet(mark_.passed() ? "color:" + theme.hit.name() : QString());
    QString markup;
    for (const TargetResult& target : mark_.targets)
        markup += targetRow(target, mark_, theme);
    if (!note.isEmpty())
        markup.prepend(QString("<div style='color:%1'>%2</div>").arg(theme.warning.name(), note));
    rows_->setText(markup);
    solution_->setVisible(
        withSolution(marked_->scenario.text, marked_->preamble.title).has_value());
}

void TargetsCard::showSolution() {
    if (const auto solved = withSolution(session_.document().text(), marked_->preamble.title))
        session_.applyEdit(*solved);
}

} // namespace warpscope
